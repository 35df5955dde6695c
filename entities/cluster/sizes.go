package cluster

import (
	"cmp"
	"slices"

	"github.com/virga/virga/workloads"
)

// sizes knows the machines that exist or are still to come, and so whether a task could ever run.
type sizes struct {
	count map[workloads.Resources]int
	whole workloads.Cores

	largest []workloads.Resources // those that no other covers, most cores first; nil when out of date
}

func (s *sizes) add(size workloads.Resources, n int) {
	if s.count == nil {
		s.count = map[workloads.Resources]int{}
	}
	s.whole += workloads.Cores(n) * size.Cores.Whole()
	count := s.count[size] + n
	if s.count[size] = count; count == 0 {
		delete(s.count, size)
	}
	if count == 0 && slices.Contains(s.largest, size) || n > 0 && s.largest != nil && !s.holdsOnOne(size) {
		s.largest = nil
	}
}

func (s *sizes) holdsOnOne(need workloads.Resources) bool {
	if s.largest == nil {
		s.findLargest()
	}
	for _, size := range s.largest {
		if size.Covers(need) {
			return true
		}
	}
	return false
}

func (s *sizes) findLargest() {
	all := make([]workloads.Resources, 0, len(s.count))
	for size := range s.count {
		all = append(all, size)
	}
	slices.SortFunc(all, func(a, b workloads.Resources) int {
		return cmp.Or(cmp.Compare(b.Cores, a.Cores), cmp.Compare(b.Memory, a.Memory))
	})
	s.largest = all[:0]
	for _, size := range all {
		if n := len(s.largest); n == 0 || size.Memory > s.largest[n-1].Memory {
			s.largest = append(s.largest, size)
		}
	}
}

// shortage says why the task could never run, or is empty if it could.
func (s *sizes) shortage(t *workloads.Task) string {
	switch {
	case s.holdsOnOne(t.Need):
		return ""
	case len(s.largest) == 0:
		return "there is no machine to run it"
	case t.Spans:
		return s.spanningShortage(t)
	case t.Need.Cores > s.largest[0].Cores:
		return "needs more cores than any machine has"
	case t.Need.Memory > s.largest[len(s.largest)-1].Memory:
		return "needs more memory than any machine has"
	}
	return "no machine has both the cores and the memory that it needs"
}

func (s *sizes) spanningShortage(t *workloads.Task) string {
	if t.Need.Cores > s.whole {
		return "needs more cores than all machines have together"
	}
	if t.Need.Memory == 0 {
		return ""
	}
	var fit workloads.Cores
	for size, n := range s.count {
		if fit += workloads.Cores(n) * t.Fit(size); fit >= t.Need.Cores {
			return ""
		}
	}
	return "needs more memory for its cores than the machines have"
}
