package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// writeRows makes a synthetic file.
func (b *bench) writeRows(name string, n int, row func(w io.Writer, r *rand.Rand, i int)) (string, error) {
	f, err := os.Create(filepath.Join(b.scratch, name))
	if err != nil {
		return "", err
	}
	w, r := bufio.NewWriter(f), rand.New(rand.NewPCG(1, 2))
	for i := range n {
		row(w, r, i)
	}
	return f.Name(), errors.Join(w.Flush(), f.Close())
}

func swfJob(w io.Writer, r *rand.Rand, i int) {
	fmt.Fprintf(w, "%7d %9d %5d %6d %4d %6d %6d %4d %6d -1 1 %3d %2d %4d -1 -1 -1 -1\n",
		i+1, 10*i, r.IntN(999), 1+r.IntN(9999), 1<<r.IntN(6), r.IntN(999), r.IntN(99999), 32, 10800, r.IntN(200), r.IntN(20), r.IntN(999))
}

// borgTask gives a task's submit, schedule and finish, with every field of the 2019 schema that such rows have.
func borgTask(w io.Writer, r *rand.Rand, i int) {
	const row = `{"time":"%d","type":"%d","collection_id":"%d","scheduling_class":"1","missing_type":"0","collection_type":"0","priority":"%d","alloc_collection_id":"0",` +
		`"instance_index":"%d","machine_id":"%d","alloc_instance_index":"-1","resource_request":{"cpus":%v,"memory":%v},"constraint":[]}` + "\n"
	at, priority, machine, cpus, memory := 600_000_000+20_000*i, 100*r.IntN(3), r.Int64N(1<<38), float64(1+r.IntN(2000))/(1<<15), float64(1+r.IntN(2000))/(1<<16)
	for _, event := range [][2]int{{0, 0}, {3, 1000}, {6, 2000 + r.IntN(600_000_000)}} {
		fmt.Fprintf(w, row, at+event[1], event[0], 300_000_000_000+i/50, priority, i%50, machine, cpus, memory)
	}
}

// readers times "virga inspect" on one core, and weighs the replay of ten million Borg events.
func (b *bench) readers() error {
	for _, format := range []struct {
		name        string
		tasks, rows int
		row         func(io.Writer, *rand.Rand, int)
		target      float64
	}{{"jobs.swf", 2_000_000, 2_000_000, swfJob, 1e6}, {"events.json", 400_000, 1_200_000, borgTask, 3e5}} {
		path, err := b.writeRows(format.name, format.tasks, format.row)
		if err != nil {
			return err
		}
		s, err := b.race(func() (sample, error) { return measure("env", "GOMAXPROCS=1", b.virga, "inspect", path) })
		if err != nil {
			return err
		}
		rate := float64(format.rows) / s[0].cpu
		b.report(rate >= format.target, fmt.Sprintf("%.0f", format.target), "%s: %.0f rows a second", format.name, rate)
	}
	const tasks = 3_333_334
	path, err := b.writeRows("events.json", tasks, borgTask)
	if err != nil {
		return err
	}
	s, err := b.virgaWith("replay", path).giving(map[string]float64{"tasks_completed": tasks})()
	if err == nil {
		b.report(!(s.megabytes >= 2000), "2,000 MB", "10^7 Borg events, under three schedulers: %.0f MB and %.0f s", s.megabytes, s.cpu)
	}
	return errors.Join(err, os.Remove(path))
}
