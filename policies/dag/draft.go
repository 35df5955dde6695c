package dag

import (
	"math"
	"slices"

	"github.com/virga/virga/engine"
)

// A plan gives each task a slot.
type plan struct {
	slots []slot
	order []int32 // in which they were given
	end   engine.Time
}

type slot struct {
	machine       int
	start, finish engine.Time
}

// keepIfShorter makes the plan a copy of another, unless it is as short already.
func (p *plan) keepIfShorter(other plan) {
	if len(p.slots) == 0 || other.end < p.end {
		p.slots, p.order, p.end = append(p.slots[:0], other.slots...), append(p.order[:0], other.order...), other.end
	}
}

// A draft is a plan in the making. Tasks are placed parents first, each in the earliest gap that it fits.
type draft struct {
	*problem
	plan
	calendars []*calendar // the machines' own, until a task is placed there
	sources   []input     // of the task in hand
	copies    []calendar
}

const unplaced = -1

func newDraft(p *problem) *draft {
	d := new(draft)
	d.begin(p)
	return d
}

// begin starts again. It allocates only for a larger problem than any before.
func (d *draft) begin(p *problem) {
	d.problem, d.end, d.slots, d.calendars = p, p.now, resized(d.slots, p.Tasks()), resized(d.calendars, len(p.machines))
	d.copies, d.order = resized(d.copies, len(p.machines)), d.order[:0]
	for i := range d.slots {
		d.slots[i].machine = unplaced
	}
	for k := range p.machines {
		d.calendars[k] = p.machines[k].booked
	}
}

// resized gives a slice of the given length and any content.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// dataDue is when a machine would have all of a task's data.
func (d *draft) dataDue(task int32, k int) engine.Time {
	due := d.machines[k].opens
	for _, dependency := range d.Parents(task) {
		parent := &d.slots[dependency.Parent]
		due = max(due, parent.finish.Add(d.transfer(dependency.Data, parent.machine, k)))
	}
	for i := range d.outside[task] {
		due = max(due, d.outside[task][i].arrives(&d.machines[k]))
	}
	return due
}

// slotOn gives a task's earliest slot on a machine, which finishes never if it cannot run there.
func (d *draft) slotOn(task int32, k int) slot { return d.slotFrom(d.dataDue(task, k), task, k) }

func (d *draft) slotFrom(ready engine.Time, task int32, k int) slot {
	takes, c := d.row(d.times, task)[k], d.calendars[k]
	if takes == never {
		return slot{k, never, never}
	} else if d.append {
		ready = max(ready, c.lastFull)
	}
	start := c.earliest(ready, takes, d.needs[task])
	return slot{k, start, start.Add(takes)}
}

// rounding is how far apart two equal times may come out, as sums of durations in whole nanoseconds.
const rounding = 16 * engine.Nanosecond

// bestSlot gives the slot with the least finish plus penalty, on the lowest machine on a tie. The penalties may be nil.
func (d *draft) bestSlot(task int32, penalties []engine.Time) (best slot) {
	least, away := engine.Time(math.MaxInt64), d.dataLeft(task)
	for k, takes := range d.row(d.times, task) {
		var penalty engine.Time
		if penalties != nil {
			penalty = penalties[k]
		}
		beats := func(finish engine.Time) bool { return finish.Add(penalty) < least-rounding }
		// Most machines could not win even if all the data were as near as any is.
		if soonest := max(away, d.machines[k].opens); takes == never || !d.nearData(k) && (!beats(soonest.Add(takes)) || !beats(d.slotFrom(soonest, task, k).finish)) {
			continue
		}
		if s := d.slotOn(task, k); beats(s.finish) {
			best, least = s, s.finish.Add(penalty)
		}
	}
	return best
}

// dataLeft is when all of a task's data could have left the hosts that have it. It lists their machines in sources.
func (d *draft) dataLeft(task int32) (left engine.Time) {
	d.sources = d.sources[:0]
	for _, dependency := range d.Parents(task) {
		parent := &d.slots[dependency.Parent]
		from := &d.machines[parent.machine]
		d.sources = append(d.sources, input{dependency.Data, parent.finish, from.id, from.address})
	}
	d.sources = append(d.sources, d.outside[task]...)
	for i := range d.sources {
		left = max(left, d.sources[i].leaves.Add(d.sources[i].address.Leave(d.sources[i].data)))
	}
	return left
}

// nearData follows dataLeft.
func (d *draft) nearData(k int) bool {
	for i, m := 0, &d.machines[k]; i < len(d.sources); i++ {
		if d.sources[i].from == m.id || d.sources[i].address.Beside(&m.address) {
			return true
		}
	}
	return false
}

func (d *draft) place(task int32, s slot) {
	own := &d.copies[s.machine]
	if d.calendars[s.machine] != own {
		own.copyFrom(d.calendars[s.machine])
		d.calendars[s.machine] = own
	}
	own.book(s.start, s.finish, d.needs[task])
	d.slots[task], d.order, d.end = s, append(d.order, task), max(d.end, s.finish)
}

// placeAll gives each task in turn its best slot. The penalties, which may be nil, are laid out as the times are.
func (d *draft) placeAll(order []int32, penalties []engine.Time) plan {
	for _, task := range order {
		var own []engine.Time
		if penalties != nil {
			own = d.row(penalties, task)
		}
		d.place(task, d.bestSlot(task, own))
	}
	return d.plan
}
