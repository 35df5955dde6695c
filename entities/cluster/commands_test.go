package cluster

import (
	"errors"
	"testing"

	"github.com/virga/virga/workloads"
)

func TestIllegalCommandsEndTheRun(t *testing.T) {
	const narrow, wide TaskID = 0, 1 // Both need two cores, and only the wide task may span.
	first, second := Share{Machine: 0}, Share{Machine: 1}
	coreOfFirst, coreOfSecond := Share{Machine: 0, Cores: core}, Share{Machine: 1, Cores: core}
	for want, scheduler := range map[string]schedulerFunc{
		"started task 0, which is not waiting": func(v *View) {
			v.Start(narrow, first)
			v.Start(narrow, second)
		},
		"machine 0, which offers 0 cores": func(v *View) {
			v.Start(narrow, first)
			v.Start(wide, first)
		},
		"rejected task 99, which is not waiting": func(v *View) { v.Reject(99) },
		"preempted task 0, which is not running": func(v *View) { v.Preempt(narrow) },
		"machine 2, which does not exist":        func(v *View) { v.Enqueue(narrow, Share{Machine: 2}) },
		"task 0 with shares []":                  func(v *View) { v.Start(narrow) },
		"task 0 with shares [{0 1} {1 1}]":       func(v *View) { v.Start(narrow, coreOfFirst, coreOfSecond) },
		"task 1 with shares [{0 1} {0 1}]":       func(v *View) { v.Start(wide, coreOfFirst, coreOfFirst) },
		"task 1 with shares [{0 1}]":             func(v *View) { v.Start(wide, coreOfFirst) },
		"machine 3, which does not exist":        func(v *View) { v.Expect(3, 1) },
		"not in the future":                      func(v *View) { v.WakeAt(v.Now()) },
		"while nothing ran":                      func(v *View) { v.WakeAt(v.Now() + 1) },
	} {
		r := testRun{
			Platform:  Platform{Hosts: hostsOf(hardware(2), hardware(2))},
			tasks:     []workloads.Task{newTask(0, 1, 2, 0), newTask(0, 1, 2, 0)},
			scheduler: scheduler,
		}
		r.tasks[wide].Spans = true
		_, err := r.try(t)
		wantError(t, err, want)
		if illegal, ok := errors.AsType[*PolicyError](err); !ok || illegal.Slot != "scheduler" {
			t.Errorf("%v is not a PolicyError of the scheduler", err)
		}
	}
}

func TestAnIllegalPlacementEndsTheRun(t *testing.T) {
	r := testRun{
		Platform: Platform{Hosts: hostsOf(hardware(1)), VMs: vmsOf(hardware(1), hardware(1))},
		placer:   placerFunc(func(*Request) (int, bool) { return 0, true }),
	}
	_, err := r.try(t)
	wantError(t, err, "the placement policy chose host 0, which does not fit")
}
