package cluster

import (
	"math"
	"slices"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

const (
	core   = workloads.Core
	second = engine.Second
)

type schedulerFunc func(*View)

func (f schedulerFunc) Schedule(v *View) { f(v) }

// onMachine queues each task on the machine that its Priority names.
func onMachine(v *View) {
	for _, id := range v.Arrived() {
		v.Enqueue(id, Share{Machine: MachineID(v.Task(id).Priority)})
	}
}

func hardware(cores float64, power ...float64) Hardware {
	return Hardware{Cores: workloads.CoresOf(cores), MIPS: 1000, Power: power}
}

// job is a task that takes the given seconds on cores of 1,000 MIPS.
func job(arrival, seconds, cores float64, machine int) workloads.Task {
	return workloads.Task{
		Arrival: engine.Seconds(arrival), Length: seconds * 1000, Priority: int16(machine),
		Need: workloads.Resources{Cores: workloads.CoresOf(cores)},
	}
}

type trial struct {
	Platform
	tasks     []workloads.Task
	scheduler schedulerFunc
	placer    Placer
	events    map[float64]func(*Cluster)
	until     engine.Time

	cluster  *Cluster
	outcomes []Outcome
}

func (tr *trial) try(t testing.TB) (Result, error) {
	for i := range tr.tasks {
		tr.tasks[i].ID = int32(i)
	}
	if tr.scheduler == nil {
		tr.scheduler = onMachine
	}
	tr.outcomes = make([]Outcome, len(tr.tasks))
	e := engine.New(1)
	var err error
	tr.cluster, err = New(e, Config{
		Platform: tr.Platform, Tasks: workloads.List(tr.tasks...)(), Scheduler: tr.scheduler, Placer: tr.placer, Audit: true,
		Timeline: true, Explain: func(t *workloads.Task) bool { return int(t.ID) == len(tr.tasks)-1 },
		Observe: func(o *Outcome) {
			tr.outcomes[o.Task.ID] = *o
			tr.outcomes[o.Task.ID].Shares = slices.Clone(o.Shares)
		},
	})
	if err != nil {
		return Result{}, err
	}
	for at, event := range tr.events {
		e.At(engine.Seconds(at), engine.Failure, func() { event(tr.cluster) })
	}
	return tr.cluster.Run(t.Context(), tr.until)
}

func (tr *trial) run(t testing.TB) Result {
	t.Helper()
	r, err := tr.try(t)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// wantTimes checks each task's start and finish, in seconds.
func (tr *trial) wantTimes(t *testing.T, times ...float64) {
	t.Helper()
	for i, o := range tr.outcomes {
		if o.Start != engine.Seconds(times[2*i]) || o.Finish != engine.Seconds(times[2*i+1]) {
			t.Errorf("task %d ran from %v to %v, want %v", i, o.Start, o.Finish, times[2*i:2*i+2])
		}
	}
}

func wantNear(t testing.TB, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-6*max(1, math.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
