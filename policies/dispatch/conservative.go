package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// ConservativeOptions are those of Conservative.
type ConservativeOptions struct {
	QueueOptions
	Depth int `key:"depth" min:"1" max:"100000" doc:"how many waiting tasks have a reservation; the rest wait for one"`
}

// Conservative backfilling gives each task, as it arrives, the earliest start that delays no other, and moves all of them
// forward when one ends early. Reservations count cores, and name no machine. If a task's time has come and it fits on
// none, it holds up the rest until it does.
func Conservative(o ConservativeOptions) cluster.Scheduler {
	return &conservative{ConservativeOptions: o, running: newRunning()}
}

type conservative struct {
	ConservativeOptions
	machines pooled
	held     []workloads.Cores // by machine: what its tasks from here hold
	busy     openCores         // of those
	running  running

	free       profile
	margin     workloads.Cores // what may yet be booked before the ends that free leaves out could matter
	reserved   []reservation   // by start
	unreserved []cluster.TaskID
}

type reservation struct {
	id     cluster.TaskID
	cores  workloads.Cores
	length float64
	start  engine.Time
}

func (p *conservative) Schedule(v *cluster.View) {
	p.held = reach(p.held, v.Machines())
	for _, m := range v.Changed() {
		p.busy.set(v, m, p.held[m])
	}
	overdue := len(p.reserved) > 0 && p.reserved[0].start < v.Now()
	stale := p.free == nil || len(v.Changed()) > 0 || overdue
	for id := range ended(v) {
		run := p.running.forget(id)
		p.hold(v, run.shares, -1)
		stale = stale || run.end != v.Now()
	}
	p.machines.follow(v, func(m cluster.MachineID) workloads.Cores { return max(0, v.Free(m).Cores+p.held[m]) })
	if p.unreserved = append(p.unreserved, v.Arrived()...); overdue && p.holdsUp(v) {
		return // nothing can start, so the reservations can wait to be made anew
	}
	if first, ok := p.running.Min(); stale || ok && first.end <= v.Now() {
		p.compress(v, 0)
	}
	p.free.forgetBefore(v.Now())
	for {
		for ; len(p.unreserved) > 0 && len(p.reserved) < p.Depth; p.unreserved = p.unreserved[1:] {
			t := v.Task(p.unreserved[0])
			if t.Need.Cores > p.margin {
				p.compress(v, t.Need.Cores)
			}
			p.reserve(v, reservation{id: p.unreserved[0], cores: t.Need.Cores, length: p.length(&t)})
		}
		if !p.startFirst(v) {
			return
		}
	}
}

// holdsUp reports whether the first reservation has its cores, but on no one machine.
func (p *conservative) holdsUp(v *cluster.View) bool {
	first := p.reserved[0]
	_, fits := v.Place(first.id)
	return !fits && first.cores <= p.machines.cores-p.busy.cores && !v.Hopeless(first.id)
}

func (p *conservative) hold(v *cluster.View, shares []cluster.Share, sign workloads.Cores) {
	for _, share := range shares {
		p.held[share.Machine] += sign * share.Cores
		p.busy.set(v, share.Machine, p.held[share.Machine])
	}
}

func (p *conservative) reserve(v *cluster.View, r reservation) {
	p.margin -= r.cores
	if r.start = p.free.book(r.cores, p.machines.takes(r.length), p.notBefore(r)); r.start == engine.Horizon && giveUp(v, r.id) {
		return
	}
	at, _ := slices.BinarySearchFunc(p.reserved, r.start+1, func(other reservation, start engine.Time) int { return cmp.Compare(other.start, start) })
	p.reserved = slices.Insert(p.reserved, at, r)
}

// notBefore is the latest start of a reservation that asks for no more, which found no earlier room.
func (p *conservative) notBefore(r reservation) engine.Time {
	for i := len(p.reserved) - 1; i >= 0; i-- {
		if other := &p.reserved[i]; other.cores <= r.cores && other.length <= r.length && other.start < engine.Horizon {
			return other.start
		}
	}
	return 0
}

// compress makes the reservations anew in the order of their starts, so that none moves back unless the machines fall short.
// It reads the ends of running tasks only until so much is free that all reservations, and the coming one, fit side by side.
func (p *conservative) compress(v *cluster.View, coming workloads.Cores) {
	wanted := coming
	for _, r := range p.reserved {
		wanted += r.cores
	}
	p.free, p.margin = append(p.free[:0], stretch{v.Now(), p.machines.cores - p.busy.cores}), math.MaxInt64
	p.running.Ascend(func(r expected) bool {
		last := p.free[len(p.free)-1]
		if last.cores > wanted+wanted/4 { // with some to spare, so that not every arrival comes here
			p.margin = last.cores
			return false
		}
		if end := max(r.end, v.Now()+1); end > last.from {
			p.free = append(p.free, stretch{end, last.cores})
		}
		for _, share := range p.running.runs[r.id].shares {
			if v.Open(share.Machine) {
				p.free[len(p.free)-1].cores += share.Cores
			}
		}
		return true
	})
	before := slices.Clone(p.reserved)
	p.reserved = p.reserved[:0]
	for _, r := range before {
		p.reserve(v, r)
	}
}

func (p *conservative) startFirst(v *cluster.View) bool {
	if len(p.reserved) == 0 || p.reserved[0].start > v.Now() {
		return false
	}
	r := p.reserved[0]
	shares, ok := v.Place(r.id)
	if !ok && !giveUp(v, r.id) {
		return false
	}
	if p.reserved = slices.Delete(p.reserved, 0, 1); !ok {
		p.compress(v, 0)
		return true
	}
	p.hold(v, shares, 1)
	p.running.start(v, r.id, shares, v.Now().Add(p.machines.takes(r.length)))
	return true
}
