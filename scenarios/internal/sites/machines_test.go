package sites_test

import (
	"maps"
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
)

// busyCentre uses sleep, failures, consolidation and autoscaling.
const busyCentre = `
replications = 1
until = "6 h"

[[hosts]]
name = "node"
count = 6
cores = 8
memory = "64 GiB"
bandwidth = "10 Gb/s"
power = { idle = 100, peak = 300 }
sleep = { after = "2 min", up = "20 s" }
failures = { mtbf = "5 h", mttr = "10 min" }

[[vms]]
name = "worker"
cores = 2
memory = "4 GiB"
boot = "30 s"
price = 0.1
scale = { min = 2, max = 16 }

[energy]
carbon = { values = [400, 100] }
pue = 1.2

[workload]
count = 2000
interarrival = { exponential = "10 s" }
runtime = { exponential = "2 min" }

[policies]
placement = "worst-fit"
consolidation = "threshold"
`

func TestOneSiteEqualsADataCentre(t *testing.T) {
	s := scenariotest.New(t, busyCentre)
	alone := maps.Clone(s.Run("").Record().Metrics)
	for _, used := range []string{"migrations", "host_failures", "host_wakes", "scale_outs"} {
		if alone[used] == 0 {
			t.Errorf("the data centre has no %s, so the test shows nothing of them", used)
		}
	}
	delete(alone, "makespan_bound_s") // It knows nothing of the network.
	s.Run("sites=[{name='only'}]").ExpectMetrics(alone)

	// A second site, to which no task goes, changes nothing in the first.
	beside := s.Run("sites=[{name='first'}, {name='second'}]; hosts.0.site='first'; vms.0.site='first'; " +
		"output.group_by='site'")
	delete(alone, "fairness_jain")
	beside.ExpectGroup("first", alone)
}

func TestEachMemberOfAGroupHasItsOwnFailures(t *testing.T) {
	o := scenariotest.New(t, busyCentre).Run("sites=[{name='region', count=3}]; output.group_by='site'")
	groups := o.Record().Groups
	sum := 0.0
	for _, name := range []string{"region-0", "region-1", "region-2"} {
		if groups[name]["tasks_completed"] < 500 || groups[name]["scale_outs"] == 0 {
			t.Errorf("%s has %v, want a third of the tasks and some scaling", name, groups[name])
		}
		sum += groups[name]["host_failures"]
	}
	if groups["region-0"]["availability"] == groups["region-1"]["availability"] {
		t.Error("two sites have had the same outages")
	}
	o.ExpectMetric("host_failures", sum)
}

// mixed has a site of bare hosts, and one of VMs.
const mixed = `
[[sites]]
name = "edge"
count = 2
[[sites]]
name = "cloud"

[[hosts]]
name = "box"
site = "edge"
[[hosts]]
name = "node"
site = "cloud"
cores = 8
[[vms]]
name = "vm"
site = "cloud"
count = 2
price = 3600

[workload]
count = 3
runtime = "10 s"
origin = { cycle = ["edge", "cloud"] }
`

func TestHostsAndVMsOfDifferentSitesAreListedTogether(t *testing.T) {
	s := scenariotest.New(t, mixed)
	s.ExpectDescription("", "3 sites", "3 hosts with 10 cores in all", "2 VMs with 2 cores in all", "3 synthetic tasks")
	o := s.Run("output.machines='csv'")
	o.ExpectMetrics(metrics{"makespan_s": 10, "cost": 20, "utilization": 0.3, "vm_utilization": 0.5})
	o.ExpectFile("machines.csv", "machine,group,host,cores,mips,lifetime_s,work_mi,busy_share,energy_j,site",
		"0,edge-0/box,0,1,1000,10,10000,1,,edge-0", "1,edge-1/box,1,1,1000,10,10000,1,,edge-1",
		"2,vm,2,1,1000,10,10000,1,,cloud", "3,vm,2,1,1000,10,0,0,,cloud")
}

func TestAChangeActsOnTheSitesThatHaveItsGroup(t *testing.T) {
	s := scenariotest.New(t, mixed)
	const slower = "output.group_by='site'; changes=[{at=0, hosts='box', speed=0.5}]"
	s.Run(slower).ExpectGroup("edge-0", metrics{"response_mean_s": 20})
	one := s.Run(slower + "; changes.0.site='edge-1'")
	one.ExpectGroup("edge-0", metrics{"response_mean_s": 10})
	one.ExpectGroup("edge-1", metrics{"response_mean_s": 20})
	s.ExpectRefusal(slower+"; changes.0.site='cloud'", `changes.0.site: has no group "box"`)
	s.ExpectRefusal("changes=[{at=0, vms='vm', action='migrate', to='box'}]", "VMs migrate only within a site")
}

