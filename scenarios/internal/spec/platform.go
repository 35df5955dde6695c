package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
)

// MaxMachines is the most hosts, and the most VMs, in a scenario.
const MaxMachines = 2_000_000

// A Group is what [[hosts]] and [[vms]] have in common. Absent values are nil.
type Group struct {
	Name    string               `key:"name"`
	Count   Count                `key:"count"`
	Cores   Varying[cores]       `key:"cores"`
	MIPS    Varying[mips]        `key:"mips"`
	Memory  Varying[machineSize] `key:"memory"`
	Sharing string               `key:"sharing" oneof:"space time"`
	Power   *Power               `key:"power"`

	Bandwidth Varying[bandwidth] `key:"bandwidth"`
	Price     Varying[money]     `key:"price"`
	Billing   string             `key:"billing" oneof:"lifetime use"`
}

// CountVaries reports whether replications may have different numbers of machines.
func (g Group) CountVaries() bool { return g.Count.Given() && g.Count.Constant == nil }

// Hosts is one [[hosts]] table.
type Hosts struct {
	Group
	Overcommit float64  `key:"overcommit" min:"1" max:"1000000"`
	Trace      []string `key:"trace"`
	Sleep      *Sleep   `key:"sleep"`

	Admission   string      `key:"admission" oneof:"rating demand"`
	Frequencies []Frequency `key:"frequencies"`
	Failures    *Failures   `key:"failures"`
}

// Sleep is when an idle host switches off, and what that takes. The power of shutting down and of waking is the idle power unless given.
type Sleep struct {
	After     *engine.Time  `key:"after"`
	Down      engine.Time   `key:"down"`
	Up        engine.Time   `key:"up"`
	Power     Fixed[watts]  `key:"power"`
	DownPower *Fixed[watts] `key:"down_power"`
	UpPower   *Fixed[watts] `key:"up_power"`
	Enabled   bool          `key:"enabled"`
}

// Defaults has the rule apply.
func (s *Sleep) Defaults() { s.Enabled = true }

// Check wants the timeout.
func (s *Sleep) Check() error {
	if s.After == nil && s.Enabled {
		return errors.New(`needs the idle time after which a host sleeps, like after = "10 s"`)
	}
	return nil
}

// Sleeps reports whether some host may.
func (s *Scenario) Sleeps() bool {
	return slices.ContainsFunc(s.Hosts, func(h Hosts) bool { return h.Sleep != nil && h.Sleep.Enabled })
}

// VMs is one [[vms]] table.
type VMs struct {
	Group
	Start    Varying[seconds] `key:"start"`
	Boot     Varying[seconds] `key:"boot"`
	Lifetime Varying[seconds] `key:"lifetime"`

	Interarrival  Varying[seconds] `key:"interarrival"`
	Utilization   *Utilization     `key:"utilization"`
	Scale         *Scale           `key:"scale"`
	BillingPeriod engine.Time      `key:"billing_period" above:"0"`
}

// Check refuses what cannot go together.
func (h *Hosts) Check() error {
	if s := h.Sleep; s != nil && h.Power == nil && (s.Power > 0 || s.DownPower != nil || s.UpPower != nil) {
		return document.Errorf("sleep", "gives watts, but the hosts have no power curve; add one")
	} else if s != nil && h.Power != nil && h.Power.Idle.Constant != nil && float64(s.Power) > *h.Power.Idle.Constant {
		return document.Errorf("sleep.power", "is above the idle power; give what a host draws while it is asleep")
	}
	slices.SortFunc(h.Frequencies, func(a, b Frequency) int { return cmp.Compare(a.Speed, b.Speed) })
	for i, f := range h.Frequencies {
		if i > 0 && f.Speed == h.Frequencies[i-1].Speed {
			return document.Errorf("frequencies", "have the speed %v twice; remove one", f.Speed)
		} else if f.Power != nil && h.Power == nil {
			return document.Errorf("frequencies", "give watts, but the hosts have no power curve; add one")
		}
	}
	if h.Trace != nil && (h.Cores.Given() && h.Cores.Constant == nil || h.Memory.Given() && h.Memory.Constant == nil) {
		return errors.New("with a trace, cores and memory are those of its largest machine, and cannot vary; give plain values")
	}
	return nil
}

