package platform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/values"
	"github.com/virga/virga/workloads"
)

// coresPerGPU is what a machine with GPUs has for each, unless its group gives the cores.
const coresPerGPU = 8

// GPUs is the table [gpus], which says how fast each type of GPU is, and what it draws.
type GPUs struct {
	// Power is that of each type which has none of its own.
	Power *GPUPower          `key:"power"`
	Types map[string]GPUType `key:"types"`
}

// A GPUType describes one device of a type.
type GPUType struct {
	Speed float64   `key:"speed" min:"0.001" max:"1000"`
	Power *GPUPower `key:"power"`
}

// GPUPower is what one device draws while it is idle, and while a task runs on any of it.
type GPUPower struct {
	Idle values.Fixed[values.Watts] `key:"idle"`
	Peak values.Fixed[values.Watts] `key:"peak"`
}

// Check requires the peak to be the total.
func (p *GPUPower) Check() error {
	if p.Peak < p.Idle {
		return document.Errorf("peak", "is missing or below idle; give the total power of a device in use")
	}
	return nil
}

// Given reports whether the scenario has the table.
func (g *GPUs) Given() bool { return g.Power != nil || g.Types != nil }

// typeOf gives all that the table says of a type. Its Power is nil if the type draws nothing.
func (g *GPUs) typeOf(name string) (described GPUType) {
	for _, known := range document.Keys(g.Types) {
		if strings.EqualFold(known, name) {
			described = g.Types[known]
		}
	}
	described.Power = cmp.Or(described.Power, g.Power)
	return described
}

func (g Group) hasGPUs() bool { return g.GPUs > 0 || g.listedGPUTypes != nil }

// gpuTypes lists the types that a group names itself, or that its list of nodes does. An unnamed type is empty.
func (g Group) gpuTypes() []string {
	if g.listedGPUTypes == nil && g.GPUs > 0 {
		return []string{g.GPUType}
	}
	return g.listedGPUTypes
}

// HasGPUs reports whether some machine has GPUs.
func (k *Keys) HasGPUs() bool { return k.allGroups().any(Group.hasGPUs) }

// gpusDrawPower reports whether the GPUs of some machine draw power.
func (k *Keys) gpusDrawPower() bool {
	types := k.gpuTypesOf(k.allGroups())
	if k.hasUnreadHosts() {
		types = append(document.Keys(k.GPUs.Types), "")
	}
	return slices.ContainsFunc(types, func(name string) bool { return k.GPUs.typeOf(name).Power != nil })
}

// spellingOf gives a type of GPU as the hosts spell it. VMs that name none have that of the first hosts.
func (k *Keys) spellingOf(gpuType string) string {
	isVMsDefault := gpuType == "" && !slices.ContainsFunc(k.Hosts, Hosts.hasUnnamedGPUs)
	for i := range k.Hosts {
		for _, name := range k.Hosts[i].gpuTypes() {
			if isVMsDefault || strings.EqualFold(name, gpuType) {
				return name
			}
		}
	}
	return gpuType
}

func (h Hosts) hasUnnamedGPUs() bool { return slices.Contains(h.gpuTypes(), "") }

