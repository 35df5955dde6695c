package study

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/virga/virga/scenarios/internal/memory"
)

// Options say how to carry out a plan. None of them changes a result.
type Options struct {
	Jobs  int   // how many runs may compute at once
	Shard Shard // the part of the runs to carry out
	Audit bool  // Audit has each run check itself. A stored run is then reused only if it was audited.
	Force bool  // Force reuses nothing that is stored.
	Log   zerolog.Logger
	// Memory, if it is set, lowers Jobs to what fits, and stops a run that needs too much.
	Memory *memory.Monitor
	// Session, if it is set, has the trainings and runs that this command has done already.
	Session *Session

	// Progress is told what share of a stage, "training" or "simulating", is done.
	// It may be called from any goroutine.
	Progress func(stage string, done float64)
}

// A Shard is one of Count parts of a plan's runs. The zero value stands for all the runs.
type Shard struct{ Index, Count int }

// has reports whether the shard holds the run at the given position in the plan.
func (s Shard) has(position int) bool { return s.Count == 0 || position%s.Count == s.Index }

// An Execution is a plan, together with those of its trainings and runs that are done.
type Execution struct {
	plan    *Plan
	options Options
	folder  string // the results folder

	critical criticalValues

	mutex sync.Mutex
	ended
}

// ended holds some trainings and runs that have ended.
type ended struct {
	done         map[string]*storedRun // the trainings and runs that have ended, by id
	modelDigests map[string]string     // the digest of each successful training's files, by its id
}

func newExecution(plan *Plan, folder string, options Options) *Execution {
	return &Execution{plan: plan, options: options, folder: folder, ended: newEnded()}
}

func newEnded() ended { return ended{done: map[string]*storedRun{}, modelDigests: map[string]string{}} }

// Survey finds out what a results folder already holds of a plan. It changes nothing in the folder.
func Survey(plan *Plan, folder string, options Options) *Execution {
	x := newExecution(plan, folder, options)
	if options.Session != nil {
		x.add(options.Session.ended, plan)
		x.options.Jobs = cmp.Or(options.Session.mostJobs, options.Jobs)
	}
	if options.Shard.Count > 0 {
		// All the shards must use the same models, so a shard takes any model that is stored.
		x.reuse(trainingsFolder, plan.Trainings)
	} else {
		x.reuseIfAllowed(trainingsFolder, plan.Trainings)
	}
	x.reuseIfAllowed(runsFolder, plan.Runs)
	return x
}

// ToDo returns the positions, in a list of trainings or runs, of those that are not done.
func (x *Execution) ToDo(list []*Run) (positions []int) {
	for i, run := range list {
		if x.done[run.ID] == nil {
			positions = append(positions, i)
		}
	}
	return positions
}

// reuseIfAllowed is like reuse, but it leaves out volatile runs, and reuses nothing under Options.Force.
func (x *Execution) reuseIfAllowed(stageFolder string, list []*Run) {
	if x.options.Force {
		return
	}
	isVolatile := func(run *Run) bool { return run.Volatile }
	x.reuse(stageFolder, slices.DeleteFunc(slices.Clone(list), isVolatile))
}

// reuse marks each listed training or run as done if a usable result of it is stored.
func (x *Execution) reuse(stageFolder string, list []*Run) {
	for _, run := range list {
		if x.done[run.ID] != nil {
			continue
		}
		stored := loadRun(x.folder, stageFolder, run.ID, x.plan.Virga)
		if stored != nil && stored.isReusable(x.options.Audit, x.modelDigestsOf(run)) {
			_ = x.markDone(stageFolder, stored) // If a model cannot be read, it stays undone and is trained again.
		}
	}
}

// markDone records that a training or a run has ended. It fails if the files of a training cannot be read.
func (x *Execution) markDone(stageFolder string, stored *storedRun) error {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if stageFolder == trainingsFolder && stored.succeeded() {
		digest, err := stored.digestFiles()
		if err != nil {
			return err
		}
		x.modelDigests[stored.Run.ID] = digest
	}
	x.done[stored.Run.ID] = stored
	return nil
}

// modelDigestsOf returns the digests of the models that a run reads, by the ids of their trainings.
func (x *Execution) modelDigestsOf(run *Run) map[string]string {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	digests := map[string]string{}
	for _, id := range run.Models {
		digests[id] = x.modelDigests[id]
	}
	return digests
}

// modelFolders returns the folders of some finished trainings, by their ids. It fails if any of them failed.
func (x *Execution) modelFolders(ids []string) (map[string]string, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	folders := map[string]string{}
	for _, id := range ids {
		training := x.done[id]
		if !training.succeeded() {
			return nil, fmt.Errorf("training %s failed: %s", id, training.Error)
		}
		folders[id] = training.folder
	}
	return folders, nil
}
