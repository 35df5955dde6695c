package trace

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/workloads"
)

// A link is a dependency by the names of its tasks, which have no numbers until they are sorted.
type link struct {
	parent, child string
	data          float64 // bytes
	where         string  // the file, and the line if it is known
}

// A job is a task of a workflow file, with the files that it reads and writes.
type job struct {
	name    string
	length  float64 // seconds, unless flags say otherwise
	flags   uint8
	parents []string
	inputs  []string
	outputs map[string]float64 // sizes
}

// A workflowReader takes one file, in any of the formats that hold a whole workflow.
type workflowReader struct{ trace *Trace }

func (r workflowReader) read(s shard) (rows int) {
	if len(r.trace.Files) > 0 {
		s.FailFile("this is a second workflow; name one file, or sweep over several with { files = ... }")
		return 0
	}
	switch s.format {
	case DAX:
		r.addJobs(s, readDAX(s))
	case WfFormat:
		r.addJobs(s, readWfFormat(s, r.trace))
	case DOT:
		r.addJobs(s, readDOT(s, r.trace))
	case STG:
		r.addJobs(s, readSTG(s))
	}
	return len(r.trace.records)
}

func (workflowReader) finish() {}

// notNegative counts a negative value as 0, as generated workflows have some.
func (t *Trace) notNegative(what string, v float64) float64 {
	if v < 0 {
		t.Repaired["negative "+what+"; counts as 0"]++
	}
	return max(v, 0)
}

// amount is notNegative for a value with an upper limit.
func (t *Trace) amount(s shard, what string, v, most float64) float64 {
	if !(v <= most) {
		s.FailFile("a %s of %v is not a number up to %g; mend it", what, v, most)
	}
	return t.notNegative(what, v)
}

// addJobs gives each dependency the files that the parent writes and the child reads, at the sizes that the parent states.
func (r workflowReader) addJobs(s shard, jobs []job) {
	t, byName := r.trace, map[string]*job{}
	var total float64
	for i := range jobs {
		j := &jobs[i]
		if byName[j.name] != nil || j.name == "" {
			s.FailFile("a task has no id, or two have the id %q; give each its own", j.name)
		}
		byName[j.name], j.length = j, t.amount(s, "run time", j.length, workloads.MaxLength)
		for file, size := range j.outputs {
			j.outputs[file] = t.amount(s, "file size", size, float64(workloads.MaxBytes))
		}
		task := record{length: j.length, estimate: j.length, cores: 1, flags: j.flags}
		t.setName(&task, j.name)
		t.records, total = append(t.grown(), task), total+j.length
	}
	for _, child := range jobs {
		inputs := slices.Compact(slices.Sorted(slices.Values(child.inputs)))
		for _, name := range child.parents {
			t.links = append(t.links, link{name, child.name, passed(byName[name], inputs), s.Path})
		}
	}
	if t.linked = true; s.format == DOT {
		t.Facts["length_mi"] = total
	} else {
		t.Facts["runtime_s"] = total
	}
}

// passed goes through the shorter list, since a task that joins thousands has as many inputs. Sizes are whole, so order cannot matter.
func passed(parent *job, sortedInputs []string) (bytes float64) {
	switch {
	case parent == nil:
	case len(parent.outputs) < len(sortedInputs):
		for file, size := range parent.outputs {
			if _, read := slices.BinarySearch(sortedInputs, file); read {
				bytes += math.Round(size)
			}
		}
	default:
		for _, file := range sortedInputs {
			bytes += math.Round(parent.outputs[file])
		}
	}
	return bytes
}

