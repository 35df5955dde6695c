package workload_test

import (
	"math"
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
)

const twoUsers = `
replications = 1
[[hosts]]
cores = 1000

[workload]
count = 6
users = 2
interarrival = "4 s"
join = { cycle = [0, 1] }
runtime = "1 s"
`

func TestEachUserSendsTasksWhileItIsActive(t *testing.T) {
	s := scenariotest.New(t, twoUsers)
	s.ExpectDescription("", "1 host with 1,000 cores in all", "6 synthetic tasks by 2 users")
	s.ExpectRandom("", false)
	// The third task is due after 12 s of activity, of which the last 2 s follow the pause.
	s.Run("workload.active='10 s'; workload.pause='100 s'; output.tasks='csv'").ExpectFile("tasks.csv",
		"id,source,arrival_s,ready_s,start_s,finish_s,cores,machine,state,reason,user,priority",
		"0,workload,4,4,4,5,1,0,completed,,1,0", "1,workload,5,5,5,6,1,0,completed,,2,0",
		"2,workload,8,8,8,9,1,0,completed,,1,0", "3,workload,9,9,9,10,1,0,completed,,2,0",
		"4,workload,112,112,112,113,1,0,completed,,1,0", "5,workload,113,113,113,114,1,0,completed,,2,0")
	s.Run("output.group_by='user'").ExpectGroup("2", scenariotest.Metrics{"tasks_completed": 3})
}

func TestTheRateIsThatOfAllTheActiveUsers(t *testing.T) {
	const users = "until='1 h'; workload={users=200, interarrival={exponential=5}, active=45, pause=15, runtime=0}"
	got := scenariotest.New(t, twoUsers).Run(users).Record().Metrics["tasks_completed"]
	// A user begins 30 s into the run on average.
	if want := 200 * (3600. - 30) * 0.75 / 5; math.Abs(got-want) > 0.01*want {
		t.Errorf("%v tasks arrived, want about %v", got, want)
	}
}

const sharedUsers = "until=10; output.group_by='source'; workload={users=10, sources={" +
	"a={user_share=0.25, interarrival=6, runtime=0}, b={user_share=0.75, interarrival=6, runtime=0}}}"

func TestUsersAreDividedAmongSources(t *testing.T) {
	s := scenariotest.New(t, twoUsers)
	o := s.Run(sharedUsers)
	o.ExpectGroup("a", scenariotest.Metrics{"tasks_completed": 3})
	o.ExpectGroup("b", scenariotest.Metrics{"tasks_completed": 7})
	s.Run(sharedUsers+"; workload.users=1").ExpectMetric("tasks_completed", 1)
}

func TestFaultsInAPopulation(t *testing.T) {
	s := scenariotest.New(t, twoUsers)
	s.ExpectRefusal("workload.interarrival=0", "needs the time between one user's tasks")
	s.ExpectRefusal("workload.active=5", "has only one of active and pause")
	s.ExpectRefusal("workload.active=0; workload.pause=1", "would almost never send a task")
	s.ExpectRefusal("workload={count=1, runtime=1, pause=1}", "workload.pause: is about each user")
	s.ExpectRefusal("workload={count=1, preset='das2-like', users=2}", "is only for single tasks")
	s.ExpectRefusal("workload.user_share=1", "is for one of several sources")
	s.ExpectRefusal(sharedUsers+"; workload.sources.a.user_share=0.5", "have a user_share of 1.25 in all")
}
