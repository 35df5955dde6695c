package validation

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies/dag"
	"github.com/virga/virga/scenarios/internal/testenv"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

func readJSON(t *testing.T, name string, into any) {
	t.Helper()
	data, err := os.ReadFile(testenv.Data(t, name))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func problemOf(workflow *trace.Trace, bandwidth float64, mips ...float64) *dag.Problem {
	p := &dag.Problem{Graph: workflow.Graph, Bandwidths: slices.Repeat([]float64{bandwidth}, max(len(mips), workflow.Columns))}
	for task := range workflow.Workload(workloads.Scale{MIPS: 1000}, 0, workflow.Tasks).All {
		for _, seconds := range workflow.Runtimes(task.ID) {
			p.Times = append(p.Times, engine.Seconds(seconds))
		}
		for _, speed := range mips {
			p.Times = append(p.Times, engine.Seconds(task.Length/speed))
		}
	}
	return p
}

func TestPlansOfThePapersWorkedExamples(t *testing.T) {
	for file, want := range map[string][3]float64{"topcuoglu2002": {80, 86, 85}, "arabnejad2014": {133, 167, 122}} {
		var example struct {
			Cost  [][]int
			Edges []struct{ From, To, Comm int }
		}
		readJSON(t, "workflows/examples/"+file+".json", &example)
		text := "id,arrival,runtimes,parents,data\n"
		for i, cost := range example.Cost {
			var parents, data string
			for _, e := range example.Edges {
				if e.To == i+1 {
					parents, data = fmt.Sprint(parents, " ", e.From), fmt.Sprint(data, " ", e.Comm)
				}
			}
			text += fmt.Sprintf("%d,0,%s,%s,%s\n", i+1, strings.Trim(fmt.Sprint(cost), "[]"), parents, data)
		}
		p := problemOf(open(t, write(t, filepath.Join(t.TempDir(), "example.csv"), text)), 1)
		if got := [3]float64{dag.HEFT(p).Makespan.Seconds(), dag.CPOP(p).Makespan.Seconds(), dag.PEFT(p).Makespan.Seconds()}; got != want {
			t.Errorf("%s: HEFT, CPOP and PEFT give %v, want %v", file, got, want)
		}
	}
}

func TestRealWorkflowsAndTheirPlans(t *testing.T) {
	type figures struct {
		Tasks, Edges int
		Runtime      float64 `json:"total_runtime"`
		Bytes        float64 `json:"edge_bytes"`
		Bound        float64 `json:"cp_bound"`
		HEFT, PEFT   float64
	}
	var expected struct{ Files map[string]figures }
	readJSON(t, "workflows/expected.json", &expected)
	expected.Files["wfformat-1.4/bacass-dirt02-001.json"] = expected.Files["wfformat-1.5/bacass-dirt02-001.json"]
	expected.Files["dot/daggen_100.dot"] = figures{100, 378, 0, 133143986176, 1740.021621, 2403.519935, 0}
	expected.Files["dot/simgrid_dag.dot"] = figures{Tasks: 12, Edges: 11, Bytes: 20088039}
	for name, want := range expected.Files {
		if strings.HasPrefix(name, "stg/") {
			continue
		}
		workflow := open(t, testenv.Data(t, "workflows/"+name))
		if workflow.Tasks != want.Tasks || *workflow.Edges != want.Edges || workflow.Facts["edge_bytes"] != want.Bytes {
			t.Errorf("%s has %d tasks, %d edges and %v bytes, want %+v", name, workflow.Tasks, *workflow.Edges, workflow.Facts["edge_bytes"], want)
		}
		within(t, name+": the total run time", workflow.Facts["run_time_s"], want.Runtime, 1e-6)
		p := problemOf(workflow, 20e6, 1000, 1500, 2000, 2500, 3000)
		for what, pair := range map[string][2]float64{
			"the critical path": {p.CriticalPath().Seconds(), want.Bound}, "HEFT": {dag.HEFT(p).Makespan.Seconds(), want.HEFT}, "PEFT": {dag.PEFT(p).Makespan.Seconds(), want.PEFT},
		} {
			if pair[1] > 0 {
				within(t, name+": "+what, pair[0], pair[1], 1e-6)
			}
		}
	}
	if n := open(t, testenv.Data(t, "workflows/dax/Epigenomics_997.xml.gz")).Repaired["negative run time; counts as 0"]; n != 57 || len(expected.Files) < 24 {
		t.Errorf("%d negative run times were repaired, in one of %d files", n, len(expected.Files))
	}
	_, err := trace.Open([]string{testenv.Data(t, "workflows/dot/simgrid_dag_with_cycle.dot")}, trace.Options{})
	if err == nil || !strings.Contains(err.Error(), "1 -> 2 -> 3 -> 4 -> 5") {
		t.Errorf("the cycle gave %v", err)
	}
}

func TestETCMatrices(t *testing.T) {
	for name, sum := range map[string]float64{"u_c_hihi.0": 6144995314.598, "u_i_hihi.0": 6293894890.085, "u_s_hihi.0": 6142624236.66, "u_c_lolo.0": 2297512.225} {
		matrix := open(t, testenv.Data(t, "etc/"+name))
		if within(t, name+": the sum of the times", matrix.Facts["all_run_times_s"], sum, 0.001); matrix.Tasks != 512 || len(matrix.Runtimes(511)) != 16 {
			t.Errorf("%s has %d tasks", name, matrix.Tasks)
		}
	}
}
