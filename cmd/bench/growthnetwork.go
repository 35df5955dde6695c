package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// networkGrowth times the cases in which transfers contend for links, at their usual sizes and at ten times those.
func (b *bench) networkGrowth() error {
	const limit = 15
	for _, c := range []struct {
		name    string
		program func(size int) program
		size    int
	}{
		{"fork-join", b.forkJoin, 2000},
		{"flash crowd", b.flashCrowd, 200},
		{"image rollout", b.imageRollout(0), 100},
		{"image rollout with a tolerance of 0.01", b.imageRollout(0.01), 100},
	} {
		var usual, large sample
		if err := b.timeInTurn(c.program(c.size).into(&usual), c.program(10*c.size).into(&large)); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		growth := large.cpuSeconds / usual.cpuSeconds
		b.report(atMost(growth, limit), "%s: %.2f s and %.0f MB, then %.2f s and %.0f MB: %.0f times",
			c.name, usual.cpuSeconds, usual.megabytes, large.cpuSeconds, large.megabytes, growth)
	}
	return nil
}

func (b *bench) flashCrowd(peers int) program {
	return b.scenario("benchmarks/flash-crowd", fmt.Sprint("swarm.peers=", peers), "swarm.pieces=200").
		expecting(metrics{"peers_finished": float64(peers)})
}

// imageRollout gives the swarm of the example image-rollout, with its VMs and tasks in proportion to its hosts.
func (b *bench) imageRollout(tolerance float64) func(hosts int) program {
	return func(hosts int) program {
		vms, tasks := 4*hosts, 40*hosts
		return b.scenario("examples/image-rollout",
			"replications=1", `cases=[{label="swarm"}]`, fmt.Sprint("network.tolerance=", tolerance),
			fmt.Sprint("hosts.0.count=", hosts), fmt.Sprint("vms.0.count=", vms), fmt.Sprint("workload.count=", tasks),
		).expecting(metrics{"peers_finished": float64(hosts), "tasks_completed": float64(tasks)})
	}
}

// These are the platform and the run times of the fork-join.
const (
	forkVMs       = 20
	forkBandwidth = 100_000_000 // bytes a second
	forkRuntime   = 0.001       // seconds, for every task
)

// forkJoin returns a program for a workflow in which one task sends data to many, which all send as much to one more.
func (b *bench) forkJoin(width int) program {
	tasks, makespan := forkJoinTasks(width)
	files := map[string]string{
		"fork-join.csv": tasks,
		"fork-join.toml": fmt.Sprintf(`vms = [{ count = %d }]
network = { bandwidth = "%d B/s", contention = true }
workload.trace = "fork-join.csv"
policies.scheduler = "round-robin"`, forkVMs, forkBandwidth),
	}
	run := b.virga("run", filepath.Join(b.scratch, "fork-join.toml")).expecting(metrics{"makespan_s": makespan})
	return func() (sample, error) {
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(b.scratch, name), []byte(text), 0o666); err != nil {
				return sample{}, err
			}
		}
		return run()
	}
}

// forkJoinTasks gives the task file of a fork-join, and its makespan if task i runs on VM i mod forkVMs.
// The first task's link is full until all its data has left, and the last task's link until all its data has come.
// No two transfers of a stage have the same size, so each end changes the rates of all the others.
func forkJoinTasks(width int) (csv string, makespan float64) {
	var rows, parents, sizes strings.Builder
	fmt.Fprintf(&rows, "id,arrival,runtime,parents,data\n0,0,%v,,\n", forkRuntime)
	join := width + 1
	sent := 0
	for i := 1; i <= width; i++ {
		size := 1_000_000 + 1000*i
		fmt.Fprintf(&rows, "%d,0,%v,0,%d\n", i, forkRuntime, size)
		fmt.Fprint(&parents, " ", i)
		fmt.Fprint(&sizes, " ", size)
		for _, other := range []int{0, join} {
			if i%forkVMs != other%forkVMs {
				sent += size
			}
		}
	}
	fmt.Fprintf(&rows, "%d,0,%v,%s,%s\n", join, forkRuntime, parents.String(), sizes.String())
	return rows.String(), 3*forkRuntime + float64(sent)/forkBandwidth
}
