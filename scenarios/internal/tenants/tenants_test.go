package tenants_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/scenariotest"
	"github.com/virga/virga/scenarios/internal/testenv"
)

const hour = 3600.

// export has one job of each user on a single core. Ada's jobs went first, and she charges two accounts.
func export(t *testing.T) *scenariotest.Scenario {
	return scenariotest.New(t, `
		[[hosts]]
		cores = 1
		[workload]
		trace = "jobs.txt"
		[tenants]
		[policies]
		scheduler = "fair-share"
	`).WithFile("jobs.txt",
		"JobID|User|Account|Submit|Start|Elapsed|NCPUS|State",
		"1|ada|physics|2025-01-01T00:00:00|2025-01-01T00:00:00|01:00:00|1|COMPLETED",
		"2|ada|physics|2025-01-01T00:00:00|2025-01-01T01:00:00|01:00:00|1|COMPLETED",
		"3|ada|biology|2025-01-01T00:00:00|2025-01-01T02:00:00|01:00:00|1|COMPLETED",
		"4|=bo|biology|2025-01-01T00:00:00|2025-01-01T03:00:00|01:00:00|1|COMPLETED")
}

const header = "kind,name,account,shares,entitled_share,tasks,tasks_completed,wait_mean_s,core_hours,gpu_hours"

func TestAnExportGivesTheAccounts(t *testing.T) {
	s := export(t)
	s.ExpectNoWarning("")
	// The accounts take turns, and a tie goes to the older job.
	s.Run("").ExpectFile("tenants.csv", header,
		"account,physics,,1,0.5,2,2,3600,2,0",
		"user,ada,physics,1,0.5,2,2,3600,2,0",
		"account,biology,,1,0.5,2,2,7200,2,0",
		"user,ada,biology,1,0.25,1,1,3600,1,0",
		"user,'=bo,biology,1,0.25,1,1,10800,1,0")
}

func TestTheScenarioChangesTheTree(t *testing.T) {
	const tree = "tenants.accounts={science={shares=3}, physics={parent='science'}, guests={users=['=bo'], shares=4}}"
	export(t).Run(tree).ExpectFile("tenants.csv", header,
		"account,science,,3,0.375,2,2,5400,2,0",
		"account,physics,science,1,0.375,2,2,5400,2,0",
		"user,ada,physics,1,0.375,2,2,5400,2,0",
		"account,biology,,1,0.125,1,1,3600,1,0",
		"user,ada,biology,1,0.125,1,1,3600,1,0",
		"account,guests,,4,0.5,1,1,7200,1,0",
		"user,'=bo,guests,1,0.5,1,1,7200,1,0")
}

func TestTheTerminalSaysWhoGainsAgainstTheRecord(t *testing.T) {
	o := export(t).Run("policies.scheduler=['fcfs', 'fair-share', 'recorded']")
	var out strings.Builder
	report.New(o.Summary).Terminal(&out)
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"account tasks entitled used recorded fcfs fair-share",
		"biology 2 50.0 50.0 150.00 150.00 120.00 (-20%) physics 2 50.0 50.0 30.00 30.00 60.00 (2.0×)",
		"With fair-share in place of recorded, of 2 accounts, 1 waits less (biology, by 30 min) " +
			"and 1 waits longer (physics, by 30 min).",
		"ada 3 75.0 75.0 60.00 60.00 60.00",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the terminal lacks %q in\n%s", want, out.String())
		}
	}
}

// sources has two sources of eight tasks of an hour each, which the host could all run at once.
const sources = `
[[hosts]]
cores = 16
memory = "16 GiB"
gpus = 16

[workload.sources.batch]
count = 8
runtime = "1 h"
memory = "1 GiB"
gpus = 0.5

[workload.sources.web]
count = 8
runtime = "1 h"
`

func TestEachKindOfQuotaBindsEachKindOfScheduler(t *testing.T) {
	s := scenariotest.New(t, sources)
	for _, scheduler := range []string{
		"fcfs", "easy", "mct", "drf", "fair-share", "[{use='easy', order='saf'}]", "[{use='easy', order='wfp3'}]",
		"[{use='conservative', order='sjf'}]",
	} {
		for quota, hours := range map[string]float64{
			"tenants.users.web.quota.cores=4":                                    2,
			"tenants.users.batch.quota.memory='3 GiB'":                           3,
			"tenants.user_quota.gpus=1":                                          4,
			"tenants={user_quota={tasks=1}, users={web={quota={tasks=8}}}}":      8,
			"tenants.accounts.all={users=['web', 'batch'], quota={tasks=3}}":     6,
			"tenants={user_quota={gpus=0}, users={batch={quota={gpus=100000}}}}": 1,
		} {
			s.Run(quota+"; policies.scheduler="+scheduler).ExpectMetric("makespan_s", hours*hour)
		}
	}
	s.Run("tenants.user_quota.gpus=0").ExpectNote("it alone exceeds the quota of GPUs for each user", 8)
}

