package dispatch

import (
	"iter"

	"github.com/google/btree"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// ended yields the tasks that no longer hold their machines.
func ended(v *cluster.View) iter.Seq[cluster.TaskID] {
	return func(yield func(cluster.TaskID) bool) {
		for _, list := range [...][]cluster.TaskID{v.Finished(), v.Interrupted()} {
			for _, id := range list {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// running is the tasks that a backfilling scheduler has started, in the order in which it expects them to end.
type running struct {
	*btree.BTreeG[expected]
	runs []expectedRun // by task
}

type expected struct {
	end engine.Time
	id  cluster.TaskID
}

type expectedRun struct {
	end    engine.Time
	shares []cluster.Share
}

func newRunning() running {
	return running{BTreeG: btree.NewG(16, func(a, b expected) bool { return a.end < b.end || a.end == b.end && a.id < b.id })}
}

func (r *running) start(v *cluster.View, id cluster.TaskID, shares []cluster.Share, end engine.Time) {
	r.runs = reach(r.runs, int(id))
	r.runs[id] = expectedRun{end, append(r.runs[id].shares[:0], shares...)}
	r.ReplaceOrInsert(expected{end, id})
	v.Start(id, shares...)
}

func (r *running) forget(id cluster.TaskID) expectedRun {
	r.Delete(expected{r.runs[id].end, id})
	return r.runs[id]
}
