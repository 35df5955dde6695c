package workload

import (
	"slices"

	"github.com/virga/virga/workloads"
)

// A Followers gives the tasks that are submitted when a task ends. Their Arrival is the time from that end.
type Followers func(ended *workloads.Task) []workloads.Task

// A jobName identifies a job of a log within the whole workload.
type jobName struct {
	source uint16
	name   string
}

type taskKey struct {
	source uint16
	id     int32
}

func keyOf(task *workloads.Task) taskKey { return taskKey{task.Source, task.ID} }

func (s *Source) hasThinkTimes() bool {
	return s.IsTrace() && s.trace.Facts["jobs_with_preceding_job"] > 0
}

func (s *Source) usesThinkTimes() bool { return s.UseThinkTimes && s.hasThinkTimes() }

// SplitFollowers takes out of a run's tasks those that are submitted only after another has ended. A job whose
// preceding job is not among the earlier tasks keeps its own arrival. The followers are nil if no source asks for them.
func (w *Workload) SplitFollowers(tasks workloads.Workload) (workloads.Workload, Followers) {
	if !slices.ContainsFunc(w.sources, (*Source).usesThinkTimes) {
		return tasks, nil
	}
	earlier := map[jobName]taskKey{}
	followers := map[taskKey][]workloads.Task{}
	isFollower := map[taskKey]bool{}
	for task := range tasks.All {
		source := w.sources[task.Source]
		if !source.usesThinkTimes() {
			continue
		}
		name, think := source.trace.ThinkTime(task.ID)
		if preceding, known := earlier[jobName{task.Source, name}]; known {
			follower := *task
			follower.Arrival = think
			followers[preceding] = append(followers[preceding], follower)
			isFollower[keyOf(task)] = true
		}
		earlier[jobName{task.Source, source.trace.TaskName(task.ID)}] = keyOf(task)
	}
	others := without(tasks, func(task *workloads.Task) bool { return isFollower[keyOf(task)] })
	return others, func(ended *workloads.Task) []workloads.Task { return followers[keyOf(ended)] }
}
