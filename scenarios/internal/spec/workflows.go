package spec

import (
	"errors"
	"fmt"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
)

// Workflows says how many workflows a source has, and what generated ones are like.
type Workflows struct {
	Count        int              `key:"count" min:"1" max:"1000000000"`
	Interarrival Varying[seconds] `key:"interarrival"`

	Tasks Count          `key:"tasks"`
	CCR   Varying[ratio] `key:"ccr"`
	Data  Varying[size]  `key:"data"`
}

// MaxStreamed is the most tasks in all of a source's workflows together.
const MaxStreamed = 1_000_000_000

// Defaults is one workflow.
func (w *Workflows) Defaults() { w.Count = 1 }

// Check wants one way of sizing the data.
func (w *Workflows) Check() error {
	switch {
	case w.CCR.Given() && w.Data.Given():
		return errors.New("has both ccr and data; keep one")
	case w.Count*w.Tasks.Most > MaxStreamed:
		return fmt.Errorf("has more than the limit of %d tasks in all; lower the count", MaxStreamed)
	case w.Interarrival.typical() == 0 && w.Count*w.Tasks.Most > MaxLinked:
		return fmt.Errorf("at most %d tasks of workflows may arrive at once; give an interarrival", MaxLinked)
	}
	return nil
}

// MaxLinked keeps the workflows that arrive at once within the memory of an ordinary computer.
const MaxLinked = 10_000_000

// GeneratesWorkflows reports whether the source describes random workflows, whether or not a trace takes their place.
func (s *Source) GeneratesWorkflows() bool { return s.Workflows != nil && s.Workflows.Tasks.Given() }

func (s *Source) checkGeneratedWorkflows() error {
	switch {
	case !s.Workflows.Tasks.Given():
		return document.Errorf("workflows", "needs the number of tasks in each, like tasks = 50, or else a trace to repeat")
	case s.Count > 0 || s.Interarrival.Given():
		return errors.New("count and interarrival are for independent tasks; move them into workflows, where they apply to whole workflows")
	case s.Preset != "" || s.Window != Window{} || s.Rescale != nil:
		return errors.New("generated workflows can have no preset, window or rescale; remove it")
	case s.Length.Given() && s.Runtime.Given():
		return errBothLengths
	}
	return s.Pace.check()
}

// Network is what joins the machines.
type Network struct {
	Bandwidth     Fixed[bandwidth] `key:"bandwidth"`
	Contention    bool             `key:"contention"`
	Latency       engine.Time      `key:"latency"`
	RackSize      int              `key:"rack_size" min:"1"`
	RackBandwidth Fixed[bandwidth] `key:"rack_bandwidth"`
	CoreBandwidth Fixed[bandwidth] `key:"core_bandwidth"`
}

// Check wants racks and their links together.
func (n *Network) Check() error {
	if (n.RackSize > 0) != (n.RackBandwidth+n.CoreBandwidth > 0) {
		return errors.New("racks need both a rack_size, in hosts, and a rack_bandwidth or a core_bandwidth")
	}
	return nil
}
