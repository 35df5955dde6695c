package cluster

import (
	"errors"
	"fmt"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// Sharing says what a machine does when its tasks ask for more cores than it has.
type Sharing uint8

const (
	// SpaceShared machines give each task cores of its own, and make the others wait.
	SpaceShared Sharing = iota
	// TimeShared machines run all their tasks at once, and divide the cores in proportion to the requests.
	TimeShared
)

// Power is the watts drawn at evenly spaced utilizations from idle to full, and is linear in between.
// It has at least two values, or is nil for a machine with no curve.
type Power []float64

// At gives the watts at a utilization from 0 to 1.
func (p Power) At(utilization float64) float64 {
	x := min(utilization, 1) * float64(len(p)-1)
	i := min(int(x), len(p)-2)
	return p[i] + (p[i+1]-p[i])*(x-float64(i))
}

// Hardware is what hosts and VMs have in common.
type Hardware struct {
	Cores     workloads.Cores
	MIPS      float64         // of each core
	Memory    workloads.Bytes // 0 is unlimited; such a VM reserves none of its host's
	Sharing   Sharing
	Power     Power
	Bandwidth float64 // of its link in each direction, in bytes a second; 0 is unlimited
}

// A Host is a physical machine.
type Host struct {
	Hardware
	// Overcommit is how many times its MIPS the host lets VMs reserve; 0 means 1.
	Overcommit  float64
	Admission   Admission
	Sleep       *Sleep      // nil is never
	Frequencies []Frequency // slowest first, for the Governor to choose from; nil is the rated speed alone
	Outages     Outages     // nil is none
}

// A VM is a virtual machine. It asks for a host at Start, and is rejected if none has room.
type VM struct {
	Hardware
	Start engine.Time
	Boot  engine.Time // from being placed until it can run tasks
	// Utilization, if set, makes it a service: it follows that, and runs no tasks.
	Utilization workloads.Utilization
	Standby     bool        // it is in a Pool, and waits for the autoscaler
	Billing     engine.Time // each stint is billed in whole such periods; 0 is exactly
}

// A Platform is the hardware of a cluster. Tasks run on the VMs or, if there are none, on the hosts;
// those are the cluster's machines, numbered in order. Without hosts, VMs stand alone.
type Platform struct {
	Hosts   []Host
	VMs     []VM
	Pools   []Pool
	Network Network
}

// MIPS is the most that all the machines can do for tasks at once.
func (p Platform) MIPS() float64 {
	var hosts, vms float64
	for i := range p.Hosts {
		hosts += p.Hosts[i].totalMIPS()
	}
	for i := range p.VMs {
		if p.VMs[i].Utilization == nil {
			vms += p.VMs[i].totalMIPS()
		}
	}
	if hosts == 0 || vms == 0 {
		return hosts + vms
	}
	return min(hosts, vms)
}

func (h *Hardware) totalMIPS() float64 { return h.Cores.Float() * h.MIPS }

// unlimited is the memory of a machine that states none.
const unlimited workloads.Bytes = 1 << 62

func (h *Hardware) size() workloads.Resources {
	if h.Memory == 0 {
		return workloads.Resources{Cores: h.Cores, Memory: unlimited}
	}
	return workloads.Resources{Cores: h.Cores, Memory: h.Memory}
}

func (h *Hardware) check() error {
	if h.Cores <= 0 || !(h.MIPS > 0) || h.Memory < 0 || !(h.Bandwidth >= 0) || len(h.Power) == 1 {
		return errors.New("cores and MIPS must be above 0, memory and bandwidth 0 or more, and a power curve needs two values")
	}
	return nil
}

func (p Platform) check() error {
	if len(p.Hosts)+len(p.VMs) == 0 {
		return errors.New("the platform has no host and no VM")
	}
	for i := range p.Hosts {
		if err := p.Hosts[i].check(); err != nil {
			return fmt.Errorf("host %d: %w", i, err)
		}
		if s := p.Hosts[i].Sleep; s != nil && (min(s.After, s.Down, s.Up) < 0 || !(min(s.Watts, s.DownWatts, s.UpWatts) >= 0)) {
			return fmt.Errorf("host %d: the times and watts of sleep must be 0 or more", i)
		}
		last := 0.0
		for _, f := range p.Hosts[i].Frequencies {
			if !(f.Speed > last && f.Speed <= 1) || len(f.Power) == 1 {
				return fmt.Errorf("host %d: the speeds of its frequencies must rise, from above 0 to at most 1", i)
			}
			last = f.Speed
		}
	}
	for i, pool := range p.Pools {
		if pool.First < 0 || pool.Min < 0 || pool.Max < max(1, pool.Min) || int(pool.First)+pool.Max > len(p.VMs) {
			return fmt.Errorf("pool %d: its VMs must be on the platform, and number at least 1 and its Min", i)
		}
	}
	return nil
}
