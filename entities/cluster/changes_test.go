package cluster

import (
	"reflect"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// eachKindOfPlatform gives platforms with two machines, and with two hosts if they have any.
func eachKindOfPlatform() []Platform {
	withGPU := hardware(1)
	withGPU.GPUs = &GPUs{Count: 1}
	hosts, vms := hostsOf(withGPU, withGPU), vmsOf(withGPU, withGPU)
	return []Platform{{Hosts: hosts}, {Hosts: hosts, VMs: vms}, {VMs: vms}}
}

// runWith runs one task of 10 s, and makes a change in its first second.
func runWith(t *testing.T, platform Platform, change func(*Cluster)) (Result, error) {
	r := testRun{Platform: platform, tasks: []workloads.Task{newTask(0, 10, 1, 0)}, changes: changes{1: change}}
	return r.try(t)
}

func TestAChangeToAMachineThatDoesNotExistFailsTheRun(t *testing.T) {
	for _, change := range []func(*Cluster, MachineID){
		(*Cluster).Pause, (*Cluster).Resume, (*Cluster).Release,
		func(c *Cluster, id MachineID) { c.SetSpeed(id, 0.5) },
		func(c *Cluster, id MachineID) { c.Migrate(id, 0) },
	} {
		for _, platform := range eachKindOfPlatform() {
			_, err := runWith(t, platform, func(c *Cluster) { change(c, -1) })
			wantError(t, err, "machine -1 does not exist; give a number from 0 to 1")
			_, err = runWith(t, platform, func(c *Cluster) { change(c, 2) })
			wantError(t, err, "machine 2 does not exist; give a number from 0 to 1")
		}
	}
}

func TestAChangeToAHostThatDoesNotExistFailsTheRun(t *testing.T) {
	for _, change := range []func(*Cluster, int){
		(*Cluster).FailHost, (*Cluster).RepairHost,
		func(c *Cluster, host int) { c.SetHostSpeed(host, 0.5) },
	} {
		for _, platform := range eachKindOfPlatform() {
			wants := map[int]string{-1: "host -1 does not exist", 2: "host 2 does not exist; give a number from 0 to 1"}
			if platform.Hosts == nil {
				wants = map[int]string{0: "host 0 cannot be changed, because the cluster has no hosts"}
			}
			for host, want := range wants {
				_, err := runWith(t, platform, func(c *Cluster) { change(c, host) })
				wantError(t, err, want)
			}
		}
	}
}

func TestAMigrationToAHostThatDoesNotExistIsRefused(t *testing.T) {
	for _, platform := range eachKindOfPlatform() {
		result, err := runWith(t, platform, func(c *Cluster) { c.Migrate(0, -1, 2) })
		must(t, err)
		if result.MigrationsRefused != 1 {
			t.Errorf("%d migrations were refused, want 1", result.MigrationsRefused)
		}
	}
}

func TestAMachineThatDoesNotExistIsDescribedAsEmpty(t *testing.T) {
	mix := mixOfVMs(vmsOf(hardware(1)))
	for _, platform := range eachKindOfPlatform() {
		_, err := runWith(t, platform, func(c *Cluster) {
			for _, id := range []MachineID{-1, 2} {
				got := []any{c.Machine(id), c.Usage(id), c.GPUs(id), c.Fragmentation(id, mix)}
				want := []any{MachineState{ID: id, Host: -1}, Usage{Host: -1}, GPUState{}, workloads.Fragmentation{}}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("machine %d is described as %+v", id, got)
				}
			}
			if c.HasRoom(VM{Hardware: hardware(1)}) || c.HasRoomForGuest(hardware(1)) {
				t.Error("there is room for a VM, though every host is full or carries none")
			}
		})
		must(t, err)
	}
}

type closesHost int

func (closesHost) Period() engine.Time      { return second }
func (host closesHost) Consolidate(p *Plan) { p.Close(int(host)) }

func TestClosingAHostThatDoesNotExistFailsTheRun(t *testing.T) {
	r := testRun{
		Platform:  Platform{Hosts: hostsOf(hardware(1)), VMs: vmsOf(hardware(1))},
		tasks:     []workloads.Task{newTask(0, 10, 1, 0)},
		configure: func(c *Config) { c.Consolidator = closesHost(1) },
	}
	_, err := r.try(t)
	wantError(t, err, "the consolidation policy closed host 1, which does not exist")
}

func TestAClusterWithGPUsCanBeDescribedIfNoVMWasEverLeased(t *testing.T) {
	c, err := New(engine.New(1), Config{Platform: eachKindOfPlatform()[0], Leases: true})
	must(t, err)
	c.EndLeases(nil)
	_, err = c.Run(t.Context(), 0)
	must(t, err)
	for id := range MachineID(c.Machines()) {
		if gpus := c.GPUs(id); gpus.Count != 0 {
			t.Errorf("machine %d has %d GPUs, though no VM was leased", id, gpus.Count)
		}
	}
}
