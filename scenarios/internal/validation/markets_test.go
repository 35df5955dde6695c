package validation

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/testenv"
)

func shipped(name string) string {
	return filepath.Join(testenv.Root(), "scenarios", filepath.FromSlash(name))
}

func TestLearnedAuctionsMeetTheirTargets(t *testing.T) {
	for _, source := range []string{"synthetic", "DAS-2"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			set := []string{"sweep={}", "market.bidders=3000", "market.audited_bidders=0",
				`policies.auction=["g-vmpac-ii", "ln-alloc", "lg-alloc", { use = "svm-alloc", c = 10, sigma = 16 }, "dual-price"]`}
			if source == "DAS-2" {
				set = append(set, "workload.trace="+testenv.Data(t, "traces/swf/DAS2-fs1-2003-1.swf.gz"))
			}
			o := runFile(t, shipped("papers/auctions.toml"), set...)
			for i, least := range [][2]float64{{0.965, 0.975}, {0.965, 0.94}, {0.965, 0.94}, {0.985, 0}} {
				if share := o.metric(i+1, "welfare_share"); !(share >= max(least[0], o.metric(0, "welfare_share")+0.02) && o.metric(i+1, "accuracy") >= least[1]) {
					t.Errorf("%s: %v of the welfare, and an accuracy of %v", o.Results[i+1].Label, share, o.metric(i+1, "accuracy"))
				}
			}
			within(t, "share who win", o.metric(4, "winners")/3000, map[string]float64{"synthetic": 0.49, "DAS-2": 0.25}[source], 0.02)
			if warnings := strings.Join(o.Plan.Warnings, "\n"); source == "DAS-2" && !strings.Contains(warnings, "10,865 of 38,294 tasks have no") {
				t.Error(warnings)
			}
		})
	}
}

func TestAMarketOnHostsByHand(t *testing.T) {
	// Bidder a beats b, and pays its own cost and the 4 that b loses, and b then has the host at cost. The host idles at 100 W, and draws 300 W under a VM.
	o := runText(t, `
		hosts = [{ cores = 4, memory = "8 GiB", power = { idle = 100, peak = 300 } }]
		market = { bids = "tasks.csv", period = "1 h", unit_cost = { cpu = 0.5, memory = 0.25 } }
		energy.price = 2`,
		"id,cpu,memory,bid,arrival (h),duration (min),patience (h)\na,4,8,10,0,90,0\nb,4,4,7,0,30,5\nc,4,4,5,0,30,1\nd,1,9,99,0,30,1\n")
	for name, want := range map[string]float64{
		"welfare": 1.5*6 + 0.5*4, "revenue": 1.5*8 + 0.5*3, "energy_kwh": 0.65, "energy_cost": 1.3, "profit": 13.5 - 7.5 - 1.3, "bidder_wait_mean_s": 3600,
		"winners": 2, "bidders_lost": 1, "bidders_rejected": 1, "utilization_cpu": 0.8, "utilization_memory": 0.7, "utilization": 0.8,
	} {
		within(t, name, o.metric(0, name), want, 1e-9)
	}
	if got := fmt.Sprint(o.rows(t, "bidders.csv", "state", "payment", "left_s")); got != "map[a:won 8 0 b:won 3 7200 c:lost 0 3600 d:rejected 0 0]" {
		t.Error(got)
	}
}

// With no patience and frequent rounds, a posted price on one resource is a loss system.
func TestAPostedPriceBlocksAsErlangSays(t *testing.T) {
	o := runText(t, `
		workload = { count = 200_000, interarrival = { exponential = 10 }, runtime = { exponential = 80 } }
		market = { capacity = { cpu = 10 }, period = "1 ms", bid = 1 }
		policies.auction = "posted-price"`, "")
	blocked := 1.0
	for servers := 1.0; servers <= 10; servers++ {
		blocked = 8 * blocked / (servers + 8*blocked)
	}
	within(t, "share lost", o.metric(0, "bidders_lost")/200_000, blocked, 0.004)
	within(t, "share sold", o.metric(0, "utilization_cpu"), 0.8*(1-blocked), 0.005)
}