// A Change is something that happens to a group's first machines at a set time.
type Change struct {
	At     engine.Time `key:"at"`
	Hosts  string      `key:"hosts"`
	VMs    string      `key:"vms"`
	Count  int         `key:"count" min:"1"`
	Action string      `key:"action" oneof:"pause resume release fail repair migrate"`
	To     string      `key:"to"`
	Speed  float64     `key:"speed" above:"0" max:"1"`

	Group, Target int // the index of the hosts or VMs named, and of the hosts that they migrate to
}

// Groups gives the common part of each [[hosts]] and each [[vms]] table.
func (s *Scenario) Groups() (hosts, vms []Group) {
	for _, h := range s.Hosts {
		hosts = append(hosts, h.Group)
	}
	for _, v := range s.VMs {
		if vms = append(vms, v.Group); v.Scale != nil {
			vms[len(vms)-1].Count.Most = v.Scale.Max
		}
	}
	return hosts, vms
}

// Names gives each group's name, or its index if it has none.
func Names(groups []Group) (names []string) {
	for i, g := range groups {
		names = append(names, cmp.Or(g.Name, strconv.Itoa(i)))
	}
	return names
}

func (s *Scenario) checkPlatform() error {
	hosts, vms := s.Groups()
	hasPower := func(g Group) bool { return g.Power != nil }
	if slices.ContainsFunc(hosts, hasPower) && slices.ContainsFunc(vms, hasPower) {
		return errors.New("hosts and VMs both have a power curve, which would count energy twice; keep it on one of them")
	}
	if s.Sleeps() && slices.ContainsFunc(vms, hasPower) {
		return errors.New("hosts sleep, but the power curves are on the VMs; move them to the hosts")
	}
	if i := slices.IndexFunc(s.Hosts, func(h Hosts) bool { return h.Overcommit > 1 }); i >= 0 && !s.Virtual() {
		return document.Errorf("hosts."+Names(hosts)[i]+".overcommit", `limits what VMs reserve, and there are none; to let tasks crowd a host, use sharing = "time"`)
	}
	if i := slices.IndexFunc(hosts, func(h Group) bool { return h.Price.Given() }); i >= 0 && len(vms) > 0 {
		return document.Errorf("hosts."+Names(hosts)[i]+".price", "is for the machines that run tasks; move it to the VMs")
	}
	return cmp.Or(document.At("hosts", checkGroups(hosts)), document.At("vms", checkGroups(vms)))
}

func checkGroups(groups []Group) error {
	total, seen := 0, map[string]bool{}
	for i, name := range Names(groups) {
		if seen[name] {
			return fmt.Errorf("two groups are called %q; rename one", name)
		}
		seen[name], total = true, total+max(1, groups[i].Count.Most)
	}
	if total > MaxMachines {
		return fmt.Errorf("%d are more than the limit of %d; lower the counts", total, MaxMachines)
	}
	return nil
}

func (s *Scenario) checkChange(c *Change) (err error) {
	hosts, vms := s.Groups()
	switch outage := c.Action == "fail" || c.Action == "repair"; {
	case (c.Hosts == "") == (c.VMs == ""):
		return errors.New(`must name one group, with hosts = "NAME" or vms = "NAME"`)
	case (c.Action == "") == (c.Speed == 0):
		return errors.New("needs either a speed or an action (pause, resume, release, fail, repair or migrate)")
	case (c.Action == "migrate") != (c.To != "") || c.To != "" && c.VMs == "":
		return errors.New(`to move VMs, give vms = "NAME", action = "migrate" and to = "NAME OF HOSTS"`)
	case outage && c.Hosts == "":
		return document.Errorf("action", "only hosts fail and are repaired; name a group of them")
	case c.Hosts != "" && c.Action != "" && !outage && s.Virtual():
		return document.Errorf("action", "a host that carries VMs can only change speed or fail; %s the VMs instead", c.Action)
	case c.Hosts != "":
		c.Group, err = document.Choose("group of hosts", c.Hosts, Names(hosts))
	default:
		c.Group, err = document.Choose("group of VMs", c.VMs, Names(vms))
	}
	if err == nil && c.To != "" && len(hosts) > 0 {
		c.Target, err = document.Choose("group of hosts", c.To, Names(hosts))
	}
	return err
}