func TestManySitesAreListedByGroup(t *testing.T) {
	rows := scenariotest.New(t, mixed).Run("sites.edge.count=40; workload.count=41").Record().Sites.Rows
	if len(rows) != 2 || rows[0].Name != "edge" || rows[0].Sites != 40 || rows[0].Metrics["tasks_completed"] != 40 {
		t.Errorf("the rows are %+v, want one for the 40 edges with their 40 tasks, and one for the cloud", rows)
	}
}

func TestAGanttChartShowsEveryKindOfSite(t *testing.T) {
	chart := scenariotest.New(t, mixed).Run("sites.edge.count=40; workload.origin='cloud'").Record().Gantt
	if len(chart.Names) != 32 || chart.Names[29] != "edge-29, machine 29" || chart.Names[30] != "cloud, machine 40" {
		t.Errorf("the rows are %q, want 30 edges and the two machines of the cloud", chart.Names)
	}
	if len(chart.Bars) != 3 || chart.Bars[0].Row != 30 || !chart.SkipsRows {
		t.Errorf("the chart is %+v, want three bars from row 30 on, and a note that it skips machines", chart)
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	s := scenariotest.New(t, mixed)
	s.ExpectRefusal("hosts.box.site='egde'", `hosts.box.site: unknown site "egde"; did you mean "edge"?`)
	s.ExpectRefusal("workload.origin='edge-2'", `workload.origin: unknown site "edge-2"`)
	s.ExpectRefusal("wan.links=[{between=['edge', 'sky'], round_trip=1}]",
		`wan.links.0.between: unknown site "sky"`)
	s.ExpectRefusal("wan.links=[{between=['edge', 'cloud']}]", "says nothing of the way between edge and cloud")
	s.ExpectRefusal("wan.links=[{between='edge', round_trip=1}]", "needs its two ends")
	s.ExpectRefusal("wan.links=[{between=['cloud', 'cloud'], round_trip=1}]", "names cloud twice")
	s.ExpectRefusal("hosts.node={cores=8}", `hosts.1: needs its site, like site = "edge"`)
	s.ExpectRefusal("sites.cloud.name='Edge'", `two are called "Edge"`)
	s.ExpectRefusal("sites.cloud.name='edge-1'", `two are called "edge-1", of which one is a member of "edge"`)
	s.ExpectRefusal("sites.edge.count=20000", "more than the limit of 20000")
	s.ExpectRefusal("sites.edge.count=3000; hosts.box.count=1000", "3000001 in all the sites are more than the limit")
	s.ExpectRefusal("sites.edge.parent='edge'", "sites.edge.parent: leads in a circle")
	s.ExpectRefusal("sites.edge.round_trip=1", "is the latency to the site's parent")
	s.ExpectRefusal("sites.cloud.stay='1 min'", "leaves users nowhere to go")
	s.ExpectRefusal("sites.edge.stay=0", "must be at least 1 s on average")
	s.ExpectRefusal("sites.cloud.coordinates=[145, -37]", "begin with the latitude")
	s.ExpectRefusal("sites.cloud.coordinates=[-37, 145]",
		"between edge-0 and edge-1, and they do not both have coordinates")
	s.ExpectRefusal("sites.cloud.energy.carbon=300", "sites.cloud.energy.carbon: needs a power curve")
	s.ExpectRefusal("sites.cloud.policies.scheduler='fsfs'", `sites.cloud.policies.scheduler: unknown policy "fsfs"`)
	s.ExpectRefusal("sites.cloud.policies.broker='home'", "is one for all the sites")
	s.ExpectRefusal("sites.cloud.policies.scheduler=['fcfs', 'sjf']", "must be one policy")
	s.ExpectRefusal("policies.scheduler='recorded'", "cannot go with [[sites]]")
	s.ExpectRefusal("policies.broker={use='closest', sites='sky'}", `unknown site "sky"`)
	s.ExpectRefusal("workload.standing_load=true", "cannot go with [[sites]]")
}

func TestKeysForSitesNeedSites(t *testing.T) {
	s := scenariotest.New(t, busyCentre)
	s.ExpectRefusal("hosts.0.site='a'", "hosts.node.site: needs sites")
	s.ExpectRefusal("wan.round_trip=1", "wan: needs sites")
	s.ExpectRefusal("workload.input='1 MB'", "workload.input: needs sites")
	s.ExpectRefusal("output.group_by='site'", "output.group_by: needs sites")
	s.ExpectRefusal("policies.broker='home'", "has nothing to decide")
}
