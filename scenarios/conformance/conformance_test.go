package conformance_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/conformance"
)

func TestTheBuiltInPoliciesConform(t *testing.T) {
	for _, p := range policies.Builtin() {
		if p.Train != nil || p.Name == "external" || p.Name == "fixed" || p.Name == "annealing" {
			continue // these need training, a program, a pool that begins with VMs, or a long time
		}
		t.Run(string(p.Slot)+"/"+p.Name, func(t *testing.T) {
			t.Parallel()
			if err := conformance.Check(t.Context(), p); err != nil {
				t.Error(err)
			}
		})
	}
}

type rule func(*cluster.View, cluster.TaskID)

func (r rule) Schedule(v *cluster.View) {
	for _, id := range v.Arrived() {
		r(v, id)
	}
}

func (r rule) policy() policies.Policy {
	return policies.Scheduler("mine", "", struct{}{}, func(struct{}) cluster.Scheduler { return r })
}

func TestFaultsAreFound(t *testing.T) {
	for want, r := range map[string]rule{
		"which offers": func(v *cluster.View, id cluster.TaskID) { v.Start(id, cluster.Share{}) },
		"two runs differ": func(v *cluster.View, id cluster.TaskID) {
			v.Enqueue(id, cluster.Share{Machine: cluster.MachineID(rand.IntN(v.Machines()))})
		},
		"panic": func(*cluster.View, cluster.TaskID) { panic("oh") },
	} {
		if err := conformance.Check(t.Context(), r.policy()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}

// This scheduler forgets a task for which there is no room.
func ExampleCheck() {
	forgetful := rule(func(v *cluster.View, id cluster.TaskID) {
		if shares, ok := v.Place(id); ok {
			v.Start(id, shares...)
		}
	})
	first, _, _ := strings.Cut(conformance.Check(context.Background(), forgetful.policy()).Error(), "\n")
	fmt.Println(first)
	// Output: a batch: not every task completed: [failed: the scheduler never started it]
}
