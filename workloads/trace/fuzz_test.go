package trace

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// fuzz gives a reader each input as a file. It may refuse it, but what it accepts must be sound.
func fuzz(f *testing.F, read func(t *testing.T, path string), seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		read(t, path)
	})
}

func sound(t *testing.T, path string) {
	trace, err := Open([]string{path}, Options{UseMemory: true, StandingLoad: true})
	if err != nil {
		return
	}
	var last engine.Time
	scale := workloads.Scale{MIPS: 1000, Full: workloads.Resources{Cores: 8 * workloads.Core, Memory: workloads.GiB}}
	for task := range trace.Workload(scale, 0, trace.Tasks).All {
		if task.Arrival < last || task.Need.Cores <= 0 || task.Need.Memory < 0 || !(task.Length >= 0 && task.Estimate >= task.Length && task.Estimate < math.Inf(1)) || trace.Allowance(task.ID) < 0 {
			t.Fatalf("task %s is %+v", trace.TaskName(task.ID), task)
		}
		last = task.Arrival
	}
	if trace.Linked() && trace.Tasks > 0 {
		trace.Workflow(scale, 0, trace.Tasks)
	}
	for _, vm := range trace.VMs {
		next := vm.Utilization(false)
		for share, lasts, ok := next(); ok; share, lasts, ok = next() {
			if !(share >= 0 && share <= 1) || lasts <= 0 || vm.Start < 0 {
				t.Fatal(share, lasts, vm.Start)
			}
		}
	}
	for name, fact := range trace.Facts {
		if math.IsNaN(fact) || math.IsInf(fact, 0) {
			t.Fatal(name, fact)
		}
	}
}

func FuzzTables(f *testing.F) {
	fuzz(f, sound,
		"id,arrival (ms),runtime,cores,memory,estimate,deadline,priority,user\na,0,1.5,2,1 GiB,3,9,1,x\n\"b\",2,1,1,,,,,\n",
		"Tasks\nid;arrival;runtimes;parents;data\n1;0;1,5 2;;\n2;0;3 4;1;100\n",
		"; MaxProcs: 4\n; UnixStartTime: 100\n1 0 0 10 2 -1 100 2 60 -1 1 1 1 1 1 1 -1 -1\n",
		"JobID|JobName|Submit|Elapsed|NCPUS|ReqMem|Timelimit|State\n7|a|b|2024-01-01T00:00:00|1-00:00:10|4|100Mc|10:00|FAILED\n",
		"JobID  Submit     Elapsed NCPUS\n------ ---------- ------- -----\n7      1704067260   01:05     4\n",
		"Timestamp [ms];CPU cores;CPU capacity provisioned [MHZ];CPU usage [MHZ];Memory capacity provisioned [KB]\n300;1;2000;10.5;1024\n600;2;4000;7;1024\n",
		"12\n0\n100\n", "2 2\n1.5\n2\n3\n4.25\n")
}

func FuzzBorg(f *testing.F) {
	fuzz(f, sound,
		`{"time":"600","type":"3","collection_id":"1","instance_index":"0","resource_request":{"cpus":0.5,"memory":0.1}}`+"\n"+`{"time":900,"type":6,"collection_id":1,"instance_index":0}`,
		"time,type,collection_id,instance_index,resource_request\n0,3,1,0,\"{'cpus': 0.1, 'memory': None}\"\n700,6,1,0,\n9223372036854775807,6,2,0,\n",
		"start_time,end_time,collection_id,instance_index,average_usage.cpus\n300,600,1,0,0.1\n",
		"time,machine_id,type,capacity.cpus,capacity.memory\n0,1,1,1,1\n700000000,1,2,,\n",
		"600,,1,0,5,1,user,0,9,0.1,0.1,0.1,0\n900,,1,0,5,4,user,0,9,0.1,0.1,0.1,0\n")
}

func FuzzWorkflows(f *testing.F) {
	fuzz(f, sound,
		`<adag><job id="a" runtime="1"><uses file="f" link="output" size="9"/></job><job id="b" runtime="2"><uses file="f" link="input" size="9"/></job><child ref="b"><parent ref="a"/></child></adag>`,
		`{"schemaVersion":"1.4","workflow":{"tasks":[{"name":"a","runtimeInSeconds":1,"cores":2,"files":[{"name":"f","link":"output","sizeInBytes":5}]},{"name":"b","runtimeInSeconds":2,"parents":["a"]}]}}`,
		`{"schemaVersion":"1.5","workflow":{"specification":{"tasks":[{"id":"a","children":["b"],"outputFiles":["f"]},{"id":"b","parents":["a"],"inputFiles":["f"]}],"files":[{"id":"f","sizeInBytes":5}]},"execution":{"tasks":[{"id":"a","runtimeInSeconds":1},{"id":"b","runtimeInSeconds":1}]}}}`,
		"digraph G {\n1 [size=\"1e9\"]\n2 [size=5]\n1 -> 2 [size=\"7\"]\n}",
		"2\n0 0 0\n1 5 1 0\n2 3 1 1\n3 0 1 2\n")
}

func FuzzBidsAndSeries(f *testing.F) {
	fuzz(f, func(t *testing.T, path string) {
		if bids, err := OpenBids(path, []string{"cpu"}, true); err == nil {
			for _, b := range bids.All {
				if !(b.Price >= 0 && b.Price <= workloads.MaxQuantity) || b.Bundle[0] < 0 || min(b.Arrival, b.Duration, b.Patience) < 0 {
					t.Fatalf("%+v", b)
				}
			}
		}
		if s, err := OpenSeries(path, Carbon, ""); err == nil {
			if sum := s.Integral(engine.Hour, 400*engine.Day); !(sum >= -1 && sum < math.Inf(1)) {
				t.Fatal(sum)
			}
		}
	}, "id,cpu,bid,arrival (min),duration,patience\na,2,9.5,0,60,5\n", "date;time;kg/MWh\n31.12.2024;23:00;1,5\n1.1.2025;0:00;2\n", "time,carbon\n0,1\n1e3,2\n", "time,carbon\n00:00,1\n07:30,2\n")
}
