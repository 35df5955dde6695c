package sites_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
	"github.com/virga/virga/workloads/trace"
)

const threeCities = `
replications = 1
[[sites]]
name = "madrid"
[[sites]]
name = "oslo"
[[sites]]
name = "rome"

[[hosts]]
site = ["madrid", "oslo", "rome"]
cores = 10

[wan]
trace = "pairs.csv"

[workload]
count = 1
length = 0
`

func withPairs(t *testing.T, rows ...string) *scenariotest.Scenario {
	return scenariotest.New(t, threeCities).WithFile("pairs.csv", append([]string{"from,to,rtt,bandwidth"}, rows...)...)
}

func expectAccount(t *testing.T, o scenariotest.Outcome, want string) {
	t.Helper()
	if got := fmt.Sprint(o.Plan.Traces); !strings.Contains(got, want) {
		t.Errorf("the accounts are %s, want %s", got, want)
	}
}

func TestEachDirectionTakesHalfOfItsOwnRoundTrip(t *testing.T) {
	s := withPairs(t, "Madrid,oslo,40,8 Mb/s", "oslo,madrid,60,80 Mb/s", "rome,madrid,30,", "paris,oslo,1,")
	s.ExpectNoWarning("")
	o := s.Run(only("oslo") + "; output.tasks='csv'")
	o.ExpectMetric("response_mean_s", 0.05)
	expectAccount(t, o, "pairs.csv, Virga read 4 round trips between 4 places. The sites are at 3 of these places.")
	// The way there takes 0.02 s, so the task has had one of the 30 cores for 0.5 s when the run ends.
	s.Run(only("oslo")+"; workload.length=1000; until=0.52").ExpectMetric("utilization", 0.5/0.52/30)

	const data = "workload.input='1 MB'; workload.output='2 MB'; wan.bandwidth='16 Mb/s'; "
	s.Run(data+only("oslo")).ExpectMetric("response_mean_s", 0.05+1+0.2)
	s.Run(data+only("rome")).ExpectMetric("response_mean_s", 0.03+0.5+1)
	const link = "wan.links=[{between=['oslo', 'madrid'], round_trip='1 s'}]; "
	s.Run(data+link+only("oslo")).ExpectMetric("response_mean_s", 1+1+0.2)
	s.ExpectWarning("wan.round_trip=1", "wan.trace takes the place of wan.round_trip")
}

func TestATableMustHaveEveryPairThatDataCouldTravelBetween(t *testing.T) {
	s := withPairs(t, "madrid,oslo,40,", "madrid,rome,30,")
	const missing = "pairs.csv has no round trip between oslo and rome; add that pair to the file"
	s.ExpectRefusal("workload.origin='oslo'", missing)
	s.ExpectRefusal("workload.origin='oslo'; wan.round_trip=1", missing)
	s.ExpectRefusal("sites.oslo.when_full='spill'", missing)
	s.ExpectRefusal("workload={workflows={count=1, tasks=3}, length=1}", missing)
	s.Load("workload.origin='oslo'; wan.links=[{between=['oslo', 'rome'], round_trip=1}]")

	s = withPairs(t, "madrid,oslo,40,", "madrid,roma,30,")
	s.ExpectRefusal("", "pairs.csv has no round trip between madrid and rome; give the site's name in that file as "+
		`sites.rome.wan_name, or add a [[wan.links]] table (unknown place "rome"; did you mean "roma"?)`)
	s.ExpectRefusal("sites.rome.wan_name='rom'", `pairs.csv: unknown place "rom"; did you mean "roma"?`)
	s.Run("sites.rome.wan_name='roma'; "+only("rome")).ExpectMetric("response_mean_s", 0.03)
	s.Run("sites.rome.parent='oslo'; sites.rome.round_trip=1; "+only("rome")).ExpectMetric("response_mean_s", 1.04)
	s.ExpectWarning("wan={}; sites.rome.wan_name='roma'", "sites.rome.wan_name has no effect")

	s = withPairs(t, "madrid,oslo,40,", "madrid,rome,30,", "madrid,oslo,41,")
	s.ExpectRefusal("", `pairs.csv:4: the pair from "madrid" to "oslo" is also on line 2`)
}

func TestSitesAtOnePlaceOfATableTakeTheRoundTripOfTheWAN(t *testing.T) {
	s := withPairs(t, "madrid,oslo,40,", "madrid,rome,30,", "madrid,madrid,5,")
	s.ExpectRefusal("sites.madrid.count=2", "between madrid-0 (madrid) and madrid-1 (madrid), which are one place")
	const group = "sites.madrid.count=2; workload.origin='madrid-0'; wan.round_trip='2 ms'; "
	s.Run(group+only("madrid-1")).ExpectMetric("response_mean_s", 0.002)
	s.Run(group+only("oslo")).ExpectMetric("response_mean_s", 0.04)
}

// equator has stations a degree apart, which is 111.195 km.
const equator = `
replications = 1
[[sites]]
name = "station"
trace = "stations.csv"

[[hosts]]
cores = 10

[workload]
count = 8
interarrival = 1
length = 0
origin = { trace = "users.csv" }

[output]
group_by = "origin"
`

