package sites_test

import (
	"math"
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
)

const stations = `
replications = 1
[[sites]]
name = "busy"
[[sites]]
name = "quiet"
count = 2

[[hosts]]
site = ["busy", "quiet"]
cores = 1000

[workload]
count = 30_000
interarrival = "1 s"
runtime = "10 s"

[output]
group_by = "origin"
`

func expectShares(t *testing.T, o scenariotest.Outcome, tolerance float64, want metrics) {
	t.Helper()
	for site, share := range want {
		group := o.Record().Groups[site]
		if got := (group["tasks_completed"] + group["tasks_failed"]) / 30_000; math.Abs(got-share) > tolerance {
			t.Errorf("%v of the tasks come from %s, want %v", got, site, share)
		}
	}
}

func TestOrigins(t *testing.T) {
	s := scenariotest.New(t, stations)
	expectShares(t, s.Run(""), 0, metrics{"busy": 1})
	inTurn := "workload.origin={cycle=['quiet', 'busy', 'busy']}"
	expectShares(t, s.Run(inTurn), 0, metrics{"busy": 0.5, "quiet-1": 0.25})
	expectShares(t, s.Run("workload.origin=['busy', 'quiet']"), 0.01, metrics{"busy": 1. / 3, "quiet-0": 1. / 3})
	weighted := "workload.origin={choice={values=['busy', 'quiet'], weights=[3, 1]}}"
	expectShares(t, s.Run(weighted), 0.01, metrics{"busy": 0.75, "quiet-0": 0.125})
	s.ExpectRandom("workload.origin={cycle=['quiet']}", false)
	s.ExpectRandom("workload.origin='quiet'", true)
	s.ExpectRefusal("workload.origin={uniform=['a', 'b']}", `unknown key "uniform"`)
}

func TestACycleOfOriginsCountsWorkflows(t *testing.T) {
	workflows := "workload={workflows={count=4, tasks=6, interarrival=100}, length=1000, origin={cycle='quiet'}}"
	o := scenariotest.New(t, stations).Run(workflows)
	o.ExpectGroup("quiet-0", metrics{"tasks_completed": 12})
	o.ExpectGroup("quiet-1", metrics{"tasks_completed": 12})
}

const moving = "workload.users=100; workload.interarrival='100 s'; workload.join={uniform=[0, 100]}; " +
	"sites.busy.stay={exponential=300}; sites.quiet.stay={exponential=100}"

// Every site is entered equally often, so the users are at each in proportion to its stay.
func TestUsersGatherWhereTheyStayLongest(t *testing.T) {
	o := scenariotest.New(t, stations).Run(moving)
	expectShares(t, o, 0.02, metrics{"busy": 0.6, "quiet-0": 0.2, "quiet-1": 0.2})
	o.ExpectMetric("failed_share", 0)
}

func TestAnOutputFollowsItsUserOrIsLost(t *testing.T) {
	s := scenariotest.New(t, stations)
	const oneMove = "workload.count=1; sites.busy.stay='6 s'; sites.quiet.stay='1 h'; wan.round_trip='1 s'"
	s.Run(oneMove).ExpectMetrics(metrics{"response_mean_s": 10.5, "network_mean_s": 0.5, "lost_share": 0})
	s.Run(oneMove + "; wan.when_user_moves='lose'").ExpectMetrics(metrics{"tasks_failed": 1, "lost_share": 1})

	// Users move at a mean rate of 0.6/300 + 0.4/100 a second, and few move twice in the 10 s of a task.
	s.Run(moving+"; wan.when_user_moves='lose'").ExpectNear("lost_share", 0.0565, 0.005)
}

func TestUsersTakeTheSamePathsUnderEveryBroker(t *testing.T) {
	s := scenariotest.New(t, stations)
	atHome := s.Run(moving).Record().Groups["busy"]["tasks_completed"]
	elsewhere := s.Run(moving + "; policies.broker='round-robin'; wan.round_trip='20 s'")
	elsewhere.ExpectGroup("busy", metrics{"tasks_completed": atHome})
}
