package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/virga/virga/workloads/internal/spill"
	"github.com/virga/virga/workloads/internal/text"
)

// Options say how to read a trace. The zero value suits most traces.
type Options struct {
	// Format is the format of the files. If it is empty, Open tells it from their content.
	Format Format
	// StandingLoad keeps the Borg runs that the trace's window cuts off, for the part that the window shows.
	StandingLoad bool
	// UseMemory gives tasks the memory that their job log or workflow file states.
	UseMemory bool
	// UseCores gives tasks the cores that their workflow file states. Otherwise each has one core.
	UseCores bool
	// MachinesOnly reads nothing but Borg's machine events, or Alibaba's list of nodes.
	MachinesOnly bool
	// WholeCell keeps every Borg run, for Trace.Cell. A run that has no end in the window outlasts the window.
	WholeCell bool
	// WithoutPodTimes ignores the times in Alibaba's list of pods, so that the pods keep the order of their rows.
	WithoutPodTimes bool
}

// Open reads files, folders and glob patterns, plain or compressed with gzip or zstd, or one file that Convert wrote.
// Its errors name the file, the line and the cause.
//
// A trace of more than two million tasks is not held in memory. It is sorted into a temporary file, and streamed from
// there. Only a trace with a Graph, or with a run time for each machine, is always held whole.
func Open(paths []string, options Options) (*Trace, error) {
	return OpenWith(paths, options, nil)
}

// OpenWith is like Open, and also reads the added formats. They are tried in their order, before the built-in ones.
func OpenWith(paths []string, options Options, added []Reader) (*Trace, error) {
	return open(paths, options, added, usualBudget())
}

// A budget says how much of a trace may be in memory while it is read, and where the rest goes.
type budget struct {
	records, events, textBytes int
	// blockSize is the number of records in a block of a file.
	blockSize int
	// folder takes the temporary files. It is empty for the system's own folder.
	folder string
}

// usualBudget takes about 700 MB at the most.
func usualBudget() budget {
	return budget{records: 1 << 21, events: 1 << 22, textBytes: 64 << 20, blockSize: 1 << 16}
}

func open(paths []string, options Options, added []Reader, budget budget) (*Trace, error) {
	t := newTrace(budget, newProgress(context.Background(), nil))
	defer t.endReading()
	taskFiles, machineFiles, err := t.chooseFiles(paths, options, added)
	if err != nil {
		return nil, err
	}
	if path := convertedAmong(taskFiles); path != "" {
		return openConverted(path, options)
	}
	if err := t.readAll(taskFiles, machineFiles, options); err != nil {
		return nil, err
	}
	if t.recordsAdded() > budget.records && !t.isHeldWhole() {
		return t.streamFromTemporaryFile(options)
	}
	all, err := t.sortInMemory()
	if err != nil {
		return nil, err
	}
	return t.inMemory(all, options), nil
}

// inMemory gives the finished trace, with the tasks that the options select from all the records.
func (t *Trace) inMemory(all *block, options Options) *Trace {
	selected := *t
	selected.reading = nil
	tally := t.newTally(options.selection())
	tally.add(all)
	selected.Summary = t.summaryWith(tally)
	if t.window.exists() && !options.WholeCell {
		unselected := &block{records: slices.Clone(all.records)}
		selected.asWholeCell = sync.OnceValues(func() (*Trace, error) {
			return t.inMemory(unselected, Options{WholeCell: true}), nil
		})
	}
	t.selectTasks(all, options)
	selected.tasks = storeInMemory(all)
	return &selected
}

func newTrace(budget budget, progress *progress) *Trace {
	return &Trace{
		Summary: Summary{
			Skipped:  map[string]int{},
			Repaired: map[string]int{},
			Facts:    map[string]float64{},
			Warnings: []string{},
		},
		users:   newNameTable(),
		reading: &reading{collector: newCollector(budget), budget: budget, progress: progress},
	}
}

// reading is the state that a trace has only while its files are read.
type reading struct {
	collector *collector
	budget    budget
	progress  *progress
	// dependencies become the Graph, once the tasks have their numbers.
	dependencies []namedDependency
}

func (t *Trace) endReading() {
	t.collector.close()
	t.reading = nil
}

