package validation

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

const outage = "changes = [{ at = 25, hosts = '0', count = 1, action = 'fail' }, { at = 40, hosts = '0', action = 'repair' }]\n"

func TestAFailureByHand(t *testing.T) {
	for _, c := range []struct {
		name, scenario, want string
		lost, saving         float64 // seconds
	}{
		{"from the start", "hosts = [{}]", "map[0:40 80]", 25, 0},
		{"elsewhere", "hosts = [{ count = 2 }]", "map[0:25 65]", 25, 0},
		// Checkpoints end at 11 and 22. The other 20 s take a restore and one more.
		{"from a checkpoint", "hosts = [{}]\nrecovery.checkpoint = { interval = 10, write = 1, restore = 2 }", "map[0:40 63]", 3, 5},
		{"within a checkpoint", "hosts = [{}]\nrecovery.checkpoint = { interval = 10, write = 3 }", "map[0:40 76]", 10, 11},
		{"its VM boots elsewhere", "hosts = [{ count = 2 }]\nvms = [{ boot = 5 }]", "map[0:30 70]", 20, 0},
		{"its VM waits", "hosts = [{ count = 2 }]\nvms = [{ boot = 5 }]\nrecovery.restart = 'in-place'", "map[0:45 85]", 20, 0},
	} {
		for _, scheduler := range append(schedulers, "heft") {
			o := runText(t, outage+c.scenario+fromCSV, "arrival,runtime\n0,40", "policies.scheduler="+scheduler)
			if got := o.times(t); got != c.want || o.metric(0, "retries") != 1 {
				t.Errorf("%s, under %s: %s, want %s", c.name, scheduler, got, c.want)
			}
			within(t, c.name+": lost", o.metric(0, "lost_work_mi"), 1000*c.lost, 1e-3)
			within(t, c.name+": saving", o.metric(0, "checkpoint_share"), c.saving/(40+c.lost+c.saving), 1e-9)
		}
	}
	o := runText(t, outage+"until = 100\nhosts = [{ power = { idle = 10, peak = 30 } }]\nrecovery.retries = 0"+fromCSV, "id,arrival,runtime,parents\na,0,40,\nb,0,1,a")
	within(t, "failed", o.metric(0, "tasks_failed"), 2, 0)
	within(t, "availability", o.metric(0, "availability"), 0.85, 1e-12)
	within(t, "energy", o.metric(0, "energy_kwh")*3.6e6, 25*30+60*10, 1e-9)
}

func TestAvailability(t *testing.T) {
	for _, failures := range []string{"{ mtbf = 900, mttr = 100 }", "{ mtbf.weibull = { shape = 0.5, scale = 450 }, mttr.uniform = [50, 150] }"} {
		o := runText(t, "until = 1e6\nworkload = { count = 1, runtime = 1 }\nhosts = [{ count = 200, failures = "+failures+" }]", "")
		within(t, failures, o.metric(0, "availability"), 0.9, 0.002)
		t.Log(o.metric(0, "availability"))
	}
}

func TestBorgOutages(t *testing.T) {
	const events = "time,machine_id,type,capacity.cpus,capacity.memory\n640000000,1,1,1,1\n0,1,1,1,1\n625000000,1,2,,\n0,2,1,1,1\n690000000,2,2,,"
	o := runText(t, "until = 100\nworkload = { count = 1, runtime = 40 }\nhosts = [{ count = 2, failures.trace = 'tasks.csv' }]", events)
	within(t, "availability", o.metric(0, "availability"), 1-(15+10)/200.0, 1e-12)
	within(t, "the finish", o.metric(0, "makespan_s"), 65, 0)
}

func TestTheBestCheckpointIntervalIsYoungAndDalys(t *testing.T) {
	const mtbf, cost, work = 86400.0, 120.0, 36000.0
	o, best := runFile(t, filepath.Join(testenv.Root(), "scenarios/examples/failures.toml")), 0
	minutes := []float64{15, 30, 50, 75, 110, 180, 300}
	for i, m := range minutes {
		if o.metric(i, "response_mean_s") < o.metric(best, "response_mean_s") {
			best = i
		}
		// Daly's exact time for a stretch; the first has nothing to restore, and the last nothing to save.
		var want float64
		for done := 0.0; done < work; done += 60 * m {
			stretch := min(60*m+cost, work-done)
			want += mtbf * math.Exp(min(done, cost)/mtbf) * math.Expm1(stretch/mtbf)
		}
		within(t, fmt.Sprint("the response at ", m), o.metric(i, "response_mean_s")/want, 1, 0.005)
	}
	within(t, "the best interval", minutes[best], math.Sqrt(2*cost*mtbf)/60, 2)
}