func TestAQuotaHoldsTheTasksOfWorkflowsAndStartsNoVMs(t *testing.T) {
	s := scenariotest.New(t, sources)
	const workflow = "workload={workflows={count=2, tasks=10}}; tenants.user_quota.tasks=1"
	s.Run(workflow).ExpectMetric("tasks_completed", 20)
	for _, planner := range []string{"'heft'", "{use='reinforce', per_workflow=true}", "{use='reinforce', model='m'}"} {
		s.ExpectRefusal(workflow+"; policies.scheduler="+planner, "cannot keep to the quotas")
	}

	const pool = "workload={count=8, runtime='1 h', start=10}; vms=[{cores=1, count=1, scale={min=1, max=8}}]; " +
		"tenants.user_quota.tasks=1; policies.autoscaler='queue-length'"
	s.Run(pool).ExpectMetrics(scenariotest.Metrics{"makespan_s": 8*hour + 10, "vms_mean": 1})
}

func TestSharesOverTimeAreOfTheLargestTenantsAndTheOthers(t *testing.T) {
	s := scenariotest.New(t, sources)
	// The first source holds half of the cores and the memory, and a quarter of the GPUs.
	shares := s.Run("policies.scheduler='drf'; workload.sources.web.cores=0.5").Record().Tenants.Users.Shares
	for i, want := range []float64{0.5, 0.25} {
		if y := shares[i].Curve.Y; slices.Min(y) != want || slices.Max(y) != want || shares[i].Entitled != 0.5 {
			t.Errorf("%s holds %v and is entitled to %v, want %v and 0.5", shares[i].Name, y, shares[i].Entitled, want)
		}
	}
	many := s.Run("workload={users=3000, count=9000, runtime=1, interarrival=1000}; tenants={}").Record().Tenants.Users
	if len(many.Rows) != 2000 || len(many.Shares) != 6 || many.Shares[5].Name != "" {
		t.Errorf("3,000 users have %d rows and %d curves, want 2,000 and 6", len(many.Rows), len(many.Shares))
	}
	if s.Run("").Record().Tenants != nil {
		t.Error("tenants are measured although nothing asks for that")
	}
}

// Twenty users each gain an hour, and the two who lose must still be among the twelve rows.
func TestTheFewWhoLoseAreShownBesideTheManyWhoGain(t *testing.T) {
	rows := []string{"JobID|User|Submit|Start|Elapsed|NCPUS|State"}
	for user := range 22 {
		start := "01:00:00"
		if user >= 20 {
			start = "00:00:00"
		}
		const row = "%d|u%d|2025-01-01T00:00:00|2025-01-01T%s|00:00:01|1|COMPLETED"
		rows = append(rows, fmt.Sprintf(row, user, user, start))
	}
	o := export(t).WithFile("jobs.txt", rows...).Run("policies.scheduler=['recorded', 'drf']")
	var out strings.Builder
	report.New(o.Summary).Terminal(&out)
	for _, want := range []string{"user (12 of 22)", "\nu0 ", "\nu20 ", "\nu21 "} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the terminal lacks %q in\n%s", want, out.String())
		}
	}
}

func TestMistakesInTheTableAreNamed(t *testing.T) {
	s := export(t)
	s.ExpectRefusal("tenants.accounts={science={}, physics={parent='sciense'}}", `did you mean "science"`)
	s.ExpectRefusal("tenants.accounts={a={parent='b'}, b={parent='a'}}", "makes the account a member of itself")
	s.ExpectRefusal("tenants.accounts={a={users=['ada']}, b={users=['ada']}}", `both "a" and "b" list the user "ada"`)
	s.ExpectRefusal("tenants.users.ada.shares=-1", "tenants.users.ada.shares")
	s.ExpectWarning("tenants.accounts.Physics.shares=2", `unknown account "Physics"; did you mean "physics"?`)
	s.ExpectWarning("tenants.users.adda.shares=2", `tenants.users.adda has no effect: unknown user "adda"`)
	s.ExpectWarning("tenants.accounts.guests.users=['ada', 'cy']", `unknown user "cy"`)
}

func TestDRFBetweenPhillysVirtualClustersGivesTheReference(t *testing.T) {
	o := scenariotest.New(t, fmt.Sprintf(`
		[[hosts]]
		count = 80
		gpus = 8
		[workload]
		trace = %q
		[policies]
		scheduler = "drf"
	`, testenv.Data(t, "gpu/philly.csv.gz"))).Run("")
	if got := o.Record().Metrics["response_mean_s"]; math.Abs(got-22_193.88) > 0.005 {
		t.Errorf("the mean completion time is %.3f s, want 22,193.88", got)
	}
}

func TestEachSiteSharesItsMachinesAndKeepsTheQuotas(t *testing.T) {
	s := scenariotest.New(t, `
		sites = [{ name = "north" }, { name = "south" }]
		wan.round_trip = 0
		hosts = [{ site = ["north", "south"], cores = 2 }]
		tenants.users.c = { shares = 2, quota.tasks = 1 }
		policies.scheduler = "drf"
		[workload.sources]
		a = { count = 4, runtime = "1 h", origin = "north" }
		b = { count = 2, runtime = "1 h", origin = "north" }
		c = { count = 2, runtime = "1 h", origin = "south" }
	`)
	// In the north a and b each hold one core, until b is done. In the south the quota leaves a core idle.
	s.Run("").ExpectFile("tenants.csv", header,
		"user,a,,1,0.25,4,4,4500,4,0",
		"user,b,,1,0.25,2,2,1800,2,0",
		"user,c,,2,0.5,2,2,1800,2,0")
}
