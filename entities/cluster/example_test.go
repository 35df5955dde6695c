package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// soonest queues each task where it would finish first.
type soonest struct{}

func (soonest) Schedule(v *cluster.View) {
	for _, id := range v.Arrived() {
		if best, ok := v.Best(v.Task(id), cluster.EarliestFinish); ok {
			v.Enqueue(id, best.Shares...)
		}
	}
}

func ExampleScheduler() {
	c, err := cluster.New(engine.New(1), cluster.Config{
		Platform: cluster.Platform{Hosts: []cluster.Host{
			{Hardware: cluster.Hardware{Cores: workloads.Core, MIPS: 1000}},
			{Hardware: cluster.Hardware{Cores: workloads.Core, MIPS: 2500}},
		}},
		Tasks:     workloads.Generator{Count: 3, Length: workloads.Constant(10_000)}.Workload(1, "tasks")(),
		Scheduler: soonest{},
		Observe: func(o *cluster.Outcome) {
			fmt.Println("task", o.Task.ID, "ends on host", o.Shares[0].Machine, "at", o.Finish)
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := c.Run(context.Background(), 0); err != nil {
		log.Fatal(err)
	}
	// Output:
	// task 0 ends on host 1 at 4 s
	// task 1 ends on host 1 at 8 s
	// task 2 ends on host 0 at 10 s
}
