package trace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"weak"

	"pgregory.net/rapid"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// tinyBudget makes even a few tasks go through temporary files, and fill several blocks.
var tinyBudget = budget{records: 3, events: 5, textBytes: 4, blockSize: 2}

func convertFolder(t testing.TB, path string) string {
	var out bytes.Buffer
	if _, err := convert(t.Context(), []string{path}, &out, ConvertOptions{}, tinyBudget); err != nil {
		t.Fatal(err)
	}
	converted := t.TempDir() + "/trace.parquet"
	if err := os.WriteFile(converted, out.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	return converted
}

// everythingOf lists all that a program can learn of a trace, but for the names of its files.
func everythingOf(trace *Trace) (facts []any) {
	summary := trace.Summary
	summary.Files, summary.SHA256 = nil, nil
	opens, length := trace.Window()
	facts = append(facts, summary, opens, length, trace.Machines, trace.LaterMachines, trace.Processors, trace.Columns,
		trace.Graph, trace.Relative(), trace.HasDeadlines(), trace.HasHistory(), trace.Err())
	facts = append(facts, trace.Workflow(testScale, 0, trace.Tasks).SharedFiles)
	for task := range trace.Workload(testScale, 0, trace.Tasks).All {
		precedingJob, think := trace.ThinkTime(task.ID)
		facts = append(facts, precedingJob, think)
		first, end := trace.Instant(int(task.ID))
		facts = append(facts, *task, trace.TaskName(task.ID), trace.UserName(task.User), trace.Allowance(task.ID),
			trace.Runtimes(task.ID), trace.History(task.ID), trace.Before(task.Arrival), first, end)
	}
	facts = append(facts, everythingForSites(trace)...)
	facts = append(facts, everythingOfRequests(trace)...)
	if trace.HasJobs() {
		facts = append(facts, jobEdges(trace, 0, trace.Tasks))
	}
	for task := range trace.Cell(testScale, length/3, 2*length/3).All {
		facts = append(facts, *task)
	}
	return facts
}

// differenceWhenStreamed compares a trace in memory with the same trace converted, and streamed by Open itself.
func differenceWhenStreamed(t *testing.T, files folder, options Options) error {
	path := files.write(t)
	inMemory, err := Open([]string{path}, options)
	if err != nil || inMemory.Tasks == 0 {
		return err
	}
	want := everythingOf(inMemory)
	for _, path := range []string{path, convertFolder(t, path)} {
		streamed, err := open([]string{path}, options, nil, tinyBudget)
		if err != nil {
			return err
		}
		got := everythingOf(streamed)
		for i := range min(len(got), len(want)) {
			if !reflect.DeepEqual(got[i], want[i]) {
				return fmt.Errorf("%s gives %+v, want %+v", path, got[i], want[i])
			}
		}
		if len(got) != len(want) {
			return fmt.Errorf("%s gives %d facts, want %d", path, len(got), len(want))
		}
	}
	return nil
}

func TestEveryKindOfTraceIsTheSameWhenStreamed(t *testing.T) {
	const unusedSWFFields = " 1 7 -1 -1 -1 -1 -1 -1"
	for name, content := range map[string]string{
		"task CSV": lines("id,arrival,length,runtime,estimate,cores,memory,deadline,priority,user",
			"b,9,,2.5,4,2,1 GiB,20,3,ann", "007,1,500,,,0.5,,,-2,Jos\xe9", "12,9,,1,,,,9,,",
			"c d,0.25,,3,,,,,,ann", "e,4,1,,,,,,,"),
		"task CSV for sites": lines("arrival,runtime,origin,input,output (kB)",
			"9,1,oslo,5 TB,3", "1,1,M\xe1laga,,7000000.001", "4,1,,1 B,", "2,1,oslo,64 PiB,64 PiB", "3,1,rome,0,0"),
		"task CSV with faults for sites": lines("arrival,runtime,origin,input,output",
			"9,1,oslo,5 MB,1 kB", "1,1,rome,a.txt,2 kB", "4,1,,1 B,", "2,1,oslo,b.txt,"),
		"workflow": lines("id,arrival,runtime,parents,data", "d,0,1,c b,5 6", "a,0,2,,", "c,0,3,a,7", "b,0,4,a,8"),
		"matrix":   lines("4 2", "1", "2.5", "3", "4", "5", "6e-3", "7", "8"),
		"SWF": lines("; MaxProcs: 8",
			"1 50 5 10 4 -1 9 4 20 -1"+unusedSWFFields, "2 10 -1 10 2 -1 -1 2 5 3"+unusedSWFFields,
			"3 10 0 7 1 -1 -1 1 -1 -1"+unusedSWFFields, "4 11 2 7 1 -1 -1 1 -1 -1"+unusedSWFFields),
		"sacct": lines("JobID|Submit|Elapsed|NCPUS|ReqMem",
			"1_1|100|10|2|1G", "1_2|100|10|2|1G", "2|90|5|1|", "1_1|100|10|2|1G", "3|95|5|1|2Gc"),
		"SWF with pieces and think times": lines("; MaxNodes: 8",
			"1 0 5 60 4 -1 -1 4 200 -1 2 1 1 1 1 1 -1 -1", "2 3 0 9 1 -1 -1 1 20 -1 1 1 1 1 1 1 -1 -1",
			"1 -1 30 40 4 -1 -1 4 200 -1 3 1 1 1 1 1 -1 -1", "3 9 0 9 1 -1 -1 1 20 -1 1 1 1 1 1 1 1 0.1",
			"4 9 0 9 1 -1 -1 1 20 -1 1 1 1 1 1 1 3 50"),
		"sacct with waits": lines("Submit|Eligible|Start|Elapsed|NCPUS",
			"100|120|130|10|2", "100|Unknown|101|10|2", "90|90|None|5|1", "95|95|95|5|1"),
		"Philly":                             phillySample,
		"ITP":                                itpSample,
		"pods":                               podSample,
		"sacct with GPUs":                    sacctGPUSample,
		"task CSV with GPUs":                 gpuTaskSample,
		"task CSV with a fault in its GPUs":  lines("runtime,gpus,account", "1,1,a", "1,1.5,b", "1,2,a", "1,,c"),
		"DAX with requests and shared files": fanOutDAX,
		"Alibaba":                            alibabaSample,
		"Azure":                              azureSample,
		"Batsim":                             batsimSample,
		"usage": lines("start_time,end_time,collection_id,instance_index,average_usage.cpus",
			"900000000,1200000000,2,0,0.1", "900000000,1200000000,1,0,0.2", "600000000,900000000,2,0,0.3",
			"600000000,900000000,1,1,0"),
	} {
		for _, options := range []Options{{}, {UseMemory: true}, {UseCores: true}} {
			if err := differenceWhenStreamed(t, folder{"trace": content}, options); err != nil {
				t.Errorf("%s with %+v: %v", name, options, err)
			}
		}
	}
}

func TestAnyBorgTraceIsTheSameWhenStreamed(t *testing.T) {
	const machines = "0,1,0,p,0.5,0.5\n0,2,0,p,1,1\n603000000,2,1,p,1,1\n605000000,3,0,p,1,0.5\n"
	row := rapid.Custom(func(t *rapid.T) string {
		microseconds := rapid.SampledFrom([]int64{0, 601e6, 602e6, 603e6, 604e6, 607e6, 613e6, afterWindow})
		code := rapid.SampledFrom([]int{0, 1, 1, 1, 2, 4, 8})
		small := rapid.IntRange(1, 3)
		return fmt.Sprintf("%d,,%d,%d,2,%d,u,0,%d,0.%d,0.25,0,%d", microseconds.Draw(t, "time"), small.Draw(t, "job"),
			small.Draw(t, "index"), code.Draw(t, "code"), small.Draw(t, "priority"), small.Draw(t, "cpu"),
			small.Draw(t, "apart")%2)
	})
	rapid.Check(t, func(property *rapid.T) {
		files := folder{"events": lines(rapid.SliceOfN(row, 20, 60).Draw(property, "rows")...), "machines": machines}
		for _, options := range []Options{{}, {StandingLoad: true}, {WholeCell: true}} {
			if err := differenceWhenStreamed(t, files, options); err != nil {
				property.Fatalf("with %+v: %v", options, err)
			}
		}
	})
}

// steadyCell has one run a second, each of 10 s, and a run that lasts through the whole window.
func steadyCell(runs int) folder {
	rows := []string{"0,,1,0,1,1,u,0,9,0.25,0.25,0,0"}
	for i := range runs {
		start := 601_000_000 + 1_000_000*i
		rows = append(rows,
			fmt.Sprintf("%d,,2,%d,,0,u,0,0,0.25,0.25,0,0", start-500_000, i),
			fmt.Sprintf("%d,,2,%d,1,1,u,0,0,0.25,0.25,0,0", start, i),
			fmt.Sprintf("%d,,2,%d,1,4,u,0,0,0.25,0.25,0,0", start+10_000_000, i))
	}
	return folder{"events": lines(rows...)}
}

func TestTheRunsBeforeAWindowAreGatheredOnce(t *testing.T) {
	trace, err := Open([]string{convertFolder(t, steadyCell(1000).write(t))}, Options{WholeCell: true})
	if err != nil {
		t.Fatal(err)
	}
	window := trace.Cell(testScale, 500_750*engine.Millisecond, 520*engine.Second)
	window()
	trace.tasks.entries[0].loaded = weak.Pointer[block]{}
	read := trace.tasks.read
	trace.tasks.read = func(number int) (*block, error) {
		if number == 0 {
			t.Error("the block of the long run was read again")
		}
		return read(number)
	}
	var first workloads.Task
	if !window().Next(&first) || trace.TaskName(first.ID) != "1/0" || trace.History(first.ID).Machine != 1 {
		t.Errorf("the first task is %+v, want the long run", first)
	}
}

func TestAWindowReadsOnlyItsOwnBlocks(t *testing.T) {
	converted := convertFolder(t, steadyCell(1000).write(t))
	trace, err := Open([]string{converted}, Options{WholeCell: true})
	if err != nil {
		t.Fatal(err)
	}
	var standing, waiting, arriving int
	for task := range trace.Cell(testScale, 500_750*engine.Millisecond, 520*engine.Second).All {
		switch {
		case task.Standing:
			standing++
		case task.Arrival == 0:
			waiting++
		default:
			arriving++
		}
	}
	// The runs that began at 491 s to 500 s are under way, with the long run. That of 501 s was submitted at 500.5 s.
	if standing != 11 || waiting != 1 || arriving != 19 {
		t.Errorf("%d runs stand, %d wait and %d arrive; want 11, 1 and 19", standing, waiting, arriving)
	}
	if read := trace.tasks.blocksRead.Load(); read > 18 {
		t.Errorf("%d of %d blocks were read for 31 tasks, in blocks of 2", read, len(trace.tasks.entries))
	}
}

func TestDamageToAConvertedFileIsAnError(t *testing.T) {
	converted := convertFolder(t, steadyCell(20).write(t))
	whole, _ := os.ReadFile(converted)
	original, _ := Open([]string{converted}, Options{})
	want := viewTasks(original)
	noticed := 0
	// The description at the end of the file is left alone. It has no checksum, but the digest of the trace is its own.
	for position := 4; position < bytes.Index(whole, []byte("arrival_ns")); position += 97 {
		damaged := slices.Clone(whole)
		damaged[position] ^= 0x55
		trace, err := Open([]string{writeFile(t, "damaged.parquet", string(damaged))}, Options{})
		if err != nil {
			noticed++
			continue
		}
		got := viewTasks(trace)
		if trace.Err() != nil {
			noticed++
		} else if !slices.Equal(got, want) {
			t.Errorf("damage at byte %d silently gives other tasks", position)
		}
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
	checkRefusal(t, folder{"f": string(whole[:len(whole)/2])}, "f: the Parquet file is cut short")
	checkRefusal(t, folder{"a": string(whole), "b": "arrival,runtime\n0,1"}, "a: a converted file is a whole trace")
}

func TestConvertReportsProgressAndCanBeStopped(t *testing.T) {
	path := steadyCell(50).write(t)
	var shares []float64
	options := ConvertOptions{Progress: func(done float64) { shares = append(shares, done) }}
	summary, err := convert(t.Context(), []string{path}, new(bytes.Buffer), options, tinyBudget)
	if err != nil || summary.Tasks != 51 || !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Errorf("%d tasks and the error %v, with the progress %v", summary.Tasks, err, shares)
	}
	for _, stopAt := range []float64{0, 0.9} {
		ctx, cancel := context.WithCancel(t.Context())
		options.Progress = func(done float64) {
			if done >= stopAt {
				cancel()
			}
		}
		if _, err := convert(ctx, []string{path}, new(bytes.Buffer), options, tinyBudget); !errors.Is(err, ctx.Err()) {
			t.Errorf("stopping at %v gives the error %v", stopAt, err)
		}
		cancel()
	}
}

func TestARepeatedIDIsFoundInALargeTaskCSV(t *testing.T) {
	path := writeFile(t, "f", lines("id,arrival,runtime",
		"9,0,1", "long name,0,1", "3,0,1", "b,0,1", "long name,0,1", "9,0,1"))
	_, err := open([]string{path}, Options{}, nil, tinyBudget)
	if want := `f:6: id "long name" is also on line 3`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %s", err, want)
	}
}

func TestRunsThatTheWindowCutsOffOutlastIt(t *testing.T) {
	events := append([]testEvent{{699, eventSubmit, 4}, {700, eventSchedule, 4}}, cutOffRuns...)
	trace := mustOpen(t, folder{"f": exportCSV(events)}, Options{WholeCell: true})
	checkTasks(t, trace, borgRun("1/0", 0, 50), borgRun("3/0", 0, 101), borgRun("2/0", 0, 101), borgRun("4/0", 99, 101))
	var last workloads.Task
	for task := range trace.Cell(testScale, 0, engine.Horizon).All {
		last = *task
	}
	want := History{Wait: engine.Second, Known: true, Start: 100 * engine.Second, Job: 4}
	if got := trace.History(last.ID); got != want || last.Unmeasured {
		t.Errorf("the last run has the history %+v, want %+v, and its wait measured", got, want)
	}
}
