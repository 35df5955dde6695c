package inflation_test

import (
	"io/fs"
	"math"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios"
	"github.com/virga/virga/scenarios/internal/scenariotest"
	"github.com/virga/virga/scenarios/internal/testenv"
)

// These are the totals of Alibaba's list of nodes with GPUs.
const (
	gpuMilli  = 6_212_000
	cpuMilli  = 107_018_000
	mebibytes = 503_828_480
)

func listPath(t *testing.T, name string) string { return testenv.Data(t, "gpu/openb_"+name+".csv.gz") }

func readLines(t *testing.T, name string) []string {
	t.Helper()
	return strings.Fields(testenv.Unzipped(t, "gpu/openb_"+name+".csv.gz"))
}

// reordered gives a list's header, and then its whole rows in the order of some names.
func reordered(t *testing.T, list, order string) []string {
	rows, byName := readLines(t, list), map[string]string{}
	for _, row := range rows {
		name, _, _ := strings.Cut(row, ",")
		byName[name] = row
	}
	lines := []string{rows[0]}
	for _, name := range readLines(t, order)[1:] {
		lines = append(lines, byName[name])
	}
	return lines
}

func shippedScenario(t *testing.T) *scenariotest.Scenario {
	text, err := fs.ReadFile(scenarios.Shipped(), "papers/fgd.toml")
	if err != nil {
		t.Fatal(err)
	}
	return scenariotest.New(t, string(text))
}

// runSeed42 offers a list's pods in the order in which the paper's program offers them with the seed 42.
func runSeed42(t *testing.T, pods, placements string) (byLabel map[string]scenariotest.Metrics) {
	s := shippedScenario(t).
		WithFile("pods.csv", reordered(t, "pod_list_"+pods, "seed42_arrivals")...).
		WithFile("nodes.csv", reordered(t, "node_list_gpu_node", "seed42_nodes")...)
	o := s.Run("workload.trace='$FOLDER/pods.csv'; hosts.0.trace='$FOLDER/nodes.csv'; inflation.to=0; " +
		"inflation.shuffle=false; replications=1; policies.placement=" + placements)
	byLabel = map[string]scenariotest.Metrics{}
	for _, result := range o.Results {
		byLabel[result.Label] = result.Records[0].Metrics
	}
	return byLabel
}

func TestSeed42GivesTheFinalStatesOfThePapersProgram(t *testing.T) {
	results := runSeed42(t, "default", "['dot-product', 'gpu-clustering', 'gpu-packing', 'gpu-best-fit', 'first-fit', "+
		"'fgd', 'least-allocated', 'balanced-allocation']")
	type state struct{ offers, rejected, gpus, cpu, memory, fragmentation float64 }
	for label, want := range map[string]state{
		"dot-product":    {10_866, 2874, 5_624_470, 86_680_650, 301_693_587, 584_628.04},
		"gpu-clustering": {10_866, 2797, 5_686_120, 87_334_260, 304_125_551, 519_629.26},
		"gpu-packing":    {10_866, 2794, 5_688_580, 87_353_972, 304_173_855, 518_404.81},
		"gpu-best-fit":   {10_866, 2676, 5_785_450, 88_473_204, 308_347_002, 422_360.83},
		"first-fit":      {10_866, 2588, 5_870_460, 89_397_328, 311_836_066, 337_652.72},
		"fgd":            {10_866, 2532, 5_919_410, 89_928_302, 313_757_356, 291_361.65},
	} {
		metrics := results[label]
		got := state{
			offers:        metrics["tasks_offered"],
			rejected:      metrics["tasks_rejected"],
			gpus:          math.Round(metrics["gpu_allocated_share"] * gpuMilli),
			cpu:           math.Round(metrics["cpu_allocated_share"] * cpuMilli),
			memory:        math.Round(metrics["memory_allocated_share"] * mebibytes),
			fragmentation: math.Round(metrics["gpu_fragmented_share"]*gpuMilli*100) / 100,
		}
		if got != want {
			t.Errorf("%s ends with %.2f, want %.2f", label, got, want)
		}
	}
	for label, want := range map[string]float64{"least-allocated": 8, "balanced-allocation": 15, "fgd": 95} {
		if got := 100 * results[label]["first_rejection_load"]; math.Round(got) != want {
			t.Errorf("%s first rejects a pod at a load of %.2f%%, want %v%%", label, got, want)
		}
	}
}

func TestSeed42WithTypesOfGPU(t *testing.T) {
	got := runSeed42(t, "gpuspec33", "fgd")["fgd"]["gpu_allocated_share"] * gpuMilli
	if math.Round(got) != 5_863_630 {
		t.Errorf("fgd allocates %.0f thousandths, want 5,863,630", got)
	}
}

func TestOurOwnSeedsAreCloseToThePublishedMeans(t *testing.T) {
	if testing.Short() {
		t.Skip("this takes 60 runs on the real lists")
	}
	published := map[string][2]float64{
		"random": {86.30, 87.47}, "dot-product": {90.62, 90.85}, "gpu-clustering": {91.65, 91.88},
		"gpu-packing": {91.78, 92.00}, "gpu-best-fit": {92.86, 93.08}, "fgd": {95.23, 95.39},
	}
	o := shippedScenario(t).Run("workload.trace='" + listPath(t, "pod_list_default") + "'; " +
		"hosts.0.trace='" + listPath(t, "node_list_gpu_node") + "'; " +
		"policies.placement=['random', 'dot-product', 'gpu-clustering', 'gpu-packing', 'gpu-best-fit', 'fgd']")
	for _, result := range o.Results {
		for i, name := range []string{"gpu_allocated_at_full_load_share", "gpu_allocated_share"} {
			if got, want := 100*result.Metrics[name].Mean, published[result.Label][i]; math.Abs(got-want) > 0.4 {
				t.Errorf("%s has a mean %s of %.2f%%, want within 0.4 of %v", result.Label, name, got, want)
			}
		}
	}
}