func onEquator(t *testing.T) *scenariotest.Scenario {
	return scenariotest.New(t, equator).
		WithFile("stations.csv", "name,lat,long", "west,0,-1", "middle,0,0", ",0,1").
		WithFile("users.csv", "lat,long", "0,-0.9", "0.1,0", "0,-0.5", "-0.1,1")
}

func expectTasksFrom(t *testing.T, o scenariotest.Outcome, want metrics) {
	t.Helper()
	for site, tasks := range want {
		o.ExpectGroup(site, metrics{"tasks_completed": tasks})
	}
}

func TestSitesFromAFile(t *testing.T) {
	s := onEquator(t)
	o := s.Run("workload.origin='west'; " + only("station-2"))
	o.ExpectNear("response_mean_s", 2*111.195e-5, 1e-8)
	expectAccount(t, o, "From stations.csv, Virga read 3 places. They are the sites of the group “station”.")
	expectAccount(t, s.Run("sites.station.count=2"), "The first 2 are the sites")
	s.ExpectRefusal("sites.station.count=4", "stations.csv has only 3 places")
	s.ExpectRefusal("sites.station.coordinates=[1, 2]", "has both a trace and coordinates")
	s.WithFile("stations.csv", "id,lat,long", "7,0,0", "7,0,1").ExpectRefusal("", `csv:3: "7" is also on line 2`)
	s.WithFile("stations.csv", "id,lat,long", "Station,0,0").ExpectRefusal("", "is also the name of the group")
	s.WithFile("stations.csv", "lat,long", "100,0").ExpectRefusal("", "sites.station.trace: ")
}

func TestEachPointOfAFileBelongsToItsNearestSite(t *testing.T) {
	s := onEquator(t)
	s.ExpectRandom("", false)
	o := s.Run("")
	// The third point is as near to the middle as to the west, which is the earlier site.
	expectTasksFrom(t, o, metrics{"west": 4, "middle": 2, "station-2": 2})
	expectAccount(t, o, "which is 22.2 km away on average, and 55.6 km at most. "+
		"That makes origins of 3 sites, of which the busiest has 2 places.")
	expectTasksFrom(t, s.Run("workload.users=2"), metrics{"west": 4, "middle": 4})
	const source = "{users=2, count=2, interarrival=1, length=0, origin={trace='$FOLDER/users.csv'}}"
	o = s.Run("workload={sources={a=" + source + ", b=" + source + "}}")
	expectTasksFrom(t, o, metrics{"west": 2, "middle": 1, "station-2": 1})

	s.ExpectRefusal("sites=[{name='a'}]", "workload.origin.trace: no site has coordinates")
	s.ExpectRefusal("workload.origin.cycle='west'", "must be a site, or one of")
}

func TestEachFileIsPartOfARunsIdentityAndProvenance(t *testing.T) {
	s := onEquator(t).WithFile("pairs.csv", "west,middle,1", "west,station,2", "middle,station,3")
	const table = "wan.trace='$FOLDER/pairs.csv'"
	var runs []string
	for _, name := range []string{"stations.csv", "users.csv", "pairs.csv", "users.csv"} {
		content, err := os.ReadFile(s.Path(name))
		if err != nil {
			t.Fatal(err)
		}
		o := s.WithFile(name, string(content), "").Run(table)
		if run := o.Results[0].Runs[0]; slices.Contains(runs, run) {
			t.Errorf("the run is still %s after a change to %s", run, name)
		}
		runs = append(runs, o.Results[0].Runs[0])
		if !strings.Contains(fmt.Sprint(o.Plan.Inputs), name) {
			t.Errorf("the inputs %v lack %s", o.Plan.Inputs, name)
		}
	}
}

const fromTasks = "wan={bandwidth='8 Mb/s'}; workload={trace='$FOLDER/tasks.csv'}; output.group_by='origin'; "

func withTasks(t *testing.T, rows ...string) *scenariotest.Scenario {
	header := []string{"arrival,runtime,origin,input,output (MB)"}
	return scenariotest.New(t, threeCities).WithFile("tasks.csv", append(header, rows...)...)
}

