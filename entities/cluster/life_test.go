package cluster

import (
	"testing"

	"github.com/virga/virga/workloads"
)

func TestAVMIsCreatedBootedPausedAndReleased(t *testing.T) {
	tr := trial{
		Platform: Platform{VMs: []VM{{Hardware: hardware(1, 10, 30), Start: 2 * second, Boot: 3 * second}}},
		tasks:    []workloads.Task{job(3, 10, 1, 0), job(3, 5, 1, 0), job(13, 1, 1, 0)},
		events: map[float64]func(*Cluster){
			7: func(c *Cluster) { c.Pause(0) }, 11: func(c *Cluster) { c.Resume(0) }, 12: func(c *Cluster) { c.Release(0) },
		},
		until: 100 * second,
	}
	r := tr.run(t)
	tr.wantTimes(t, 5, 19, 19, 24, 0, 0)
	if o := tr.outcomes[2]; o.State != Rejected {
		t.Errorf("a task that came after the release is %v", o.State)
	}
	wantNear(t, "energy", r.Joules, 15*30+7*10)
	wantNear(t, "idle energy", r.IdleJoules, 7*10)
	wantNear(t, "VM utilization", r.VMUtilization, 15.0/22)
}

func TestAReleasedVMMakesRoomForAnother(t *testing.T) {
	one := hardware(1)
	tr := trial{
		Platform: Platform{Hosts: []Host{{Hardware: one}}, VMs: []VM{{Hardware: one}, {Hardware: one, Start: 5 * second}, {Hardware: one, Start: 11 * second, Boot: 4 * second}}},
		tasks:    []workloads.Task{job(0, 10, 1, 0), job(12, 1, 1, 2)},
		events: map[float64]func(*Cluster){
			1: func(c *Cluster) { c.Release(0) },
		},
	}
	r := tr.run(t)
	tr.wantTimes(t, 0, 10, 15, 16)
	if r.VMsRejected != 1 {
		t.Errorf("%d VMs rejected, want the one that came while the first was draining", r.VMsRejected)
	}
}

func TestSpeedChangesUnderARunningTask(t *testing.T) {
	tr := trial{
		Platform: Platform{Hosts: []Host{{Hardware: hardware(1, 100, 200)}}},
		tasks:    []workloads.Task{job(0, 10, 1, 0)},
		events:   map[float64]func(*Cluster){4: func(c *Cluster) { c.SetHostSpeed(0, 0.25) }, 12: func(c *Cluster) { c.SetSpeed(0, 1) }},
	}
	wantNear(t, "energy", tr.run(t).Joules, 8*200+8*125)
	tr.wantTimes(t, 0, 16)
}

func TestASpanningTaskHoldsAllItsCoresUntilTheSlowestPartEnds(t *testing.T) {
	fast := hardware(2)
	fast.MIPS = 2000
	wide := job(1, 10, 3, 0)
	wide.Spans = true
	tr := trial{
		Platform: Platform{Hosts: []Host{{Hardware: fast}, {Hardware: hardware(2)}}},
		tasks:    []workloads.Task{job(0, 3, 2, 1), wide, job(2, 2, 1, 0)},
		scheduler: func(v *View) {
			if id := v.Arrived()[0]; v.Task(id).Spans {
				v.Enqueue(id, Share{0, 2 * core}, Share{1, core})
			} else {
				onMachine(v)
			}
		},
	}
	tr.run(t)
	tr.wantTimes(t, 0, 3, 3, 13, 13, 14)
}

func TestEveryTaskEndsInANamedState(t *testing.T) {
	machine := hardware(1)
	machine.Memory = workloads.GiB
	hungry := job(0, 1, 1, 0)
	hungry.Need.Memory = 2 * workloads.GiB
	tasks := []workloads.Task{job(0, 1, 1, 0), hungry, job(0, 9, 1, 0), job(0, 1, 1, 0), job(6, 1, 1, 0)}
	for name, c := range map[string]struct {
		trial
		want []string
	}{
		"the run has a set end": {trial{until: 5 * second}, []string{
			"completed", "rejected needs more memory than any machine has", "unfinished still running at the end of the run",
			"unfinished still waiting at the end of the run", "unfinished arrives after the end of the run",
		}},
		"a machine stays paused": {trial{events: map[float64]func(*Cluster){2: func(c *Cluster) { c.Pause(0) }}}, []string{
			"completed", "rejected needs more memory than any machine has", "failed its machine stayed paused",
			"failed its machine never got to it", "failed its machine never got to it",
		}},
		"the scheduler does next to nothing": {trial{scheduler: func(v *View) { v.Reject(v.Arrived()[0]) }}, []string{
			"rejected the scheduler refused it", "rejected needs more memory than any machine has", "failed the scheduler never started it",
			"failed the scheduler never started it", "rejected the scheduler refused it",
		}},
	} {
		c.Platform, c.tasks = Platform{Hosts: []Host{{Hardware: machine}}}, tasks
		if r := c.run(t); r.MakespanBound != 0 {
			t.Errorf("%s: a partial run has a makespan bound", name)
		}
		for i, o := range c.outcomes {
			if got := o.State.String() + " " + o.Reason; got != c.want[i] && got != c.want[i]+" " {
				t.Errorf("%s: task %d is %q, want %q", name, i, got, c.want[i])
			}
		}
	}
}
