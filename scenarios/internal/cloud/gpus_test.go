package cloud_test

import (
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
)

// twoGPUHosts has two hosts of two GPUs, and six tasks of an hour that each ask for half a device.
const twoGPUHosts = `
[[hosts]]
count = 2
gpus = 2
gpu_type = "V100"

[gpus.types.V100]
power = { idle = 30, peak = 300 }

[workload]
count = 6
runtime = "1 h"
gpus = 0.5
`

const hour = 3600.

func TestFractionsShareDevices(t *testing.T) {
	s := scenariotest.New(t, twoGPUHosts)
	s.ExpectDescription("", "2 hosts with 32 cores in all", "4 GPUs", "6 synthetic tasks")
	s.Run("").ExpectMetrics(scenariotest.Metrics{
		"gpu_utilization": 0.75, "energy_kwh": 0.93, "makespan_s": hour, "gpu_allocated_share": 0,
	})
	// Each device takes only one task of 0.6, so two must wait.
	s.Run("workload.gpus=0.6").ExpectMetrics(scenariotest.Metrics{"makespan_s": 2 * hour, "gpu_utilization": 0.45})
	s.Run("until='30 min'").ExpectMetrics(scenariotest.Metrics{"gpu_allocated_share": 0.75, "energy_kwh": 0.465})
}

func TestIdleGPUsDrawNothingWhileTheirHostSleeps(t *testing.T) {
	o := scenariotest.New(t, twoGPUHosts).Run("workload.count=1; hosts.0.power={idle=100, peak=100}; " +
		"hosts.0.sleep={after=0, power=5}")
	o.ExpectMetric("energy_kwh", (100+30+300+5)/1000.)
}

const twoTypes = "hosts=[{gpus=1, gpu_type='T4'}, {gpus=1, gpu_type='V100'}]; gpus.types.V100.speed=4; workload.gpus=1"

func TestATaskKeepsToItsTypes(t *testing.T) {
	s := scenariotest.New(t, twoGPUHosts)
	s.Run(twoTypes+"; workload.gpu_type='t4'").ExpectMetric("makespan_s", 6*hour)
	s.Run(twoTypes+"; workload.gpu_type='V100'").ExpectMetric("makespan_s", 1.5*hour)
	s.Run(twoTypes+"; workload.gpu_type=['T4', 'V100']; workload.count=5").ExpectMetric("makespan_s", hour)
	for _, scheduler := range []string{"mct", "min-min", "max-min"} {
		s.Run(twoTypes+"; policies.scheduler="+scheduler).ExpectMetric("makespan_s", 1.25*hour)
	}
}

func TestGangs(t *testing.T) {
	s := scenariotest.New(t, twoGPUHosts)
	s.Run("workload.gpus=3").ExpectNote("needs more GPUs than any machine has", 6)
	s.Run("workload.gpus=5; workload.gang='pooled'").ExpectNote("needs more GPUs than all machines have together", 6)
	s.Run("workload.gpus=3; workload.gang='pooled'; workload.spread_slowdown=1").ExpectMetric("makespan_s", 6*hour)

	// The first two tasks leave one device on each host, and end after an hour.
	const scattered = "workload.count=3; workload.gpus={cycle=[1, 1, 2]}; policies.placement='worst-fit'; "
	s.Run(scattered+"workload.gang='pooled'").ExpectMetric("makespan_s", hour)
	s.Run(scattered+"workload.gang='pooled'; workload.spread_slowdown=0.5").ExpectMetric("makespan_s", 1.5*hour)
	s.Run(scattered+"workload.gang='consolidated'").ExpectMetric("makespan_s", 2*hour)
}

func TestAPreemptedTaskKeepsItsProgress(t *testing.T) {
	s := scenariotest.New(t, twoGPUHosts)
	const urgent = "hosts.0.count=1; workload.count=2; workload.gpus=2; workload.interarrival='20 min'; " +
		"workload.priority={cycle=[0, 1]}; policies.scheduler='priority'"
	s.Run(urgent).ExpectMetrics(scenariotest.Metrics{"makespan_s": 2 * hour, "preemptions": 1})
	s.Run(urgent).ExpectNoMetrics("lost_work_share", "checkpoint_share")
	s.Run(urgent + "; recovery.resume='30 s'").ExpectMetrics(scenariotest.Metrics{
		"makespan_s": 2*hour + 30, "lost_work_mi": 0, "checkpoint_share": 30 / (2*hour + 30),
	})
}

