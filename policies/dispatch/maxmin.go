package dispatch

import (
	"github.com/google/btree"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// MaxMin finds each task's earliest finish, queues the task for which that is latest, and repeats.
func MaxMin(options BatchOptions) cluster.Scheduler {
	return &batch{BatchOptions: options, sign: -1, mapAll: mapMaxMin}
}

// Classes are reviewed from the longest task down, until not even the greatest need would make a shorter one later.
func mapMaxMin(v *cluster.View, classes []class) {
	queue := btree.NewG(8, func(a, b *class) bool { return a.tasks[0].less(b.tasks[0].keyed) })
	var greatest workloads.Task
	for i := range classes {
		queue.ReplaceOrInsert(&classes[i])
		greatest.Need = greatest.Need.Max(classes[i].tasks[0].need)
	}
	for queue.Len() > 0 {
		var latest *class
		reviewed := 0
		queue.Ascend(func(c *class) bool {
			// The bound costs a search, so it is tried at ever longer intervals.
			if latest != nil && reviewed&(reviewed-1) == 0 {
				greatest.Length = -c.tasks[0].key
				if bound, ok := v.Best(greatest, cluster.EarliestFinish); ok && bound.Finish < latest.best.Finish {
					return false
				}
			}
			reviewed++
			c.review(v)
			if latest == nil || c.best.Finish > latest.best.Finish || c.best.Finish == latest.best.Finish && c.tasks[0].order < latest.tasks[0].order {
				latest = c
			}
			return true
		})
		if queue.Delete(latest); latest.mapFirst(v) {
			queue.ReplaceOrInsert(latest)
		}
	}
}
