package cluster

import "github.com/virga/virga/engine"

// A run is a task on a machine.
type run struct {
	mark   engine.Time // the machine's progress at which it ends
	start  engine.Time
	joules float64 // the machine's energy for each core at the start
	task   TaskID
}

// A runHeap is a binary heap with the earliest mark first. It is typed because it is on every task's path.
type runHeap []run

func (h *runHeap) push(r run) {
	*h = append(*h, r)
	if len(*h) > 1 {
		h.raise(len(*h)-1, r)
	}
}

func (h runHeap) raise(i int, r run) {
	for ; i > 0 && r.mark < h[(i-1)/2].mark; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = r
}

func (h *runHeap) pop() run {
	all := *h
	first, n := all[0], len(all)-1
	if *h = all[:n]; n == 0 {
		return first
	}
	// The last run usually belongs near the bottom, so move the gap all the way down and let it rise from there.
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		child += int(uint64(all[child+1].mark-all[child].mark) >> 63)
		if child == n {
			child--
		}
		all[i], i = all[child], child
	}
	all.raise(i, all[n])
	return first
}

func (h *runHeap) remove(i int) run {
	r := (*h)[i]
	h.raise(i, run{mark: -1})
	h.pop()
	return r
}
