package dispatch

import (
	"github.com/google/btree"

	"github.com/virga/virga/entities/cluster"
)

// MinMin finds each task's earliest finish, queues the task for which that is earliest, and repeats.
func MinMin(options BatchOptions) cluster.Scheduler {
	return &batch{BatchOptions: options, sign: 1, mapAll: mapMinMin}
}

// Finishes only grow, so an old one is a lower bound, and only the class that seems first needs a review.
func mapMinMin(v *cluster.View, classes []class) {
	queue := btree.NewG(8, func(a, b *class) bool {
		return a.best.Finish < b.best.Finish || a.best.Finish == b.best.Finish && a.tasks[0].order < b.tasks[0].order
	})
	for i := range classes {
		queue.ReplaceOrInsert(&classes[i])
	}
	for c, ok := queue.DeleteMin(); ok; c, ok = queue.DeleteMin() {
		if !c.review(v) || c.mapFirst(v) {
			queue.ReplaceOrInsert(c)
		}
	}
}
