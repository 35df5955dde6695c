package measure

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// ganttBars is about the most bars with which a Gantt chart is legible.
const ganttBars = 600

// A bar is one attempt of a task on one machine. Its names are looked up only if it is still kept when the run ends.
type bar struct {
	task             taskKey
	row              int
	size             float64 // cores or GPUs
	start, end, wait engine.Time
	state            study.BarState
	member           workflowMember
	step             pathStep
}

func byStart(a, b bar) int { return cmp.Compare(a.start, b.start) }

// A forwardStretch keeps all that ran from a time on. It narrows as more tasks end, so that it stays legible.
type forwardStretch struct {
	from, to engine.Time
	bars     []bar
}

// openAt forgets all the bars. They must all have ended by the given time.
func (s *forwardStretch) openAt(from engine.Time) {
	s.from = from
	s.to = engine.Horizon
	s.bars = s.bars[:0]
}

func (s *forwardStretch) add(b *bar) {
	if b.start >= s.to || b.end <= s.from {
		return
	}
	s.bars = append(s.bars, *b)
	if len(s.bars) > 2*ganttBars {
		s.narrow()
	}
}

// narrow keeps the earliest bars, and ends the stretch where the first of the others begins.
func (s *forwardStretch) narrow() {
	slices.SortStableFunc(s.bars, byStart)
	if len(s.bars) > ganttBars {
		s.to = min(s.to, s.bars[ganttBars].start)
	}
	s.bars = slices.DeleteFunc(s.bars, func(b bar) bool { return b.start >= s.to })
}

// A lastStretch keeps the bars that ended last.
type lastStretch struct {
	// ring has the next bar to be replaced at the position oldest.
	ring   []bar
	oldest int
	// from is the latest end of a bar that has been replaced. All that ran after it is in the ring.
	from engine.Time
}

func (s *lastStretch) add(b *bar) {
	if len(s.ring) < ganttBars {
		s.ring = append(s.ring, *b)
		return
	}
	s.from = max(s.from, s.ring[s.oldest].end)
	s.ring[s.oldest] = *b
	s.oldest++
	if s.oldest == ganttBars {
		s.oldest = 0
	}
}

func (s *lastStretch) asForward() *forwardStretch {
	stretch := &forwardStretch{from: s.from, to: engine.Horizon}
	for _, b := range slices.Concat(s.ring[s.oldest:], s.ring[:s.oldest]) {
		stretch.add(&b)
	}
	return stretch
}

// A backlog estimates how much work is outstanding from the arrivals alone. Its peak therefore comes at the same time
// under every policy, and their Gantt charts can be compared.
type backlog struct {
	// capacity is the work that all the machines do in a second, and unitRate is that of an average core or GPU.
	capacity, unitRate float64

	outstanding, peak float64 // MI
	latestArrival     engine.Time
	tasks, lengths    float64
}

// add takes the next task with its cores or GPUs, and reports whether more work is now outstanding than ever before.
func (b *backlog) add(task *workloads.Task, size float64) (isPeak bool) {
	if task.Arrival > b.latestArrival && b.outstanding > 0 {
		// A platform with room to spare does the outstanding work in about the time of an average task.
		// Every task comes here, and comparisons are quicker than min and max.
		rate := b.outstanding * (b.unitRate * b.tasks / b.lengths)
		if rate > b.capacity {
			rate = b.capacity
		}
		b.outstanding -= rate * (task.Arrival - b.latestArrival).Seconds()
		if b.outstanding < 0 {
			b.outstanding = 0
		}
	}
	b.latestArrival = task.Arrival
	b.tasks++
	b.lengths += task.Length
	b.outstanding += task.Length * size
	if b.outstanding <= b.peak {
		return false
	}
	b.peak = b.outstanding
	return true
}
