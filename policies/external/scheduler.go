package external

import (
	"context"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// A scheduler tells the process what has happened, and then serves its questions and commands until it is done.
type scheduler struct {
	*Process
	known map[cluster.TaskID]bool // the tasks whose ids are valid
}

type task struct {
	ID       cluster.TaskID  `json:"id"`
	Arrival  float64         `json:"arrival"`
	Length   float64         `json:"length"`
	Estimate float64         `json:"estimate"`
	Cores    float64         `json:"cores"`
	Memory   workloads.Bytes `json:"memory"`
	Priority int16           `json:"priority"`
	User     int32           `json:"user"`
	Spans    bool            `json:"spans"`
	Deadline *float64        `json:"deadline"`
}

type machine struct {
	ID         cluster.MachineID `json:"id"`
	MIPS       float64           `json:"mips"`
	Cores      float64           `json:"cores"`
	Memory     *workloads.Bytes  `json:"memory"`
	FreeCores  float64           `json:"free_cores"`
	FreeMemory *workloads.Bytes  `json:"free_memory"`
	Open       bool              `json:"open"`
}

type share struct {
	Machine cluster.MachineID `json:"machine"`
	Cores   float64           `json:"cores"`
}

type request struct {
	Do, Ask string
	Task    *cluster.TaskID
	On      []share
	At      float64
}

func (s *scheduler) Schedule(v *cluster.View) {
	if s.known == nil {
		s.known = map[cluster.TaskID]bool{}
	}
	arrived := []task{}
	for _, id := range v.Arrived() {
		t := v.Task(id)
		told := task{id, t.Arrival.Seconds(), t.Length, t.Estimate, t.Need.Cores.Float(), t.Need.Memory, t.Priority, t.User, t.Spans, nil}
		if deadline := v.Deadline(id); deadline < engine.Horizon {
			told.Deadline = new(deadline.Seconds())
		}
		arrived, s.known[id] = append(arrived, told), true
	}
	s.alarm.Reset(s.timeout)
	ok := s.send(object{
		"type": "schedule", "now": v.Now().Seconds(), "arrived": arrived,
		"finished": list(v.Finished()), "interrupted": list(v.Interrupted()), "changed": list(v.Changed()),
	})
	for r := (request{}); ok && s.read(&r) && r.Do != "done"; r = (request{}) {
		ok = s.serve(v, &r)
	}
	s.alarm.Stop()
	for _, id := range append(list(v.Finished()), v.Dropped()...) {
		delete(s.known, id)
	}
	if s.ctx.Err() != nil {
		v.Fail(context.Cause(s.ctx))
	}
}

// list gives a copy that JSON writes as a list even if it is empty.
func list[T any](values []T) []T { return append([]T{}, values...) }

func (s *scheduler) serve(v *cluster.View, r *request) bool {
	switch {
	case r.Ask == "machines":
		return s.send(object{"machines": machines(v)})
	case r.Do == "wake":
		at := engine.Seconds(r.At)
		if r.At > v.Now().Seconds() {
			at = max(at, v.Now()+1) // seconds are not exact
		}
		v.WakeAt(at)
		return true
	case r.Task == nil || !s.known[*r.Task]:
		s.fault("sent %.200q, which names no task that has arrived and not ended", s.answers.Bytes())
		return false
	}
	id, on := *r.Task, make([]cluster.Share, len(r.On))
	for i, part := range r.On {
		if on[i].Machine = part.Machine; part.Cores != 0 {
			on[i].Cores = workloads.CoresOf(part.Cores)
		}
	}
	switch goals := map[string]cluster.Goal{"earliest-start": cluster.EarliestStart, "earliest-finish": cluster.EarliestFinish}; {
	case r.Do == "start":
		v.Start(id, on...)
	case r.Do == "enqueue":
		v.Enqueue(id, on...)
	case r.Do == "reject":
		v.Reject(id)
	case r.Do == "preempt":
		v.Preempt(id)
	case r.Ask == "place":
		found, ok := v.Place(id)
		return s.send(object{"on": shares(found, ok)})
	case r.Ask == "hopeless":
		return s.send(object{"hopeless": v.Hopeless(id)})
	case goals[r.Ask] != 0:
		best, ok := v.Best(v.Task(id), goals[r.Ask])
		return s.send(object{"on": shares(best.Shares, ok), "start": best.Start.Seconds(), "finish": best.Finish.Seconds()})
	default:
		s.fault("sent %.200q, which is no command and no question", s.answers.Bytes())
		return false
	}
	return true
}

func shares(found []cluster.Share, ok bool) []share {
	all := []share{}
	for i := 0; ok && i < len(found); i++ {
		all = append(all, share{found[i].Machine, found[i].Cores.Float()})
	}
	return all
}

func machines(v *cluster.View) (all []machine) {
	for id := range cluster.MachineID(v.Machines()) {
		size, free := v.Size(id), v.Free(id)
		all = append(all, machine{id, v.MIPS(id), size.Cores.Float(), bytesOf(size.Memory), free.Cores.Float(), bytesOf(free.Memory), v.Open(id)})
	}
	return all
}