// link turns the dependencies into the graph, once the tasks are in order.
func (t *Trace) link() (err error) {
	numbers := make(map[string]int32, t.Tasks)
	for i := range int32(t.Tasks) {
		if _, twice := numbers[t.TaskName(i)]; twice {
			return fmt.Errorf("%s: two files have a task %q, so a parent of that name is ambiguous; rename one", t.Files[0], t.TaskName(i))
		}
		numbers[t.TaskName(i)] = i
	}
	dependencies := make([]workloads.Dependency, len(t.links))
	for i, l := range t.links {
		parent, known := numbers[l.parent]
		// A table that has been through pandas may have 1.0 in one column for the 1 in the other.
		for _, spelling := range []string{l.parent + ".0", strings.TrimSuffix(l.parent, ".0")} {
			if !known && isWhole(spelling) {
				parent, known = numbers[spelling]
			}
		}
		if !known && strings.ContainsAny(l.parent, ",;") {
			return fmt.Errorf("%s: task %q waits for %q, and there is no such task; put spaces between several", l.where, l.child, l.parent)
		} else if !known {
			return fmt.Errorf("%s: task %q waits for %q, and there is no such task; add it, or remove the dependency", l.where, l.child, l.parent)
		}
		dependencies[i] = workloads.Dependency{Parent: parent, Child: numbers[l.child], Data: workloads.Bytes(min(l.data, float64(workloads.MaxBytes)))}
	}
	t.Graph, err = workloads.NewGraph(t.Tasks, dependencies)
	if cycle, ok := errors.AsType[workloads.CycleError](err); ok {
		var names []string
		for _, task := range cycle[:min(len(cycle), 30)] {
			names = append(names, t.TaskName(task))
		}
		if len(cycle) > len(names) {
			names = append(names, fmt.Sprintf("(%d more)", len(cycle)-len(names)))
		}
		return fmt.Errorf("%s: %w, %s -> %s; remove one of them", t.Files[0], err, strings.Join(names, " -> "), names[0])
	}
	t.Edges, t.links = new(len(t.Graph.Dependencies())), nil
	count(t.Skipped, "repeated dependency", len(dependencies)-*t.Edges)
	t.Facts["edge_bytes"] = 0
	for _, d := range t.Graph.Dependencies() {
		t.Facts["edge_bytes"] += float64(d.Data)
	}
	return nil
}

// Linked reports whether some task has a parent, or a run time for each machine.
func (t *Trace) Linked() bool { return t.Columns > 0 || t.Edges != nil && *t.Edges > 0 }

// Workflow gives the tasks that Workload does, with the dependencies among them.
func (t *Trace) Workflow(scale workloads.Scale, first, end int) *workloads.Workflow {
	w := &workloads.Workflow{Graph: t.Graph, Members: make([]workloads.Task, 0, end-first)}
	for task := range t.Workload(scale, first, end).All {
		if w.Members = append(w.Members, *task); t.Columns > 0 {
			w.Runtimes = append(w.Runtimes, t.Runtimes(task.ID))
		}
	}
	if t.Graph != nil && end-first == t.Tasks {
		return w
	}
	var within []workloads.Dependency
	for task := int32(first); t.Graph != nil && task < int32(end); task++ {
		for _, d := range t.Graph.Parents(task) {
			if d.Parent >= int32(first) && d.Parent < int32(end) {
				within = append(within, workloads.Dependency{Parent: d.Parent - int32(first), Child: task - int32(first), Data: d.Data})
			}
		}
	}
	w.Graph, _ = workloads.NewGraph(end-first, within) // the whole has no cycle
	return w
}

// Runtimes gives a task's seconds on each machine, or nil if it has a length instead.
func (t *Trace) Runtimes(task int32) []float64 {
	if r := &t.records[task]; r.flags&perMachine != 0 {
		return t.runtimes[int(r.attempt)*t.Columns:][:t.Columns]
	}
	return nil
}

// setRuntimes also gives the task their mean for a length, by which it is sized and sorted.
func (t *Trace) setRuntimes(task *record, seconds []float64) {
	t.Columns = len(seconds)
	task.attempt, task.flags, t.runtimes = int32(len(t.runtimes)/len(seconds)), task.flags|perMachine, append(t.runtimes, seconds...)
	for _, s := range seconds {
		task.length += s / float64(len(seconds))
		t.Facts["all_runtimes_s"] += s
	}
	task.estimate, t.Facts["runtimes_for_each_task"] = task.length, float64(len(seconds))
}
