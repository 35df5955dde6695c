package federation

import (
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

func TestOnlyMachinesThatExistHaveAHost(t *testing.T) {
	sites := []Site{newSite("a", 1, 1000), newSite("b", 1, 1000), {Name: "without machines"}}
	f, err := New(engine.New(1), Config{Sites: sites, Broker: brokerFunc(toChosenSite), Tasks: workloads.List()()})
	if err != nil {
		t.Fatal(err)
	}
	for id, host := range map[cluster.MachineID]int{-1: -1, 0: 0, 1: 1, 2: -1} {
		if got := f.Usage(id).Host; got != host {
			t.Errorf("machine %d is on host %d, want %d", id, got, host)
		}
		if f.GPUs(id).Count != 0 || f.Fragmentation(id, nil).Total != 0 {
			t.Errorf("machine %d has GPUs", id)
		}
	}
}
