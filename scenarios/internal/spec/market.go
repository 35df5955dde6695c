package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// A Market is one auction or, with a period, auctions in rounds. Its tables are by resource.
type Market struct {
	Capacity          map[string]float64 `key:"capacity" min:"0" max:"1e12"`
	CapacityPerBidder map[string]float64 `key:"capacity_per_bidder" min:"0" max:"1e12"`
	UnitCost          map[string]float64 `key:"unit_cost" min:"0" max:"1e12"`

	Bids  string       `key:"bids"`
	Train Range[share] `key:"train"`

	Bidders int             `key:"bidders" min:"1" max:"10000000"`
	Bid     *Rule           `key:"bid"`
	Demand  map[string]Rule `key:"demand"`
	Traced  map[string]Rule `key:"traced"`

	Period   engine.Time      `key:"period" min:"0.001"`
	Patience Varying[seconds] `key:"patience"`
	Duration Varying[seconds] `key:"duration"`
	VM       *WinnersVM       `key:"vm"`

	AuditedBidders int    `key:"audited_bidders" min:"0" max:"1000"`
	WorkLimit      *int64 `key:"work_limit" min:"0" max:"1e15"`

	Resources []string // in order of name; the tables' keys are spelt as here
}

// WinnersVM says what a bundle is on hosts.
type WinnersVM struct {
	Cores       map[string]Fixed[cores]       `key:"cores"`
	Memory      map[string]Fixed[machineSize] `key:"memory"`
	MIPS        Fixed[mips]                   `key:"mips"`
	Boot        engine.Time                   `key:"boot"`
	Utilization float64                       `key:"utilization" above:"0" max:"1"`
	Runs        string                        `key:"runs" oneof:"service workload"`
}

// A Rule gives each bidder an amount: times × of^exponent, rounded up to a step, and at most most.
type Rule struct {
	Times    Varying[amount] `key:"times"`
	Of       string          `key:"of"`
	Exponent float64         `key:"exponent" above:"0" max:"10"`
	Step     float64         `key:"step" min:"1e-6" max:"1e12"`
	Most     float64         `key:"most" above:"0" max:"1e12"`
}

// What a rule can be of, besides a resource.
const (
	OfCost          = "cost"
	OfCores         = "task.cores"
	OfMemory        = "task.memory"
	OfMemoryPerCore = "task.memory_per_core"
	OfRuntime       = "task.runtime"
)

// TaskAttributes lists those that come from a task.
func TaskAttributes() []string { return []string{OfCores, OfMemory, OfMemoryPerCore, OfRuntime} }

// UserAttributes lists those that come from a user. Its bid is also multiplied by the last.
func UserAttributes() []string {
	return []string{"profile.first", "profile.second", "user.context", "user.liking"}
}

// Schedules reports whether the workload's tasks are to be run, and are not a market's bidders.
func (s *Scenario) Schedules() bool {
	return s.Workload.Given() && (s.Market == nil || s.Market.VM != nil && s.Market.VM.Runs == "workload")
}

// Virtual reports whether the hosts carry VMs.
func (s *Scenario) Virtual() bool { return len(s.Hosts) > 0 && (len(s.VMs) > 0 || s.Market != nil) }

// Decode takes a name for its of, and a number or a distribution for its times.
func (r *Rule) Decode(value any) error {
	type plain Rule
	t, isTable := value.(document.Table)
	if name, isText := value.(string); isText {
		if _, err := document.Number(name); err != nil {
			r.Of = name
			return nil
		}
	}
	if isTable && len(document.Without(t, "times", "of", "exponent", "step", "most")) < len(t) {
		return document.Decode(value, (*plain)(r))
	}
	return r.Times.Decode(value)
}

// Rules gives each resource's rule, for bidders from a trace or not.
func (m *Market) Rules(traced bool) map[string]Rule {
	rules := map[string]Rule{}
	if maps.Copy(rules, m.Demand); traced {
		maps.Copy(rules, m.Traced)
	}
	return rules
}

func (s *Scenario) checkMarket() error {
	m, hosted := s.Market, len(s.Hosts) > 0
	if s.Users != nil && s.Workload.Given() && hosted {
		m.VM = cmp.Or(m.VM, new(WinnersVM))
		m.VM.Runs = cmp.Or(m.VM.Runs, "workload")
	}
	bidding := s.Workload
	if s.Schedules() {
		bidding = Workload{}
	}
	switch {
	case !hosted && len(s.VMs)+len(s.Changes) > 0:
		return errors.New("a market's [[vms]] and [[changes]] need [[hosts]]")
	case s.Users != nil && (m.Period == 0 || m.Bids != "" || bidding.Given()):
		return document.Errorf("market", `users bid in rounds, so it needs a period and no bids; a [workload] then needs [[hosts]], to run on the winners' VMs`)
	case s.Users == nil && m.Duration.Given():
		return document.Errorf("market.duration", "is for the bids of [users]; a task bids for its run time")
	case m.VM != nil && m.VM.Runs == "workload" && (!s.Workload.Given() || m.VM.Utilization > 0):
		return document.Errorf("market.vm.runs", "needs a [workload], and no utilization")
	case m.Period == 0 && (hosted || m.Patience.Given() || s.Until > 0):
		return document.Errorf("market", `needs a period between rounds, like period = "5 min", if there are hosts, patience or until`)
	case m.VM != nil && !hosted:
		return document.Errorf("market.vm", "needs [[hosts]] to place the VMs on")
	case m.Capacity != nil && m.CapacityPerBidder != nil:
		return document.Errorf("market", "has both capacity and capacity_per_bidder; keep one")
	case m.Period > 0 && (m.CapacityPerBidder != nil || m.Bidders > 0):
		return document.Errorf("market", "in rounds, the bidders are the tasks of [workload] or the rows of bids; remove bidders and capacity_per_bidder")
	case m.Period > 0 && m.WorkLimit != nil:
		return document.Errorf("market.work_limit", "is for the optimum of one auction; in rounds, give it to vcg or optimal")
	case slices.ContainsFunc(s.Hosts, func(h Hosts) bool { return h.Price.Given() }) || bidding.any(func(w Source) bool { return w.Warmup+w.Noise > 0 }):
		return errors.New("a market takes no account of the hosts' price, or of a workload's warmup and noise; remove them, and give costs as market.unit_cost")
	case m.Train.Range != nil && m.Bids == "":
		return document.Errorf("market.train", "divides a file of bids; for a trace, use workload.train")
	}
	if s.Workload.Given() {
		if err := s.Workload.check(s.Until > 0); err != nil {
			return document.At("workload", err)
		}
	}
	if err := s.checkPlatform(); err != nil {
		return err
	}
	needsMemory := bidding.any(func(w Source) bool { return w.Trace == nil && (w.Memory.Given() || w.Preset == "borg-like") })
	if hosted {
		m.completeVM(needsMemory && m.Bids == "" && slices.ContainsFunc(s.Hosts, func(h Hosts) bool { return h.Memory.Given() }))
	}
	return document.At("market", cmp.Or(checkSplit(m.Train, "file"), m.nameResources(hosted), m.checkBidders(bidding.Given() || s.Users != nil)))
}