func TestVMsTakeWholeDevicesOfTheirHosts(t *testing.T) {
	s := scenariotest.New(t, twoGPUHosts)
	o := s.Run("vms=[{count=5, gpus=1, cores=2}]")
	o.ExpectMetrics(scenariotest.Metrics{"vms_rejected": 1, "gpu_utilization": 0.75, "energy_kwh": 0.93})
	s.ExpectRefusal("vms=[{gpus=1, gpu_type='T4'}]", `vms.0.gpu_type: no host has GPUs of the type "T4"`)
	s.ExpectRefusal(twoTypes+"; vms=[{gpus=1}]", "needs a gpu_type, since the hosts have T4 and V100")
	s.ExpectRefusal("hosts=[{cores=8}]; vms=[{gpus=1}]", "are taken from the hosts, which have none")
}

func TestAnAutoscalerCountsGPUs(t *testing.T) {
	const pool = "hosts.0.count=4; vms=[{gpus=1, scale={min=1, max=8}}]; workload.gpus=1"
	got := scenariotest.New(t, twoGPUHosts).Run(pool).Record().Metrics["makespan_s"]
	if got > 1.2*hour {
		t.Errorf("the tasks took %v s, want each to get a VM of its own within minutes", got)
	}
}

func TestTheLoadIsThatOfTheGPUs(t *testing.T) {
	o := scenariotest.New(t, twoGPUHosts).Run("workload.count=500; workload.load=0.8")
	o.ExpectMetric("offered_load", 0.8)
	if got := o.Record().Metrics["gpu_utilization"]; got < 0.75 || got > 0.8 {
		t.Errorf("the GPUs' utilization is %v, want a little under 0.8", got)
	}
}

func TestFaultsAboutGPUs(t *testing.T) {
	s := scenariotest.New(t, twoGPUHosts)
	s.ExpectRefusal("workload.gpus=1.5", "workload.gpus: is 1.5, but a task takes a fraction of one GPU, or whole GPUs")
	s.ExpectRefusal("workload.gpus={choice=[1, 2.5]}", "is 2.5, but")
	s.ExpectRefusal("workload.gpu_type='A100'", `unknown type of GPU "A100"; the scenario has V100`)
	s.ExpectRefusal("workload.spread_slowdown=1", `add gang = "pooled"`)
	s.ExpectRefusal("workload={count=1, runtime=1, gang='pooled'}", "workload.gang: is for tasks with GPUs")
	s.ExpectRefusal("hosts.0.gpus=0", "hosts.0.gpu_type: needs the number of devices")
	s.ExpectRefusal("gpus.power={idle=30}", "gpus.power.peak: is missing or below idle")
	for _, scheduler := range []string{"heft", "ga", "hgt-marl-cs-pso"} {
		s.ExpectRefusal("policies.scheduler="+scheduler, "plans by cores and memory alone")
	}
	s.Run("hosts=[{cores=8}]").ExpectNote("needs a GPU, and no machine has one", 6)
}

func TestALearnerThatIgnoresGPUsIsRefusedEvenIfItNeedsNoTraining(t *testing.T) {
	s := scenariotest.New(t, "hosts = [{ gpus = 1 }]\nworkload = { count = 2, runtime = 1, gpus = 1 }")
	for _, learner := range []string{"'random-weights'", "{use='reinforce', model='m'}"} {
		s.ExpectRefusal("policies.scheduler="+learner, "plans by cores and memory alone")
	}
}

func TestTasksWhoseGPUsAreTurnedOffAreOrdinaryTasks(t *testing.T) {
	s := scenariotest.New(t, "hosts = [{ gpus = 1 }]\nworkload = { count = 2, runtime = 1, gpus = 0 }\n[tenants]")
	o := s.Run("policies.scheduler=heft")
	o.ExpectMetric("makespan_s", 1)
	if record := o.Record(); record.Gantt == nil || record.Tenants.Resource != "core" {
		t.Errorf("the chart is %v and the tenants are %v, want both by cores", record.Gantt, record.Tenants)
	}
}