// gpuTypesOf lists the different types of GPU in some groups, in order. An unnamed type is empty.
func (k *Keys) gpuTypesOf(groups Groups) (types []string) {
	for _, g := range groups {
		for _, written := range g.gpuTypes() {
			if name := k.spellingOf(written); !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	return types
}

// GPUTypes lists the names of all the types that the machines have, or that [gpus] describes.
func (p *Platform) GPUTypes() []string {
	names := append(p.gpuTypesOf(p.allGroups()), document.Keys(p.GPUs.Types)...)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// validateGPUs requires the hosts to have the GPUs that their VMs ask for.
func (k *Keys) validateGPUs() error {
	if k.hasUnreadHosts() {
		return nil // Prepare checks them, once it knows what GPUs the hosts have.
	}
	for _, kind := range []struct {
		name   string
		groups Groups
	}{{"hosts", k.HostGroups()}, {"vms", k.VMGroups()}} {
		for i, name := range kind.groups.Names() {
			if g := kind.groups[i]; g.GPUType != "" && !g.hasGPUs() {
				return document.Errorf(kind.name+"."+name+".gpu_type", "needs the number of devices, like gpus = 8")
			}
		}
	}
	onHosts := k.gpuTypesOf(k.HostGroups())
	for i, name := range k.VMGroups().Names() {
		vms, key := &k.VMs[i].Group, "vms."+name
		switch {
		case len(k.Hosts) == 0 || !vms.hasGPUs():
		case onHosts == nil:
			return document.Errorf(key+".gpus", "are taken from the hosts, which have none; give the hosts gpus too")
		case vms.GPUType == "" && len(onHosts) > 1 && !slices.Contains(onHosts, ""):
			return document.Errorf(key, "needs a gpu_type, since the hosts have %s", strings.Join(onHosts, " and "))
		case !slices.Contains(onHosts, k.spellingOf(vms.GPUType)):
			return document.Errorf(key+".gpu_type", "no host has GPUs of the type %q", vms.GPUType)
		}
	}
	return nil
}

// A gpuFitting is what some devices add to the hardware of each machine that has them.
type gpuFitting struct {
	// gpus is nil for a machine without any.
	gpus *cluster.GPUs
	// drawsPower says that the machine's own curve must count the devices' idle power.
	drawsPower bool
	idleWatts  float64
}

// fitGPUs describes so many devices of a type. hasCurve says whether power is metered at this kind of machine.
func (k *Keys) fitGPUs(count int, gpuType string, hasCurve bool) (f gpuFitting) {
	if count == 0 {
		return f
	}
	described := k.GPUs.typeOf(gpuType)
	f.gpus = &cluster.GPUs{Count: count, Type: gpuType, Speed: described.Speed}
	if power := described.Power; power != nil {
		f.gpus.BusyWatts = float64(power.Peak - power.Idle)
		f.drawsPower = hasCurve
		f.idleWatts = float64(count) * float64(power.Idle)
	}
	return f
}

func (k *Keys) gpusOf(g *Group, hasCurve bool) gpuFitting {
	return k.fitGPUs(g.GPUs, k.spellingOf(g.GPUType), hasCurve)
}

// metersVMs reports whether power is metered at the VMs, and not at the hosts.
func (k *Keys) metersVMs() bool { return len(k.Hosts) == 0 || k.VMGroups().any(Group.hasPower) }

func (f gpuFitting) applyTo(hardware *cluster.Hardware) {
	hardware.GPUs = f.gpus
	hardware.Power = f.withIdleWatts(hardware.Power)
}

// withIdleWatts adds the idle power of the devices to a curve, which may be nil.
func (f gpuFitting) withIdleWatts(curve cluster.Power) cluster.Power {
	if !f.drawsPower {
		return curve
	}
	if curve == nil {
		return cluster.Power{f.idleWatts, f.idleWatts}
	}
	curve = slices.Clone(curve)
	for i := range curve {
		curve[i] += f.idleWatts
	}
	return curve
}

// GPUs gives the number of devices on the hosts or, where there are none, on the VMs.
func (s *Site) GPUs() (devices int) {
	switch {
	case s.Parts != nil:
		for _, part := range s.Parts {
			devices += part.GPUs()
		}
	case len(s.Hosts) > 0:
		for i := range s.Hosts {
			devices += countOf(s.Hosts[i].GPUs)
		}
	default:
		for i := range s.VMs {
			devices += countOf(s.VMs[i].GPUs)
		}
	}
	return devices
}

func countOf(gpus *cluster.GPUs) int {
	if gpus == nil {
		return 0
	}
	return gpus.Count
}

// GPUWork is the product of a task's GPUs and its length.
func GPUWork(task *workloads.Task, need workloads.GPUNeed) float64 {
	return need.GPUs.Float() * task.Length
}

// GPURate is the GPUWork that the machines can do in a second.
func (s *Site) GPURate() (rate float64) {
	for i := range s.Machines() {
		if machine := s.Machine(i); machine.GPUs != nil {
			rate += float64(machine.GPUs.Count) * cmp.Or(machine.GPUs.Speed, 1) * machine.MIPS
		}
	}
	return rate
}

// Load gives the load that a demand offers the cores or, if that is more, that its GPUWork offers the GPUs.
// If all the tasks arrive at once, there is no load and ok is false.
func (s *Site) Load(demand workloads.Demand, gpuWork float64) (load float64, ok bool) {
	load, ok = demand.Load(s.MIPS())
	if gpuWork > 0 && s.GPURate() > 0 {
		demand.Work = gpuWork
		ofGPUs, _ := demand.Load(s.GPURate())
		load = max(load, ofGPUs)
	}
	return load, ok
}
