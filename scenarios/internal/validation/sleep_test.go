package validation

import "testing"

const sleepingHost = `
[[hosts]]
power = { idle = 100, peak = 200 }
sleep = { after = 0, down = 10, down_power = 120, power = 10, up = 30, up_power = 150 }
`

func TestSleepAndWake(t *testing.T) {
	for _, c := range []struct {
		name, second, set, want string
		joules                  float64
	}{
		{"asleep", "500", "seed=1", "530 630", 49_600},
		{"on a VM", "500", "vms=[{}]", "530 630", 49_600},
		{"with a timeout", "500", "hosts.0.sleep.after=50", "530 630", 49_600 + 50*90},
		{"within the timeout", "149", "hosts.0.sleep.after=50", "149 249", 44_900},
		{"at the instant that the host is free", "100", "seed=1", "100 200", 40_000},
		{"during the shutdown", "103", "seed=1", "140 240", 45_700},
		{"disabled", "500", "hosts.0.sleep.enabled=false", "500 600", 80_000},
	} {
		for _, scheduler := range append([]string{"heft", `{use="cs-pso", period=0}`}, schedulers...) {
			o := runText(t, "policies.scheduler = 'fcfs'"+fromCSV+sleepingHost, "arrival,runtime\n0,100\n"+c.second+",100", c.set, "policies.scheduler="+scheduler)
			if got := o.rows(t, "tasks.csv", "start_s", "finish_s")["1"]; got != c.want {
				t.Errorf("%s, under %s: the second task ran %s, want %s", c.name, scheduler, got, c.want)
			}
			within(t, c.name+": the energy", o.metric(0, "energy_kwh")*3.6e6, c.joules, 1e-6)
		}
	}
}

func TestAReleasedHostStaysOff(t *testing.T) {
	o := runText(t, "until = 1000\nchanges = [{ at = 50, hosts = '0', action = 'release' }]"+fromCSV+sleepingHost, "arrival,runtime\n0,100")
	within(t, "the energy", o.metric(0, "energy_kwh")*3.6e6, 20_000, 1e-6)
}