func TestPreferenceLearningMatchesTheReference(t *testing.T) {
	o := runFile(t, shipped("papers/preference.toml"), "users.count=2000")
	for i, want := range [][2]float64{{0.245, 0.366}, {0.261, 0.425}, {0.074, 0.210}, {0.70, 0.75}, {0, 0}, {0.190, 0.262}, {0.193, 0.304}, {0.060, 0.158}, {0.38, 0.42}, {0, 0}} {
		what := fmt.Sprint(o.Results[i].Label, o.Results[i].Sweep)
		within(t, what+" mean", o.metric(i, "reward_mean"), want[0], 0.015)
		within(t, what+" final", o.metric(i, "reward_final"), want[1], 0.02)
		within(t, what+" ceiling", o.metric(i, "reward_ceiling"), []float64{0.769, 0.443}[i/5], 0.008)
	}
}

func TestForgettingSpeedsRecoveryFromAHiddenChange(t *testing.T) {
	o := runFile(t, shipped("examples/fickle-users.toml"), "replications=1", "users.count=500", "users.steps=1200")
	seen, hidden, forgetful := o.metric(2, "recovery_steps"), o.metric(6, "recovery_steps"), o.metric(7, "recovery_steps")
	if !(seen > 30 && seen < 150 && math.IsNaN(hidden) && forgetful > 100 && forgetful < 250) {
		t.Error(seen, hidden, forgetful)
	}
}

func TestLearnersMeetTheScarcityOfTheAuctionThatTheyAreFor(t *testing.T) {
	r, rows := engine.Stream(1, ""), []string{"cpu,bid,arrival,runtime,cores\n"}
	for range 5500 {
		cpu := 1 + r.IntN(16)
		rows = append(rows, fmt.Sprintf("%d,%d,0,1,%d\n", cpu, 1+r.IntN(100), cpu))
	}
	past := write(t, filepath.Join(t.TempDir(), "past.csv"), rows[0]+strings.Join(rows[501:], ""))
	for scenario, text := range map[string]string{
		`market = { bids = "tasks.csv", capacity = { cpu = 2000 } }` + fmt.Sprintf("\ntraining.market.bids = %q", past):               strings.Join(rows[:501], ""),
		`market = { bids = "tasks.csv", capacity = { cpu = 20000 }, train = [0, 0.1] }`:                                               strings.Join(rows, ""),
		"market = { bid = { uniform = [1, 100] }, capacity = { cpu = 20000 } }\nworkload = { trace = 'tasks.csv', train = [0, 0.1] }": strings.Join(rows, ""),
	} {
		within(t, scenario, runText(t, scenario+"\npolicies.auction = 'ln-alloc'", text).metric(0, "welfare_share"), 1, 0.01)
	}
}

func TestAModelIsRefusedTheBidsThatItLearntFrom(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "past.csv"), "cpu,bid\n1,5\n2,7\n1,2\n3,9\n2,8\n1,1\n")
	write(t, filepath.Join(dir, "live.csv"), "cpu,bid\n2,5\n1,7\n")
	path := write(t, filepath.Join(dir, "s.toml"), "market = { bids = 'live.csv', capacity = { cpu = 2 } }\ntraining.market.bids = 'past.csv'\npolicies.auction = 'dual-price'")
	models, _ := filepath.Glob(filepath.Join(runFile(t, path).folder, "models", "*", "*.safetensors"))
	stored := fmt.Sprintf("policies.auction={ use = 'dual-price', model = %q }", models[0])
	within(t, "welfare", runFile(t, path, stored).metric(0, "welfare"), 7, 0)
	for set, want := range map[string]string{"market.bids=" + filepath.Join(dir, "past.csv"): "trained on the bids that it would price", "market={ capacity = { gpu = 1 }, bidders = 2, bid = 1, demand.gpu = 1 }": "trained on cpu, not on gpu"} {
		if _, err := experiment.Load(path, experiment.Options{Set: []string{stored, set}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, not %q", err, want)
		}
	}
}

func TestWinnersHoldTheirMemoryAndPayOnlyOnceTheyRun(t *testing.T) {
	const scenario = `
		hosts = [{ count = 2, cores = 8, memory = "8 GiB" }]
		workload = { count = 10, runtime = "1 h", memory = "8 GiB" }
		market = { period = 60, bid = 3, vm.boot = "20 min" }`
	for until, hours := range map[string]float64{"10 min": 0, "50 min": 0.5, "2 h": 1} {
		within(t, "welfare by "+until, runText(t, scenario, "", "until="+until).metric(0, "welfare"), 2*3*hours, 1e-9)
	}
}
