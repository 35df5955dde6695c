package cluster

import (
	"math"

	"github.com/virga/virga/engine"
)

// Checkpoint says how tasks save their work. The times are at a machine's rated speed, and a task holds its cores throughout.
type Checkpoint struct {
	Interval engine.Time // of work between two; 0 is never
	Write    engine.Time // of writing one
	Restore  engine.Time // of resuming from one
}

// count is how many a run of so many seconds writes. None follows its last stretch.
func (k Checkpoint) count(seconds float64) float64 {
	if k.Interval == 0 {
		return 0
	}
	return max(0, math.Ceil(seconds/k.Interval.Seconds()*(1-1e-12))-1)
}

func (k Checkpoint) restoring(resumed bool) float64 {
	if resumed {
		return k.Restore.Seconds()
	}
	return 0
}

func (k Checkpoint) overhead(seconds float64, resumed bool) float64 {
	return k.count(seconds)*k.Write.Seconds() + k.restoring(resumed)
}

// after gives the seconds of work done, and of those saved, when a run has gone on for a while.
func (k Checkpoint) after(ran, seconds float64, resumed bool) (worked, saved float64) {
	ran = max(0, ran-k.restoring(resumed))
	if k.Interval == 0 {
		return ran, 0
	}
	interval, cycle := k.Interval.Seconds(), (k.Interval + k.Write).Seconds()
	written := min(math.Floor((ran+1e-9)/cycle), k.count(seconds))
	return min(written*interval+min(max(0, ran-written*cycle), interval), seconds), written * interval
}

func (c *Cluster) noiseOf(t *task) float64 {
	if c.noise == nil {
		return 1
	}
	return c.noise(&t.Task)
}

func (c *Cluster) resumes(t *task) bool { return t.retried && c.recovery.pasts[t].left < 1 }

// alter gives a task its real length, checkpoints included. That happens as it starts, so that no scheduler can see it coming.
func (m *machine) alter(id TaskID, t *task) {
	c, whole := m.cluster, t
	if r := &c.recovery; t.stage == part {
		whole = c.tasks.at(c.gangs.all[t.ID].task)
	} else {
		r.nominal = append(r.nominal, make([]float64, int(c.tasks.size)-len(r.nominal))...)
		r.nominal[id] = t.Length
	}
	if t.Length *= c.noiseOf(whole); !whole.Standing {
		t.Length += c.recovery.Checkpoint.overhead(t.Length/m.mips, c.resumes(whole)) * m.mips
	}
	m.surprise()
}

// nominalOf is a running task's length as the scheduler knew it.
func (c *Cluster) nominalOf(id TaskID, t *task) float64 {
	if c.alters {
		return c.recovery.nominal[id]
	}
	return t.Length
}

// countCheckpoints books those of an attempt that has completed, and takes them out of the task's length.
func (c *Cluster) countCheckpoints(id TaskID, t *task) {
	o, length := &c.outcome, t.Length*c.noiseOf(t)
	if !t.gang {
		length = c.nominalOf(id, t) * c.noiseOf(t)
		t.Length, o.Alone = length, c.machines[o.Shares[0].Machine].alone(length)
	}
	for _, share := range o.Shares {
		if mips := c.machines[share.Machine].mips; !t.Standing {
			c.tally.CheckpointWork += c.recovery.Checkpoint.overhead(length/mips, c.resumes(t)) * mips * share.Cores.Float()
		}
	}
}

// salvage books the work of an attempt that was cut short, and gives the share of the length that all its parts had saved.
func (c *Cluster) salvage(t *task, stops []stopped) (share float64) {
	k, length, share := c.recovery.Checkpoint, t.Length*c.noiseOf(t), 1.0
	if t.Standing {
		k = Checkpoint{}
	}
	var cores, work float64
	for _, s := range stops {
		mips := s.machine.mips
		worked, saved := k.after(s.done.Seconds(), length/mips, c.resumes(t))
		c.tally.CheckpointWork += max(0, s.done.Seconds()-worked) * mips * s.cores
		cores, work, share = cores+s.cores, work+worked*mips*s.cores, min(share, saved*mips/max(length, math.SmallestNonzeroFloat64))
	}
	c.tally.LostWork += max(0, work-share*length*cores)
	return share
}
