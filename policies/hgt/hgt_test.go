package hgt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/search"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/workloads"
)

// platform is the paper's, with so many hosts and five VMs for each.
func platform(hosts int) (p cluster.Platform) {
	r, rule := rand.New(rand.NewPCG(1, 0)), &cluster.Sleep{After: 10 * engine.Second, Down: 2 * engine.Second, Up: 5 * engine.Second}
	for i := range hosts {
		size := 2 << (i % 4)
		p.Hosts = append(p.Hosts, cluster.Host{Sleep: rule, Hardware: cluster.Hardware{
			Cores: workloads.Cores(size) * workloads.Core, MIPS: 2500, Memory: workloads.Bytes(size), Power: cluster.Power{100 + 100*r.Float64(), 350 + 150*r.Float64()},
		}})
		for range 5 {
			p.VMs = append(p.VMs, cluster.VM{Hardware: cluster.Hardware{Cores: workloads.Core, MIPS: 500 + 2000*r.Float64(), Memory: 1}})
		}
	}
	return p
}

func simulate(ctx context.Context, hosts int, tasks workloads.Generator, seed int, s cluster.Scheduler) (cluster.Result, error) {
	tasks.Length = workloads.Uniform(1000, 50_000)
	c, err := cluster.New(engine.New(uint64(seed)), cluster.Config{Platform: platform(hosts), Tasks: tasks.Workload(uint64(seed), "")(), Scheduler: s, Audit: true})
	if err != nil {
		return cluster.Result{}, err
	}
	return c.Run(ctx, 0)
}

func episode(ctx context.Context, n int, s cluster.Scheduler) (cluster.Result, error) {
	return simulate(ctx, 8, workloads.Generator{Count: 200, Interarrival: workloads.Exponential(1)}, n, s)
}

func small(o Options) Options {
	o.Pools, o.Particles, o.Iterations, o.TrainingParticles, o.TrainingIterations, o.Episodes, o.Updates = min(o.Pools, 3), 4, 5, 2, 2, 8, 5
	return o
}

func configurations() map[string]Options {
	apart := Full()
	apart.Shared = false
	return map[string]Options{"full": Full(), "apart": apart, "dqn": Flat("dqn", 1), "q-learning": Flat("q-learning", 3), "fixed": Flat("fixed", 3)}
}

func session() *training.Session {
	return &training.Session{Seed: 1, Episode: episode, Warn: func(string) {}, Step: func(float64, func() []byte) error { return nil }}
}

func TestAResumedTrainingGivesTheSameBytes(t *testing.T) {
	for name, o := range configurations() {
		o = small(o)
		whole, err := Train(t.Context(), o, session())
		s, stop := session(), errors.New("stop")
		s.Step = func(done float64, checkpoint func() []byte) error {
			if done < 0.5 || s.Resume != nil {
				return nil
			}
			s.Resume = checkpoint()
			return stop
		}
		if _, stopped := Train(t.Context(), o, s); err != nil || stopped != stop {
			t.Fatal(name, err, stopped)
		}
		if resumed, err := Train(t.Context(), o, s); err != nil || !reflect.DeepEqual(resumed, whole) {
			t.Errorf("%s: the resumed training differs: %v", name, err)
		}
		if bytes.Equal(whole.Model, newAgents(o, 1).encode(nil)) {
			t.Errorf("%s has learnt nothing", name)
		}
	}
}

func TestTheNumberOfCoresChangesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var all []any
	for _, cores := range []int{1, 4} {
		runtime.GOMAXPROCS(cores)
		trained, err := Train(t.Context(), small(Full()), session())
		s, loading := New(small(Full()), trained.Model)
		if err = cmp.Or(err, loading); err != nil {
			t.Fatal(err)
		}
		result, err := episode(t.Context(), 99, s)
		all = append(all, []any{trained, result, err})
	}
	if !reflect.DeepEqual(all[0], all[1]) {
		t.Error("the model or the run differs")
	}
}

func TestAFrozenLayerKeepsItsFirstWeights(t *testing.T) {
	for frozen, network := range map[string]string{"manager": "manager", "executors": "executor0"} {
		o := small(Full())
		o.Freeze = frozen
		trained, err := Train(t.Context(), o, session())
		before, after := newAgents(o, 1), newAgents(o, 2)
		if err = cmp.Or(err, after.restore(trained.Model)); err != nil {
			t.Fatal(err)
		}
		for name, n := range after.networks() {
			if slices.Equal(n.Weights, before.networks()[name].Weights) != (name == network) {
				t.Errorf("with the %s frozen, %s is wrong", frozen, name)
			}
		}
	}
}

func TestAModelMustSuitTheConfiguration(t *testing.T) {
	model := newAgents(WithoutManager(), 1).encode(nil)
	if _, err := New(Full(), model); err == nil || !strings.Contains(err.Error(), "trained with manager = none, not dqn") {
		t.Error(err)
	}
	if _, err := New(WithoutGame(), newAgents(Full(), 1).encode(nil)); err == nil || !strings.Contains(err.Error(), "competition = 0.4, not 0") {
		t.Error(err)
	}
}

func TestATrainingWithNothingToLearnFromSaysSo(t *testing.T) {
	s, warning := session(), ""
	s.Warn = func(text string) { warning = text }
	s.Episode = func(context.Context, int, cluster.Scheduler) (cluster.Result, error) { return cluster.Result{}, nil }
	if _, err := Train(t.Context(), small(Full()), s); err != nil || !strings.Contains(warning, "only 0 periods") {
		t.Error(err, warning)
	}
}

func TestSharesLevelTheBacklogs(t *testing.T) {
	for work, want := range map[float64][]float64{50: {50, 0, 0}, 400: {200, 200, 0}, 1800: {650, 1100, 50}} {
		got := shares([]search.Load{{Capacity: 10}, {Capacity: 20, Queued: 200}, {Capacity: 10, Queued: 600}}, work)
		if !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("%v MI are shared as %v, want %v", work, got, want)
		}
	}
}

// Each period has 10 pools of 100 VMs, and all 5,000 evaluations in each.
func BenchmarkPeriod(b *testing.B) {
	for _, tasks := range []int{350, 700, 1400, 2800} {
		b.Run(fmt.Sprint(tasks, "tasks"), func(b *testing.B) {
			for b.Loop() {
				if _, err := simulate(b.Context(), 200, workloads.Generator{Count: tasks}, 1, newScheduler(Full(), newAgents(Full(), 1), nil)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
