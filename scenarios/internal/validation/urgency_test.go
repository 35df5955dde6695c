package validation

import "testing"

func TestUrgencyByHand(t *testing.T) {
	const tiers = "id,arrival,runtime,cores,priority\nlow,0,100,1,0\nmid,0,100,1,5\nlate,1,100,1,0\nhigh,10,20,1,9"
	// Under easy, d would start at 3 and delay c, which is second in the queue.
	const backfill = "id,arrival,runtime,cores\na,0,10,3\nb,1,10,2\nc,2,10,4\nd,3,30,1\ne,4,5,1"
	for _, c := range []struct{ policy, scenario, tasks, want string }{
		{"priority", "hosts = [{ cores = 3 }]", tiers, "map[high:10 30 late:30 130 low:0 100 mid:0 100]"},
		{"priority", "hosts = [{ cores = 3 }]\nrecovery.checkpoint.interval = 4", tiers, "map[high:10 30 late:30 122 low:0 100 mid:0 100]"},
		{"{use='priority', preempt=false}", "hosts = [{ cores = 3 }]", tiers, "map[high:100 120 late:1 101 low:0 100 mid:0 100]"},
		{"{use='priority', protected=0}", "hosts = [{ cores = 3 }]", tiers, "map[high:100 120 late:1 101 low:0 100 mid:0 100]"},
		// Stopping the lowest would not make room, so it is spared.
		{"priority", "hosts = [{ cores = 3 }, {}]", "id,arrival,runtime,cores,priority\nb,0,50,3,1\na,0,50,1,0\nc,5,5,2,2", "map[a:0 50 b:10 60 c:5 10]"},
		{"easy", "hosts = [{ cores = 4 }]", backfill, "map[a:0 10 b:10 20 c:33 43 d:3 33 e:10 15]"},
		{"conservative", "hosts = [{ cores = 4 }]", backfill, "map[a:0 10 b:10 20 c:20 30 d:30 60 e:4 9]"},
		{"conservative", "hosts = [{ cores = 2 }]", "id,arrival,runtime,estimate,cores\na,0,5,50,2\nb,1,5,50,2\nc,2,5,50,1", "map[a:0 5 b:5 10 c:10 15]"},
		{"edf", "hosts = [{}]", "id,arrival,runtime,deadline\nc,1,5,11\na,0,5,\nb,1,5,20\nd,1,5,", "map[a:0 5 b:10 15 c:5 10 d:15 20]"},
		// The cleanest hour has room for one task, and the third has no time to wait for it.
		{"{use='carbon-aware', step='1 h', margin=0, fill=1}", "hosts = [{ power = { idle = 0, peak = 1 } }]\nenergy.carbon.values = [9, 5, 1, 3]",
			"id,arrival,runtime,deadline\na,0,3600,14400\nb,0,3600,14400\nc,0,3600,7200\nd,0,60,", "map[a:7200 10800 b:10800 14400 c:3600 7200 d:0 60]"},
	} {
		if got := runText(t, c.scenario+fromCSV, c.tasks, "policies.scheduler="+c.policy).times(t); got != c.want {
			t.Errorf("%s gave %s, want %s", c.policy, got, c.want)
		}
	}
}

func TestDeadlinesMissed(t *testing.T) {
	const four = "hosts = [{}]\nworkload = { count = 4, runtime = 10 }"
	within(t, "by a time", runText(t, four, "", "workload.deadline=20").metric(0, "deadline_miss_share"), 0.5, 0)
	within(t, "by slack", runText(t, four, "", "workload.slack=3").metric(0, "deadline_miss_share"), 0.25, 0)
	within(t, "of those that are due", runText(t, four, "", "workload.deadline={cycle=[5, 50]}", "until=25").metric(0, "deadline_miss_share"), 2.0/3, 1e-12)
}