// nameResources takes them from the capacity and, on hosts, from what makes a VM.
func (m *Market) nameResources(hosted bool) error {
	add := func(names []string) {
		for _, name := range names {
			if !slices.ContainsFunc(m.Resources, func(known string) bool { return document.Same(known, name) }) {
				m.Resources = append(m.Resources, name)
			}
		}
	}
	if add(slices.Concat(document.Keys(m.Capacity), document.Keys(m.CapacityPerBidder))); hosted {
		add(slices.Concat(document.Keys(m.VM.Cores), document.Keys(m.VM.Memory)))
	}
	const most = 64
	if slices.Sort(m.Resources); len(m.Resources) == 0 || len(m.Resources) > most {
		return fmt.Errorf("needs a capacity for 1 to %d resources, like capacity = { cpu = 500, memory = 1000 }", most)
	}
	for _, name := range m.Resources {
		odd := strings.ContainsFunc(name, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_- ", r)
		})
		if odd || strings.Trim(name, "_- ") == "" || slices.ContainsFunc(append(trace.BidColumns(), OfCost), func(taken string) bool { return document.Same(taken, name) }) {
			return fmt.Errorf("a resource cannot be called %q; use letters, digits and _, and none of %s or cost", name, strings.Join(trace.BidColumns(), ", "))
		}
	}
	err := cmp.Or(
		respell("capacity", &m.Capacity, m.Resources), respell("capacity_per_bidder", &m.CapacityPerBidder, m.Resources),
		respell("unit_cost", &m.UnitCost, m.Resources), respell("demand", &m.Demand, m.Resources), respell("traced", &m.Traced, m.Resources))
	if hosted {
		err = cmp.Or(err, respell("vm.cores", &m.VM.Cores, m.Resources), respell("vm.memory", &m.VM.Memory, m.Resources))
	}
	return err
}

// completeVM takes a resource called cpu or cores for cores, and one called memory for GiB.
func (m *Market) completeVM(withMemory bool) {
	m.VM = cmp.Or(m.VM, new(WinnersVM))
	named := slices.Concat(document.Keys(m.Capacity), document.Keys(m.UnitCost), document.Keys(m.Demand), document.Keys(m.Traced))
	has := func(name string) bool {
		return slices.ContainsFunc(named, func(n string) bool { return document.Same(n, name) })
	}
	if m.VM.Cores == nil {
		m.VM.Cores = map[string]Fixed[cores]{map[bool]string{true: "cores", false: "cpu"}[has("cores") && !has("cpu")]: 1}
	}
	if m.VM.Memory == nil && (withMemory || has("memory")) {
		m.VM.Memory = map[string]Fixed[machineSize]{"memory": Fixed[machineSize](workloads.GiB)}
	}
}

func respell[V any](key string, table *map[string]V, resources []string) error {
	if *table == nil {
		return nil
	}
	spelt := map[string]V{}
	for _, name := range document.Keys(*table) {
		i, err := document.Choose("resource", name, resources)
		if _, twice := spelt[resources[i]]; err == nil && twice {
			err = fmt.Errorf("gives %s twice, in different spellings; remove one", name)
		}
		if spelt[resources[i]] = (*table)[name]; err != nil {
			return document.At(key, err)
		}
	}
	*table = spelt
	return nil
}

// GeneratesBids reports whether there are bidders besides any in a file.
func (s *Scenario) GeneratesBids() bool {
	return s.Market.Bid != nil && (s.Market.Bidders > 0 || s.Workload.Given() && !s.Schedules())
}

func (m *Market) checkBidders(arrive bool) error {
	switch {
	case m.Bids != "":
	case m.Period > 0 && !arrive:
		return errors.New(`has no bidders; give bids = "bids.csv", [users], or a [workload] whose tasks bid`)
	case m.Bidders == 0 && !arrive:
		return errors.New(`has no bidders; give bids = "bids.csv", or a number of bidders with their demand and bid`)
	case m.Bid == nil:
		return errors.New("needs what each bidder offers, like bid = { uniform = [1, 100] }")
	}
	return nil
}
