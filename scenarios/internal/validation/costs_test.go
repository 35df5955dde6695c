package validation

import "testing"

func TestPriceAndCarbonOverTime(t *testing.T) {
	o := runText(t, `
until = "3 h"
hosts = [{ power = { idle = "1 kW", peak = "3 kW" } }]
workload = { count = 1, runtime = "1 h", start = "30 min" }
energy = { pue = 1.5, price.values = [0.1, -0.2], carbon.trace = "tasks.csv" }`, "Datetime (UTC),Zone,Carbon intensity (kgCO2/MWh)\n2025-01-01 00:00,DE,100\n2025-01-01 01:00,DE,400")
	within(t, "energy", o.metric(0, "energy_facility_kwh"), 1.5*5, 1e-9)
	within(t, "cost", o.metric(0, "energy_cost"), 1.5*(2*0.1-2*0.2+0.1), 1e-9)
	within(t, "carbon", o.metric(0, "carbon_kg"), 1.5*(2*0.1+2*0.4+0.1), 1e-9)
}

func TestGovernors(t *testing.T) {
	const host = "hosts = [{ power = { idle = 100, peak = 180 }, frequencies = [1, 0.5] }]\n"
	for governor, want := range map[string][3]float64{"ondemand": {106, 10, 1800}, "performance": {124, 10, 1800}, "powersave": {106, 20, 2200}} {
		service := runText(t, host+"vms = [{ utilization = 0.3, lifetime = 10 }]", "", "policies.governor="+governor)
		within(t, governor+": a service's watts", service.metric(0, "energy_kwh")*3.6e5, want[0], 1e-9)
		for _, vms := range []string{"", "\nvms = [{}]"} {
			task := runText(t, host+"workload = { count = 1, runtime = 10 }"+vms, "", "policies.governor="+governor)
			within(t, governor+": a task's time", task.metric(0, "makespan_s"), want[1], 1e-9)
			within(t, governor+": its joules", task.metric(0, "energy_kwh")*3.6e6, want[2], 1e-9)
		}
	}
}

func TestAutoscalingByHand(t *testing.T) {
	const scenario = "until = 1000\nvms = [{ scale = { min = 1, max = 3 }, boot = 20, price = 3600 }]" + fromCSV
	const tasks = "arrival,runtime\n30,200\n30,200\n30,200\n30,10"
	// At 60 it starts two. At 300 it has been idle for a third, but cools down until 360.
	o := runText(t, scenario, tasks, "policies.autoscaler={use='queue-length', per_vm=1}")
	if got := o.times(t); got != "map[0:30 230 1:80 280 2:80 280 3:230 240]" {
		t.Error(got)
	}
	within(t, "cost", o.metric(0, "cost"), 1000+2*300, 1e-9)
	o = runText(t, scenario, tasks, "policies.autoscaler={use='queue-length', per_vm=1}", "vms.0.billing_period=240")
	within(t, "cost in periods", o.metric(0, "cost"), 1200+2*480, 1e-9)
	// Tasks wait at 60, so it doubles; at 120 it may not yet grow again.
	o = runText(t, scenario, tasks, "policies.autoscaler={use='target-utilization', target=0.5, cooldown_out=100}")
	if got := o.times(t); got != "map[0:30 230 1:80 280 2:200 400 3:230 240]" {
		t.Error(got)
	}
}

func TestAutoscalersGrowForWhatTheyCanHelp(t *testing.T) {
	const pool = "vms = [{ cores = 4, memory = '4 GB', scale = { min = 1, max = 10 } }, { cores = 8, start = 1000 }]\n"
	for _, policy := range []string{"target-utilization", "queue-length"} {
		set := "policies.autoscaler=" + policy
		wide := runText(t, pool+"workload.trace = 'tasks.csv'", "1 0 0 10 16 -1 -1 -1 60 -1 1 1 1 1 1 1 -1 -1", set)
		within(t, policy+": a job for four VMs", wide.metric(0, "makespan_s"), 10, 0)
		within(t, policy+": bound by memory", runText(t, pool+"workload = { count = 50, runtime = 300, memory = '4 GB' }", "", set).metric(0, "scale_outs"), 9, 0)
		within(t, policy+": too large", runText(t, pool+"workload = { count = 50, runtime = 300, cores = 8 }", "", set).metric(0, "scale_outs"), 0, 0)
		// One task would fill the VM, and must wait for the second hour all the same.
		deferred := runText(t, pool+"workload = { count = 1, runtime = 900, cores = 4, deadline = '9 h' }\nenergy.carbon.values = [9, 1]\nuntil = 3500", "",
			set, "policies.scheduler=carbon-aware", "vms.0.power={idle=0, peak=1}", "vms.0.scale.min=0")
		within(t, policy+": deferred", deferred.metric(0, "utilization"), 0, 0)
	}
}
