package validation

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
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

// fiveVMs is the platform behind the reference makespans.
const fiveVMs = `
[[vms]]
count = 5
mips = { cycle = [1000, 1500, 2000, 2500, 3000] }
[network]
bandwidth = "20 MB/s"
[workload]
trace = "tasks.csv"
[policies]
scheduler = ["heft", "peft", { use = "heft", insertion = false, label = "appending" }, "cpop"]
`

// makespans also checks that each is the one that was planned.
func (o outcome) makespans(t *testing.T) (all []float64) {
	t.Helper()
	for i, r := range o.Results {
		if all = append(all, o.metric(i, "makespan_s")); r.Metrics["makespan_planned_s"] != nil {
			within(t, r.Label+"'s plan", o.metric(i, "makespan_planned_s"), all[i], 0)
		}
	}
	return all
}

func TestThePapersWorkedExamples(t *testing.T) {
	for file, want := range map[string][]float64{"topcuoglu2002": {80, 86, 85}, "arabnejad2014": {133, 167, 122}} {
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
		o := runText(t, fiveVMs, text, "vms.0.count=3", "network.bandwidth=1 B/s", `policies.scheduler=["heft", "cpop", "peft"]`)
		if got := o.makespans(t); !slices.Equal(got, want) {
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
		Work         float64 `json:"work_bound"`
		Appending    float64 `json:"heft_no_insertion"`
	}
	var expected struct{ Files map[string]figures }
	readJSON(t, "workflows/expected.json", &expected)
	expected.Files["wfformat-1.4/bacass-dirt02-001.json"] = expected.Files["wfformat-1.5/bacass-dirt02-001.json"]
	expected.Files["dot/daggen_100.dot"] = figures{100, 378, 0, 133143986176, 1740.021621, 2403.519935, 0, 2259.9391397713, 0}
	expected.Files["dot/simgrid_dag.dot"] = figures{Tasks: 12, Edges: 11, Bytes: 20088039}
	for name, want := range expected.Files {
		if strings.HasPrefix(name, "stg/") {
			continue
		}
		workflow := open(t, testenv.Data(t, "workflows/"+name))
		if workflow.Tasks != want.Tasks || *workflow.Edges != want.Edges || workflow.Facts["edge_bytes"] != want.Bytes {
			t.Errorf("%s has %d tasks, %d edges and %v bytes, want %+v", name, workflow.Tasks, *workflow.Edges, workflow.Facts["edge_bytes"], want)
		}
		within(t, name+": the total run time", workflow.Facts["runtime_s"], want.Runtime, 1e-6)
		o := runText(t, fiveVMs, "", "workload.trace="+workflow.Files[0])
		got := o.makespans(t)
		for what, pair := range map[string][2]float64{
			"the bound": {o.metric(0, "makespan_bound_s"), max(want.Bound, want.Work)},
			"HEFT":      {got[0], want.HEFT}, "PEFT": {got[1], want.PEFT}, "HEFT without insertion": {got[2], want.Appending},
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

func TestTheStandardTaskGraphSet(t *testing.T) {
	for file, want := range map[string][]float64{"robot": {88, 131, 1244, 677, 569}, "rand0000": {50, 96, 131, 66, 55}} {
		path := testenv.Data(t, "workflows/stg/"+file+".stg")
		o := runText(t, fiveVMs, "", "workload.trace="+path, "vms.0.mips=1000", "policies.scheduler=heft", `sweep={"vms.0.count"=[2, 4, 8]}`)
		if got := append([]float64{float64(open(t, path).Tasks), float64(*open(t, path).Edges)}, o.makespans(t)...); !slices.Equal(got, want) {
			t.Errorf("%s: the tasks, edges and makespans are %v, want %v", file, got, want)
		}
	}
}

func TestHeuristicsOnETCMatrices(t *testing.T) {
	for name, want := range map[string][]float64{
		"u_c_hihi.0": {14376662.176, 47472299.43, 11422624.494, 8460675.003, 12385671.828},
		"u_i_hihi.0": {26102017.618, 4508506.792, 4413582.982, 3513919.281, 8018378.072},
		"u_s_hihi.0": {19464875.91, 25162058.136, 6693923.896, 5160342.819, 9208811.495},
		"u_c_lolo.0": {7306.596, 39582.297, 6360.055, 5441.428, 6945.362},
	} {
		o := runText(t, fiveVMs, "", "workload.trace="+testenv.Data(t, "etc/"+name), "vms.0.count=16", `policies.scheduler=["olb", "met", "mct", "min-min", "max-min"]`)
		for i, got := range o.makespans(t) {
			within(t, name+" under "+o.Results[i].Label, got, want[i], 0.001)
		}
	}
}
