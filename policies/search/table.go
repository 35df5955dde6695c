package search

import (
	"math"
	"slices"
)

// A table is a problem in the form that evaluations read: float32, scaled to about 1, and in blocks for vector instructions.
type table struct {
	lengths  []float32 // by task
	offsets  []int32   // of each task's row in slowness
	slowness []float32
	joules   []float32 // by lane, for each unit of time that it runs
	hostOf   []int32

	fresh, blocks []block // before any task, and as the mapping in hand has left them
	keep, horizon []float32
	ends          []float32 // by host, of the mapping in hand

	wait          float32 // the decoder's cost of starting a unit later
	before, loads float32 // the latest and the sum of the lanes' ready times
	sleepless     float32 // the power of all that never sleeps
	time, energy  float32 // weights; that of energy is for all the tasks together
	balance       float32
	chargesByHost bool
}

const blockLanes = 8

// A block holds, for some lanes, what the greedy decoder adds up:
// wait * ready + time * price + overrun * max(0, ready + time - horizon).
type block struct{ ready, price, overrun, horizon [blockLanes]float32 }

const (
	unfit = 1e18 // the slowness of a lane for a task that it cannot hold
	// spread is the share of a host's idle power that the decoder charges by the core and second. With none, nothing draws
	// a task to a large host, which later tasks could share; with all, nothing draws it to one that is awake.
	spread = 0.75
)

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// units gives makespan*, and energy* over the number of tasks.
func (p *Problem) units() (seconds, joules float64) {
	type summary struct{ soonest, fastest, joules, work float64 }
	rows := make([]summary, len(p.rows))
	for i, r := range p.rows {
		s := summary{math.Inf(1), math.Inf(1), 0, math.Inf(1)}
		for _, k := range r.lanes {
			l, h := &p.lanes[k], &p.hosts[p.lanes[k].host]
			s.soonest, s.fastest, s.work = min(s.soonest, l.ready), min(s.fastest, r.seconds[k]), min(s.work, r.seconds[k]*l.mips)
			s.joules += r.seconds[k] * (l.watts + h.watts/float64(h.end-h.first)) / float64(len(r.lanes))
		}
		rows[i] = s
	}
	work := p.queued
	for _, t := range p.tasks {
		r := rows[t.row]
		seconds, joules, work = max(seconds, r.soonest+t.length*r.fastest), joules+t.length*r.joules, work+t.length*r.work
	}
	seconds = max(seconds, work/p.capacity, 1e-9)
	return seconds, max(joules+p.alwaysOn*seconds, 1e-9) / float64(len(p.tasks))
}

func (p *Problem) tabulate() {
	seconds, joules := p.units()
	n, watts := float64(len(p.tasks)), seconds/joules // turns watts into the table's units
	w, t := p.weights, &p.table
	t.time, t.energy, t.balance = float32(w.Time), float32(w.Energy/n), float32(w.Balance)
	t.before, t.loads, t.sleepless = float32(p.busy/seconds), 0, float32(p.alwaysOn*watts)
	// What never sleeps draws power until the last task ends, so saving it is a matter of time.
	haste := max(1e-3, w.Time+w.Energy*p.alwaysOn*watts/n)
	t.wait = float32(haste + w.Balance)

	blocks := (len(p.lanes) + blockLanes - 1) / blockLanes
	t.fresh, t.blocks, t.joules, t.hostOf = resized(t.fresh, blocks), resized(t.blocks, blocks), resized(t.joules, len(p.lanes)), resized(t.hostOf, len(p.lanes))
	t.fresh[blocks-1] = block{price: [blockLanes]float32{1, 1, 1, 1, 1, 1, 1, 1}}
	t.keep, t.horizon, t.ends, t.chargesByHost = resized(t.keep, len(p.hosts)), resized(t.horizon, len(p.hosts)), resized(t.ends, len(p.hosts)), false
	for i, h := range p.hosts {
		t.keep[i], t.horizon[i] = float32(h.watts*watts), float32(h.horizon/seconds)
		t.chargesByHost = t.chargesByHost || h.watts*w.Energy > 0
	}
	for k, l := range p.lanes {
		b, i, h := &t.fresh[k/blockLanes], k%blockLanes, &p.hosts[l.host]
		b.ready[i], b.horizon[i] = float32(l.ready/seconds), t.horizon[l.host]
		b.price[i] = float32(haste + w.Energy*watts*(l.watts+spread*h.watts/float64(h.end-h.first)))
		b.overrun[i] = float32(w.Energy * watts * (1 - spread) * h.watts)
		t.joules[k], t.hostOf[k], t.loads = float32(l.watts*watts), int32(l.host), t.loads+float32(max(0, l.ready-l.waking)/seconds)
	}
	p.tabulateTasks(seconds)
}

// tabulateTasks scales each row so that its least value is 1, which keeps every product within float32.
func (p *Problem) tabulateTasks(seconds float64) {
	width := len(p.fresh) * blockLanes
	p.slowness, p.lengths, p.offsets = resized(p.slowness, len(p.rows)*width), resized(p.lengths, len(p.tasks)), resized(p.offsets, len(p.tasks))
	scales := make([]float64, len(p.rows))
	for i, r := range p.rows {
		scales[i] = slices.Min(r.seconds)
		if r.tied {
			scales[i] = seconds
		}
		row := p.slowness[i*width:][:width]
		for k := range row {
			row[k] = unfit
		}
		for _, k := range r.lanes {
			row[k] = float32(min(r.seconds[k]/scales[i], 1e6))
		}
	}
	for i, t := range p.tasks {
		p.lengths[i], p.offsets[i] = float32(max(1e-6, t.length*scales[t.row]/seconds)), int32(t.row*width)
	}
}
