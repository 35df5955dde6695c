package study

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Shards are results folders of one study.
type Shards struct {
	Plan    *Plan
	folders []string
}

// ReadShards reads the plans of results folders, which must be of the same study.
func ReadShards(folders []string) (*Shards, error) {
	s := new(Shards)
	for _, folder := range folders {
		p, err := ReadPlan(folder)
		if err != nil {
			return nil, &FolderError{err}
		}
		if s.Plan = cmp.Or(s.Plan, p); p.Identity() != s.Plan.Identity() {
			return nil, &FolderError{fmt.Errorf("%s and %s hold different studies; shards must have the same scenario, seed and inputs", folders[0], folder)}
		}
		if s.folders = append(s.folders, runsOf(folder)); p.Virga != s.Plan.Virga {
			return nil, &FolderError{fmt.Errorf("%s and %s were made by different builds of Virga; run every shard with the same binary", folders[0], folder)}
		}
	}
	return s, nil
}

// Home is the folder to gather the shards in if no other is given: the first, unless that only holds an earlier plan.
func (s *Shards) Home(first string) (string, error) {
	if s.folders[0] != first {
		return "", &FolderError{fmt.Errorf("%s is an earlier study; name a folder for its report with --out", first)}
	}
	return first, nil
}

// Merge copies into a folder the trainings and runs that it lacks. One that succeeded goes before one that failed.
func (s *Shards) Merge(into *Folder) (*Execution, error) {
	if err := into.Adopt(s.Plan); err != nil {
		return nil, err
	}
	x := newExecution(s.Plan, into.Path, Options{})
	for stage, list := range map[string][]*Run{trainings: s.Plan.Trainings, runs: s.Plan.Runs} {
		for _, run := range list {
			own := load(into.Path, stage, run.ID, s.Plan.Virga)
			best := own
			for i := 0; i < len(s.folders) && (best == nil || best.Error != ""); i++ {
				if found := load(s.folders[i], stage, run.ID, s.Plan.Virga); found != nil && (best == nil || found.Error == "") {
					best = found
				}
			}
			if best != own {
				if err := into.copyRun(stage, best); err != nil {
					return nil, fmt.Errorf("cannot store run %s: %w", run.ID, err)
				}
			}
			if best != nil {
				x.done[run.ID] = best
			}
		}
	}
	return x, nil
}

func (f *Folder) copyRun(stage string, s *stored) error {
	staged, err := f.stage(stage, s.Run.ID)
	for name := range s.Files {
		if err == nil {
			err = copyFile(filepath.Join(s.folder, name), filepath.Join(staged, name))
		}
	}
	if s.folder = staged; err != nil {
		return err
	}
	return f.commit(stage, s)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close())
}

// Stored gives what a run in a results folder measured, or nil if that is not there.
func (p *Plan) Stored(folder, run string) map[string]float64 {
	if s := load(runsOf(folder), runs, run, p.Virga); s != nil {
		return s.Metrics
	}
	return nil
}
