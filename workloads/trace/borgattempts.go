package trace

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
)

// pairEvents turns each attempt, a SCHEDULE and the end that follows it, into a record.
// Instances go in order of their ids, so the order of rows and shards has no effect on the result.
func (r *eventReader) pairEvents() {
	starts := make([]int, len(r.instances)+1)
	for _, block := range r.events {
		for i := range block {
			starts[block[i].instance]++
		}
	}
	for i := range r.instances {
		starts[i+1] += starts[i]
	}
	grouped := make([]event, starts[len(r.instances)])
	for _, block := range r.events {
		for _, e := range block {
			starts[e.instance]--
			grouped[starts[e.instance]] = e
		}
	}
	r.events = nil

	order := make([]int32, len(r.instances))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &r.instances[i], &r.instances[j]
		return cmp.Or(cmp.Compare(a.collection, b.collection), cmp.Compare(a.index, b.index))
	})
	p := pairing{eventReader: r}
	for _, i := range order {
		p.follow(r.instances[i], grouped[starts[i]:starts[i+1]])
	}
	facts := r.trace.Facts
	facts["runtime_us"] = float64(p.microseconds)
	if r.trace.fractions {
		facts["work_machine_s"] = p.work
	}
	for kind, n := range p.endings {
		if n > 0 {
			facts["tasks_"+eventType(kind).String()] = float64(n)
		}
	}
}

// A pairing follows one instance after another through its life.
type pairing struct {
	*eventReader
	microseconds int64
	work         float64
	endings      [eventTypes]int

	instance  instance
	attempts  int32
	request   event       // the latest row that has one
	submitted engine.Time // the SUBMIT that awaits its SCHEDULE, or beforeWindow
	running   bool
	run       event       // the SCHEDULE, if running
	arrival   engine.Time // of the run
}

func (p *pairing) follow(in instance, events []event) {
	slices.SortFunc(events, func(a, b event) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.kind, b.kind), cmp.Compare(b.cpus, a.cpus), cmp.Compare(b.memory, a.memory))
	})
	rows := len(events)
	events = slices.CompactFunc(events, func(a, b event) bool { return a.at == b.at && a.kind == b.kind })
	count(p.trace.Skipped, "repeated row", rows-len(events))

	p.instance, p.attempts, p.submitted, p.running, p.request = in, 0, beforeWindow, false, event{}
	if i := slices.IndexFunc(events, func(e event) bool { return e.cpus >= 0 }); i >= 0 {
		p.request = events[i]
	}
	for len(events) > 0 {
		n := 1
		for n < len(events) && events[n].at == events[0].at {
			n++
		}
		// Within an instant a life runs in the order of the codes, but one that is under way ends before the next begins.
		instant := events[:n]
		if i := slices.IndexFunc(instant, func(e event) bool { return e.kind.ends() }); p.running && i > 0 {
			end := instant[i]
			copy(instant[1:], instant[:i])
			instant[0] = end
		}
		for _, e := range instant {
			p.step(e)
		}
		events = events[n:]
	}
	if p.running {
		p.end(event{at: afterWindow})
	}
}

func (p *pairing) step(e event) {
	if e.cpus >= 0 {
		p.request = e
	}
	switch {
	case e.kind == submit:
		p.submitted = e.at
	case e.kind == schedule:
		if p.running {
			p.trace.Skipped["run scheduled again with no end between"]++
		}
		p.running, p.run, p.arrival, p.submitted = true, e, p.submitted, beforeWindow
		p.run.cpus, p.run.memory = p.request.cpus, p.request.memory
	case e.kind.ends():
		if p.running {
			p.end(e)
		} else {
			p.trace.Skipped["end of a task that was not running"]++
		}
		p.running, p.submitted = false, beforeWindow
	}
}

func (p *pairing) end(e event) {
	t, from, to := p.trace, p.run.at, e.at
	p.attempts++
	task := record{
		cores: p.run.cpus, memory: p.run.memory, job: p.instance.collection, index: p.instance.index,
		attempt: p.attempts, user: p.instance.user, priority: p.run.priority,
	}
	if p.run.inAlloc && t.fractions {
		t.Skipped["run inside an alloc, which holds its resources"]++
		return
	}
	if from == beforeWindow || to == afterWindow {
		reason := "run cut off by the start of the window"
		if to == afterWindow {
			reason = "run cut off by the end of the window"
		}
		if from, to = max(from, p.opens), min(to, p.closes); !p.standing || to <= from {
			t.Skipped[reason]++
			return
		}
		t.Repaired[reason+"; kept as standing load"]++
		if p.run.at == beforeWindow {
			task.flags = standing
		}
	} else {
		p.endings[e.kind]++
		p.microseconds += int64((to - from) / engine.Microsecond)
		p.work += (to - from).Seconds() * task.cores
		if p.arrival == beforeWindow {
			t.Repaired["no submit inside the window; arrives when it was scheduled"]++
		}
	}
	if task.arrival = p.arrival; p.arrival == beforeWindow {
		task.arrival = from
	}
	if !t.fractions {
		task.cores = 1
	} else if task.cores == 0 {
		t.Repaired[noRequest]++
	}
	task.length = (to - from).Seconds()
	task.estimate = task.length
	t.records = append(t.grown(), task)
}

const noRequest = "no CPU request; takes a millionth of a core"