func TestTheColumnsOfATaskCSV(t *testing.T) {
	s := withTasks(t, "20,1,Oslo,1 MB,2", "0,1,,4 MB,", "10,1,rome,8 MB,8")
	converted, err := os.Create(s.Path("tasks.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	defer converted.Close()
	_, err = trace.Convert(t.Context(), []string{s.Path("tasks.csv")}, converted, trace.ConvertOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"tasks.csv", "tasks.parquet"} {
		tasks := fromTasks + "workload.trace='$FOLDER/" + file + "'; " + only("rome")
		s.ExpectNoWarning(tasks)
		s.ExpectRandom(tasks, false)
		o := s.Run(tasks)
		for origin, seconds := range map[string]float64{"oslo": 4, "madrid": 5, "rome": 1} {
			o.ExpectGroup(origin, metrics{"response_mean_s": seconds})
		}
		s.Run(tasks+"; workload.window.from=15").ExpectMetric("response_mean_s", 4)

		o = s.Run(tasks + "; workload.origin='oslo'; workload.input=0")
		o.ExpectGroup("oslo", metrics{"tasks_completed": 3, "response_mean_s": 13. / 3})
		expectAccount(t, o, "The scenario overrides the file's origin and input.")
	}
}

func TestAColumnOfOriginsMayNameAGroup(t *testing.T) {
	s := withTasks(t, slices.Repeat([]string{"0,0,oslo,,"}, 400)...)
	const group = fromTasks + "sites.oslo.count=2"
	s.ExpectRandom(group, true)
	s.ExpectRandom(fromTasks+"sites.madrid.count=2", false)
	if tasks := s.Run(group).Record().Groups["oslo-1"]["tasks_completed"]; tasks < 160 || tasks > 240 {
		t.Errorf("%v of 400 tasks come from one of two sites", tasks)
	}
}

func TestEachRepeatOfAWorkflowHasTheColumnsOfItsFile(t *testing.T) {
	s := scenariotest.New(t, threeCities).
		WithFile("tasks.csv", "id,runtime,parents,origin,input,output", "a,1,,oslo,1 MB,", "b,1,a,oslo,,2 MB")
	o := s.Run(fromTasks + "workload.workflows={count=3, interarrival=100}; " + only("rome"))
	o.ExpectMetric("workflow_response_mean_s", 5)
	o.ExpectGroup("oslo", metrics{"tasks_completed": 6})
}

func TestAFaultInAColumnCountsOnlyWhereTheColumnIsUsed(t *testing.T) {
	s := withTasks(t, "0,1,oslo,1 MB,1", "1,1,osloo,photo.jpg,1")
	s.ExpectRefusal(fromTasks+"workload.origin='oslo'", `workload.trace: tasks.csv:3: input "photo.jpg" is not a`)
	s.ExpectRefusal(fromTasks+"workload.input=0", `tasks.csv:3: origin: unknown site "osloo"; did you mean "oslo"?`)
	s.Run(fromTasks+"workload.input=0; workload.origin='oslo'").ExpectMetric("tasks_completed", 2)

	withoutSites := scenariotest.New(t, "hosts = [{}]\nworkload.trace = '"+s.Path("tasks.csv")+"'")
	withoutSites.Run("").ExpectMetric("response_mean_s", 1)
	withoutSites.ExpectWarning("", `column "origin" is not used, since the scenario has no [[sites]]`)
}

func TestSeriesOfDifferentSitesMustBeginTogether(t *testing.T) {
	s := scenariotest.New(t, threeCities)
	for name, times := range map[string][2]string{
		"utc":     {"2022-01-01 00:00", "2022-01-01 12:00"},
		"zoned":   {"2022-01-01T01:00+01:00", "2022-01-01T01:15+01:00"},
		"later":   {"2022-01-01 06:00", "2022-01-01 07:00"},
		"next":    {"2023-01-01 00:00", "2023-01-01 01:00"},
		"seconds": {"3600", "7200"},
		"day":     {"00:00", "12:00"},
		"one":     {"01:00", "12:00"},
	} {
		s.WithFile(name+".csv", "time,value", times[0]+",1", times[1]+",2")
	}
	series := func(site, quantity, file string) string {
		name, from, _ := strings.Cut(file, "+")
		return fmt.Sprintf("; sites.%s.energy.%s={trace='$FOLDER/%s.csv', from='0%s h'}", site, quantity, name, from)
	}
	const metered = "wan={}; hosts.0.power={idle=1, peak=2}"
	for _, c := range []struct{ madrid, oslo, want string }{
		{"utc", "zoned", ""}, {"utc+6", "later", ""}, {"utc", "seconds", ""}, {"day", "utc", ""},
		{"one", "zoned", ""}, {"day", "zoned", ""}, {"day+6", "day", ""}, {"utc+8760", "next", ""},
		{"later", "utc", "sites.oslo.energy.carbon: utc.csv begins at 2022-01-01 00:00:00 UTC, " +
			"but in sites.madrid.energy.carbon, later.csv begins at 2022-01-01 06:00:00 UTC; " +
			`to line them up, give the first from = "6 h"`},
		{"utc+2", "later", `give the first from = "6 h"`},
		{"utc", "next", `the first is over by then, so give files of the same period, or give it from = "365 d"`},
		{"one", "utc", `one.csv begins at 01:00:00 of any day, but in sites.oslo.energy.carbon, utc.csv begins`},
		{"day", "one", `give the first from = "23 h"`},
	} {
		changes := metered + series("madrid", "carbon", c.madrid) + series("oslo", "carbon", c.oslo)
		if c.want == "" {
			s.Load(changes)
		} else {
			s.ExpectRefusal(changes, c.want)
		}
	}
	s.Load(metered + series("madrid", "price", "utc") + series("oslo", "carbon", "next"))
	s.ExpectRefusal(metered+series("oslo", "price", "later")+"; energy.price={trace='$FOLDER/utc.csv'}",
		": energy.price: utc.csv begins")
}