// readAll reads the machines, and gives the tasks to the collector.
func (t *Trace) readAll(taskFiles, machineFiles []traceFile, options Options) error {
	t.progress.expectFiles(taskFiles, machineFiles)
	if len(machineFiles) > 0 {
		if err := t.readFiles(machineFiles, t.readerFor(machineFiles, options)); err != nil {
			return err
		}
	}
	if len(taskFiles) > 0 {
		if err := t.readFiles(taskFiles, t.readerFor(taskFiles, options)); err != nil {
			return err
		}
	}
	if t.recordsAdded() > math.MaxInt32 {
		return fmt.Errorf("%s: more than the limit of %d tasks; give fewer shards", t.Files[0], math.MaxInt32)
	}
	text.DecodeNames(t.users.names)
	return t.collector.err()
}

// isHeldWhole reports whether the trace must be in memory, whatever its size.
func (t *Trace) isHeldWhole() bool { return t.needsGraph || t.Columns > 0 }

// sortInMemory puts all the records into one block, and builds their graph.
func (t *Trace) sortInMemory() (all *block, err error) {
	for only := range t.sortedBlocks(math.MaxInt) {
		all = only
	}
	if err := t.collector.err(); err != nil {
		return nil, err
	}
	if t.needsGraph {
		return all, t.buildGraph(all)
	}
	return all, nil
}

// streamFromTemporaryFile converts the trace for itself. The result still names the files that the user gave.
func (t *Trace) streamFromTemporaryFile(options Options) (*Trace, error) {
	file, err := spill.TempFile(t.budget.folder)
	if err != nil {
		return nil, spill.DiskError(err)
	}
	if _, err := t.writeConverted(file); err != nil {
		file.Close()
		return nil, spill.DiskError(err)
	}
	streamed, _, err := readConverted(file, t.Files[0], options)
	if err != nil {
		return nil, err
	}
	streamed.Files = t.Files
	return streamed, nil
}

// A shard is one of the files of a trace, open for reading.
type shard struct {
	*text.File
	fileKind
}

// A reader adds to a trace what its shards hold. The shards all have the same kind of content.
type reader interface {
	// read takes the next shard, and gives its number of rows. It reports a fault through the shard's Fail.
	read(file shard) (rowCount int)
	// finish is called after the last shard.
	finish() error
}

func (t *Trace) readerFor(files []traceFile, options Options) reader {
	kind := files[0].fileKind
	switch kind.content {
	case vmUsage:
		return vmReader{t}
	case jobLog:
		log := jobCollector{trace: t, useMemory: options.UseMemory}
		if kind.added != nil {
			return &addedReader{jobCollector: log, format: kind.added}
		}
		if kind.format == Sacct {
			return &sacctReader{jobCollector: log}
		}
		if kind.format == Batsim {
			return &batsimReader{log}
		}
		return newSWFReader(log)
	case batchTasks:
		return newAlibabaReader(t)
	case vmLifetimes:
		return azureReader{t}
	case podList:
		return &podReader{trace: t, ignoresTimes: options.WithoutPodTimes}
	case trainingJobs:
		return &trainingJobReader{trace: t}
	case machineEvents:
		if kind.format == OpenB {
			return &nodeReader{trace: t}
		}
		if kind.format == Alibaba2018 {
			return alibabaMachineReader{trace: t, seen: map[string]bool{}}
		}
		return newMachineReader(t)
	case taskCSV:
		return &taskCSVReader{trace: t}
	case workflowFile:
		return workflowReader{t}
	case etcMatrix:
		return etcReader{t}
	case usageWindows:
		return newUsageReader(t)
	default: // The content is Borg's task events or job events.
		return newEventReader(t, files)
	}
}

// readFiles gives each file in turn to the reader. The summary has the format and the rows of the last call.
func (t *Trace) readFiles(files []traceFile, reader reader) error {
	t.Format = files[0].format
	t.Rows = 0
	for _, file := range files {
		if err := cmp.Or(t.readFile(file, reader), t.collector.err()); err != nil {
			return err
		}
	}
	return reader.finish()
}

func (t *Trace) readFile(file traceFile, reader reader) error {
	opened, err := text.OpenWatched(file.path, t.progress.addBytes)
	if err != nil {
		return cmp.Or(t.progress.err(), err)
	}
	defer opened.Close()
	t.Rows += reader.read(shard{opened, file.fileKind})
	if opened.Err() == nil {
		t.Files = append(t.Files, file.path)
		t.SHA256 = append(t.SHA256, opened.SHA256())
	}
	return cmp.Or(t.progress.err(), opened.Err())
}
