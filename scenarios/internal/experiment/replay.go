package experiment

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// Replay makes a scenario that compares the usual policies on a trace. With a load of 0, the platform is the one
// that the trace names, if it names one. Otherwise it is shrunk or grown to that load, and where it cannot
// shrink enough and still hold the widest job, arrivals are sped up for the rest.
func Replay(paths []string, load float64, options Options) (*Scenario, error) {
	var absolute []any
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		absolute = append(absolute, path)
	}
	tree := document.Table{
		"name":     traceName(absolute[0].(string)),
		"workload": document.Table{"trace": absolute},
		"policies": document.Table{"scheduler": []any{"fcfs", "sjf", "easy"}},
	}
	source, err := replayedSource(tree, options.Set)
	if err != nil {
		return nil, err
	}
	p := newPlanner(options)
	if t, err := p.inputs.Trace(source.Trace, model.TraceOptions(source)); err != nil {
		return nil, err
	} else if len(t.VMs) > 0 {
		if load > 0 {
			return nil, errors.New("--load is for traces of tasks, and this is one of VMs; change the hosts with --set hosts.node.count=N")
		}
		suitVMs(tree, t)
		options.Log.Info().Msg("the trace does not say what it ran on, so the hosts and their network are examples")
		return p.prepare(tree, ".")
	}
	t, err := p.inputs.Tasks(source.Trace, model.TraceOptions(source))
	if err != nil {
		return nil, err
	}
	sizing := model.Size(t, absolute, load)
	if tree["hosts"] = []any{sizing.Hosts}; t.Linked() && suitWorkflow(tree, t, sizing) {
		if load > 0 {
			tree["workload"].(document.Table)["load"] = load
		}
		options.Log.Info().Msg("the file does not say what it ran on, so the machines and their network are examples")
		return p.prepare(tree, ".")
	}
	switch {
	case load > 0 && source.Speedup == 0 && (math.Abs(sizing.Load/load-1) > 0.005 || source.Window != spec.Window{} || source.Rescale != nil):
		tree["workload"].(document.Table)["load"] = load
	case load == 0 && !sizing.Recorded:
		options.Log.Info().Msg("the trace does not say what it ran on, so the platform is sized to suit it")
	case load == 0 && sizing.Load < 0.3 && len(options.Set) == 0:
		options.Log.Info().Msgf("the trace offers its platform a load of only %.2g%%, where policies look alike; try --load 0.9", 100*sizing.Load)
	}
	return p.prepare(tree, ".")
}

// suitWorkflow changes a replay to suit dependencies or run times for each machine, and reports whether it has replaced the hosts.
func suitWorkflow(tree document.Table, t *trace.Trace, sizing model.Sizing) bool {
	schedulers := []any{"mct", "min-min", "max-min", "olb", "met"}
	if t.Edges != nil && *t.Edges > 0 {
		schedulers, tree["network"] = []any{"heft", "cpop", "peft", "mct", "fcfs"}, document.Table{"bandwidth": "20 MB/s"}
	}
	tree["policies"] = document.Table{"scheduler": schedulers}
	vms := document.Table{"name": "vm", "count": int64(t.Columns), "cores": sizing.Hosts["cores"]}
	if t.Columns == 0 {
		if sizing.BusyCores > 0 {
			return false
		}
		vms["count"], vms["mips"] = int64(5), document.Table{"cycle": []any{int64(1000), int64(1500), int64(2000), int64(2500), int64(3000)}}
	}
	delete(tree, "hosts")
	tree["vms"] = []any{vms}
	return true
}

// suitVMs changes a replay into a study of consolidation, on hosts that have room for every VM at its full size.
func suitVMs(tree document.Table, t *trace.Trace) {
	cores, mips, memory := 1.0, 1000.0, workloads.Bytes(0)
	for _, vm := range t.VMs {
		cores, mips, memory = max(cores, vm.Size.Cores.Float()), max(mips, math.Ceil(vm.MIPS)), max(memory, vm.Size.Memory)
	}
	vms := document.Table{"name": "vm"}
	if memory == 0 {
		memory, vms["memory"] = workloads.GiB, "1 GiB"
	}
	const each = 8 // of the largest VMs on a host, with memory for four times as many
	tree["hosts"] = []any{document.Table{
		"name": "node", "count": int64(len(t.VMs)+each-1) / each, "cores": each * cores, "mips": mips, "memory": (4 * each * memory).String(),
		"power": document.Table{"idle": int64(120), "peak": int64(300)}, "sleep": document.Table{"after": "1 min", "up": "30 s", "power": int64(10)},
	}}
	tree["vms"], tree["network"], tree["migration"] = []any{vms}, document.Table{"bandwidth": "10 Gb/s"}, document.Table{"admission": "demand"}
	tree["policies"] = document.Table{"consolidation": []any{"none", "threshold", "mad", "regression"}}
}

// replayedSource applies the assignments to the workload early, since they may say how the trace is to be read.
func replayedSource(tree document.Table, assignments []string) (*spec.Source, error) {
	early := document.Clone(tree)
	for _, assignment := range assignments {
		if section, _, _ := strings.Cut(assignment, "."); document.Same(section, "workload") {
			if _, err := assign(early, []string{assignment}); err != nil {
				return nil, err
			}
		}
	}
	var w spec.Workload
	if err := document.Decode(early["workload"], &w); err != nil {
		return nil, fmt.Errorf("--set %w", document.At("workload", err))
	}
	return &w.Source, nil
}

func traceName(path string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".zst")
	return strings.TrimSuffix(name, filepath.Ext(name))
}
