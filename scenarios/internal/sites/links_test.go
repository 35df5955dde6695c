package sites_test

import (
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
)

// tree has four devices under two edges, and two clouds. Its one task takes no time but that of the network.
const tree = `
[[sites]]
name = "device"
count = 4
parent = "edge"
round_trip = "2 ms"
[[sites]]
name = "edge"
count = 2
parent = "north"
round_trip = "20 ms"
[[sites]]
name = "north"
[[sites]]
name = "south"

[[hosts]]
site = ["device", "edge", "north", "south"]

[wan]
round_trip = "100 ms"

[workload]
count = 1
length = 0
origin = "device-1"
`

func TestTrafficPassesThroughParents(t *testing.T) {
	s := scenariotest.New(t, tree)
	for site, seconds := range map[string]float64{
		"device-1": 0, "device-0": 0.004, "edge-0": 0.002, "edge-1": 0.042, "device-2": 0.044,
		"north": 0.022, "south": 0.122,
	} {
		s.Run(only(site)).ExpectMetric("response_mean_s", seconds)
	}
}

func TestALinkOverridesOnlyWhatItGives(t *testing.T) {
	s := scenariotest.New(t, tree)
	const megabyte = "workload.input='1 MB'; wan.bandwidth='8 Mb/s'; "
	for links, seconds := range map[string]float64{
		"{between=['south', 'north'], round_trip='50 ms'}":                                           1.072,
		"{between=['south', 'north'], bandwidth='16 Mb/s'}":                                          0.622,
		"{between=['device', 'south'], round_trip='7 ms'}":                                           1.007,
		"{between=['device-0', 'south'], round_trip='7 ms'}":                                         1.122,
		"{between=['device', 'south'], round_trip=1}, {between=['south', 'device-1'], round_trip=2}": 3,
	} {
		s.Run(megabyte+only("south")+"; wan.links=["+links+"]").ExpectMetric("response_mean_s", seconds)
	}
}

func TestASitesBandwidthIsSharedByAllItsTraffic(t *testing.T) {
	const twoUploads = "workload.count=2; workload.origin={cycle=['edge']}; workload.input='1 MB'; "
	s := scenariotest.New(t, tree)
	s.Run(twoUploads+only("south")+"; wan.bandwidth='8 Mb/s'").ExpectMetric("response_mean_s", 1.12)
	s.Run(twoUploads+only("south")+"; sites.south.bandwidth='8 Mb/s'").ExpectMetric("response_mean_s", 2.12)
}

func TestCoordinatesGiveALatency(t *testing.T) {
	s := scenariotest.New(t, tree)
	// From the pole to the equator is a quarter of a great circle, 10,007.543 km.
	const apart = "workload.origin='north'; sites.north.coordinates=[90, 0]; sites.south.coordinates=[0, 77]; "
	s.Run(apart+only("south")).ExpectNear("response_mean_s", 0.1+0.10007543, 1e-8)
	s.Run(apart+only("south")+"; wan.round_trip_per_km='0.02 ms'").ExpectNear("response_mean_s", 0.30015087, 1e-8)
}

func TestALatencyThatIsLeftOutAmongOthersIsPointedOut(t *testing.T) {
	s := scenariotest.New(t, offloading)
	s.ExpectWarning("workload.origin='edge'", "no link gives the round trip between edge and cloud")
	s.ExpectNoWarning("workload.origin='edge'; wan.round_trip=0")
}
