// Package functions is the part that reads [functions], and simulates serverless functions and their cold starts.
//
// It is written as another module would have to write it: against package extend, with no internal package.
package functions

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/extend"
)

// Part describes the part.
func Part() extend.Part {
	part := extend.NewPart("functions", defaultKeys(), prepare)
	part.Replay = replay
	return part
}

// A model is the part with its keys and its trace read. Nothing changes it.
type model struct {
	keys Keys
	// trace is nil if the calls are generated.
	trace *recording
	// A unit is a function or an application of the trace, whichever has containers of its own.
	// unitOf gives the unit of each of the trace's functions.
	units  []recordedFunction
	unitOf []int

	// end is that of the observed period: the scenario's set end, or else that of the calls.
	end     engine.Time
	onHosts bool
	// timePrefix begins the names of the calls' waits and responses, if tasks have the usual names.
	timePrefix string
}

func prepare(keys Keys, setup *extend.Setup) (extend.Model, error) {
	m := &model{keys: keys, end: setup.Until, onHosts: setup.HasHosts}
	if keys.Trace == nil {
		m.end = cmp.Or(m.end, keys.Span)
	}
	if setup.HasWorkload {
		m.timePrefix = "call_"
	}
	if err := m.checkSetting(); err != nil {
		return extend.Model{}, err
	}
	if keys.Trace != nil {
		if err := m.readTrace(setup); err != nil {
			return extend.Model{}, err
		}
	}
	if keys.MaxQueue > 0 && !m.onHosts && keys.Pool == 0 && keys.MaxContainers.isUnlimited() {
		setup.Warn("functions.max_queue has no effect, since nothing limits the containers")
	}
	return extend.Model{
		Description:   m.describe(),
		Slots:         []policies.Slot{policies.KeepAliveSlot},
		Metrics:       metrics(m.timePrefix),
		Charts:        charts(),
		Headline:      "cold_start_share",
		TradeOff:      [2]string{"cold_start_p75_share", "idle_memory_gb_h"},
		Deterministic: !m.isRandom(),
		UsesHosts:     m.onHosts,
		Start:         m.start,
	}, nil
}

func (m *model) checkSetting() error {
	switch {
	case m.keys.Trace == nil && m.end == 0:
		return errors.New(`generated calls need an end; add a key like span = "24 h"`)
	case m.onHosts && m.keys.Pool > 0:
		return errors.New("has a pool, but the memory is that of the [[hosts]]; remove one of them")
	case !m.onHosts && m.keys.Cores > 0:
		return errors.New("gives the containers cores, but there are no [[hosts]] to take them from; add some")
	}
	return nil
}

func (m *model) isRandom() bool {
	k := &m.keys
	return m.trace == nil || k.Duration.IsRandom || k.Memory.IsRandom || k.ColdStart.IsRandom
}

func (m *model) describe() string {
	var facts []string
	if m.trace == nil {
		facts = append(facts, "generated calls of "+counted(m.keys.Count, "function"))
	} else {
		facts = append(facts, counted(m.trace.calls, "call")+" of "+counted(len(m.units), m.keys.ContainerFor))
	}
	if start := m.keys.ColdStart; start.IsPlain {
		facts = append(facts, fmt.Sprintf("a cold start takes %v", engine.Seconds(start.Distribution(nil, 0))))
	}
	if m.keys.Concurrency.isUnlimited() {
		facts = append(facts, "a container serves any number of calls at once")
	} else {
		facts = append(facts, "a container serves "+counted(int(m.keys.Concurrency), "call")+" at a time")
	}
	if m.keys.Pool > 0 {
		facts = append(facts, fmt.Sprintf("all share %v of memory", m.keys.Pool))
	} else if !m.onHosts {
		facts = append(facts, "memory is unlimited")
	}
	return strings.Join(facts, "; ")
}

// counted gives a text like "1,200 calls".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return message.NewPrinter(language.English).Sprintf("%d %s", n, noun)
}

// replay compares keep-alive policies on a trace of calls. It leaves out those that only evict, since a trace does not
// say how much memory there was.
func replay(paths []string) map[string]any {
	if !isTrace(paths) {
		return nil
	}
	var trace, keepAlives []any
	for _, path := range paths {
		trace = append(trace, path)
	}
	for _, idle := range []string{"10 min", "20 min", "60 min"} {
		keepAlives = append(keepAlives, map[string]any{"use": "fixed", "idle": idle, "label": "fixed " + idle})
	}
	return map[string]any{
		"functions": map[string]any{"trace": trace},
		"policies":  map[string]any{string(policies.KeepAliveSlot): append(keepAlives, "histogram")},
	}
}
