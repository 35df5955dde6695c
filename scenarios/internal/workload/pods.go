package workload

import (
	"errors"

	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/values"
	"github.com/virga/virga/workloads"
)

// This file leaves the pods that never ran out of a replay in time, since nobody knows how long they would have run.

// InflationAdvice says how to study a list of pods without its times.
const InflationAdvice = `to fill a cluster with the pods, as the published study does, run the inflation experiment, ` +
	`scenarios/papers/fgd.toml, which "virga new fgd" copies`

// preparePods decides whether the replay leaves pods out. The trace must have been read.
func (s *Source) preparePods(setting Setting) error {
	neverRan := int(s.trace.Facts["pods_never_run"])
	if neverRan == 0 || setting.IgnoresTimes {
		return nil
	}
	if neverRan == s.trace.Tasks {
		return errors.New("no pod of this list has a recorded run, so it cannot be replayed in time; " +
			InflationAdvice)
	}
	s.leavesOutPods = true
	setting.Cache.Warn("the replay leaves out %s never scheduled, for want of a run time", podsThatWere(neverRan))
	return nil
}

func podsThatWere(count int) string {
	if count == 1 {
		return "1 pod that was"
	}
	return study.Count(count, "pod") + " that were"
}

func (s *Source) withoutPodsThatNeverRan(tasks workloads.Workload) workloads.Workload {
	if !s.leavesOutPods {
		return tasks
	}
	return without(tasks, func(task *workloads.Task) bool { return s.trace.NeverRan(task.ID) })
}

// podsLeftOut counts the pods in some rows that the replay leaves out.
func (s *Source) podsLeftOut(rows values.Rows) (count int) {
	for row := rows.First; s.leavesOutPods && row < rows.End; row++ {
		if s.trace.NeverRan(int32(row)) {
			count++
		}
	}
	return count
}
