package trace

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

type wfFile struct {
	ID, Name, Path, Link string
	SizeInBytes          float64
}

type wfTask struct {
	ID, Name                string
	Parents                 []string
	RuntimeInSeconds        *float64
	Files                   []wfFile // 1.4
	InputFiles, OutputFiles []string // 1.5
}

// readWfFormat reads the JSON of WfCommons, in version 1.4 or 1.5.
func readWfFormat(s shard, t *Trace) []job {
	var file struct {
		SchemaVersion string
		Workflow      struct {
			Tasks         []wfTask
			Specification struct {
				Tasks []wfTask
				Files []wfFile
			}
			Execution struct{ Tasks []wfTask }
		}
	}
	text := s.Rest()
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		var offset int64
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = syntax.Offset
		} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset, err = kind.Offset, errors.New(kind.Field+" cannot be a "+kind.Value)
		}
		s.Line = 1 + strings.Count(text[:min(int(offset), len(text))], "\n")
		s.Fail("not valid WfFormat: %v; mend it, or fetch the file again if it is cut short", err)
		return nil
	}
	switch w := file.Workflow; file.SchemaVersion {
	case "1.4":
		return jobsOf14(s, t, w.Tasks)
	case "1.5":
		return jobsOf15(s, w.Specification.Tasks, w.Specification.Files, w.Execution.Tasks)
	}
	s.FailFile("schemaVersion is %q, but only 1.4 and 1.5 are read; convert the file to one of them", file.SchemaVersion)
	return nil
}

func runtimeOf(s shard, name string, seconds *float64) float64 {
	if seconds == nil {
		s.FailFile("task %q has no runtimeInSeconds; give it one", name)
		return 0
	}
	return *seconds
}

// jobsOf14 knows a task by its name, as parents do. Where names recur it goes by id, and no parent can name such a task.
func jobsOf14(s shard, t *Trace, tasks []wfTask) (jobs []job) {
	uses := map[string]int{}
	for _, task := range tasks {
		uses[task.Name]++
	}
	writers := map[string][]string{}
	for _, task := range tasks {
		j := job{name: task.Name, length: runtimeOf(s, task.Name, task.RuntimeInSeconds), parents: task.Parents, outputs: map[string]float64{}}
		if uses[task.Name] > 1 {
			j.name += "#" + task.ID
		}
		for _, f := range task.Files {
			if path := f.Path + f.Name; f.Link == "output" {
				j.outputs[path], writers[path] = f.SizeInBytes, append(writers[path], j.name)
			} else {
				j.inputs = append(j.inputs, path)
			}
		}
		jobs = append(jobs, j)
	}
	if slices.ContainsFunc(jobs, func(j job) bool { return len(j.parents) > 0 }) {
		return jobs
	}
	// Nextflow's instances declare no dependencies, but their files show them.
	for i, j := range jobs {
		for _, path := range j.inputs {
			if w := writers[path]; len(w) == 1 && w[0] != j.name && !slices.Contains(jobs[i].parents, w[0]) {
				jobs[i].parents = append(jobs[i].parents, w[0])
				t.Repaired["no dependency declared; taken from a file that one task writes and another reads"]++
			}
		}
	}
	return jobs
}

func jobsOf15(s shard, tasks []wfTask, files []wfFile, executions []wfTask) (jobs []job) {
	sizes, runtimes := map[string]float64{}, map[string]*float64{}
	for _, f := range files {
		sizes[f.ID] = f.SizeInBytes
	}
	for _, e := range executions {
		runtimes[e.ID] = e.RuntimeInSeconds
	}
	for _, task := range tasks {
		id := cmp.Or(task.ID, task.Name)
		j := job{name: id, length: runtimeOf(s, id, runtimes[id]), parents: task.Parents, inputs: task.InputFiles, outputs: map[string]float64{}}
		for _, file := range task.OutputFiles {
			j.outputs[file] = sizes[file]
		}
		jobs = append(jobs, j)
	}
	return jobs
}
