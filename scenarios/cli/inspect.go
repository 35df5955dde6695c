package cli

import (
	"cmp"
	"fmt"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/custom"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/workload"
	"github.com/virga/virga/workloads/trace"
)

// An inspection is what "virga inspect --json" prints.
type inspection struct {
	trace.Summary
	Span float64 `json:"span_s"`
	// BusyCores is null if all the tasks arrive at once.
	BusyCores *float64 `json:"busy_cores"`
	// BusyGPUs is left out if all the tasks arrive at once, or if none asks for GPUs.
	BusyGPUs float64 `json:"busy_gpus,omitempty"`
	// Load is also null if the trace does not say what it ran on.
	Load *float64 `json:"offered_load"`
	// Recorded has what really happened, if the trace says.
	Recorded map[string]float64 `json:"recorded,omitempty"`
	// GPUTypes lists the types that the tasks name, and NodeGPUs counts the devices of the nodes by type.
	GPUTypes []string       `json:"gpu_types,omitempty"`
	NodeGPUs map[string]int `json:"node_gpus,omitempty"`
}

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect TRACE...",
		Short: "Say what a trace holds, and what is skipped or repaired",
		Args:  takes(1, anyNumber),
	}
	format := cmd.Flags().String("format", "", "the trace's format, where its content does not tell")
	standingLoad := cmd.Flags().Bool("standing-load", false, "keep the Borg runs that the trace's window cuts off")
	cmd.RunE = func(_ *cobra.Command, paths []string) (err error) {
		if err := custom.Check(a.extensions); err != nil {
			return err
		}
		if *format == "" {
			used, err := experiment.InspectInPart(paths, a.loadOptions())
			for _, input := range used {
				a.printInput(input)
			}
			if used != nil || err != nil {
				return err
			}
		}
		// The inspection itself lists what the cache would log.
		cache := inputs.NewCache(zerolog.Nop(), a.extensions.Formats)
		options := trace.Options{StandingLoad: *standingLoad}
		if options.Format, err = cache.Format(*format); err != nil {
			return err
		}
		t, err := cache.Trace(paths, options)
		if err != nil {
			return err
		}
		found := inspect(t)
		found.Recorded, err = recordedFigures(t)
		if err := cmp.Or(err, t.Err()); err != nil {
			return err
		}
		if a.json {
			a.printJSON(found)
		} else {
			a.printInspection(found, t)
		}
		return nil
	}
	return cmd
}

func inspect(t *trace.Trace) inspection {
	if len(t.VMs) > 0 {
		return inspection{Summary: t.Summary, Span: t.Facts["last_end_s"]}
	}
	found := inspection{Summary: t.Summary, Span: t.Facts["last_arrival_s"] - t.Facts["first_arrival_s"]}
	found.GPUTypes, _ = t.GPUTypes()
	found.NodeGPUs = gpusByType(t.Nodes)
	if found.Span > 0 {
		size := workload.Size
		if t.Facts["gpu_tasks"] > 0 {
			size = workload.SizeWithGPUs
		}
		sizing := size(t, nil, 0)
		found.BusyGPUs = sizing.BusyGPUs
		found.BusyCores = &sizing.BusyCores
		if sizing.Recorded {
			found.Load = &sizing.Load
		}
	}
	return found
}

// printInspection prints two tables: what was read, and the trace's own totals.
func (a *app) printInspection(found inspection, t *trace.Trace) {
	var rows [][]string
	add := func(heading, text string) { rows = append(rows, []string{heading, text}) }
	add("format", string(found.Format))
	add("files", study.Figure(float64(len(found.Files))))
	add("rows", study.Figure(float64(found.Rows)))
	if vms := found.Facts["vms"]; vms > 0 {
		add("VMs", study.Figure(vms))
	} else {
		add("tasks", study.Figure(float64(found.Tasks)))
	}
	days := found.Span / engine.Day.Seconds()
	add("time span", fmt.Sprintf("%s s (%s days)", study.Figure(found.Span), study.Figure(days)))
	if found.Edges != nil {
		add("edges", study.Figure(float64(*found.Edges)))
	}
	rows = append(rows, describeGPUs(found, t)...)
	if found.BusyCores != nil {
		add("offered load", describeLoad(found, t.Relative())+scopeOfLoad(found))
	}
	rows = append(rows, describeRecord(found.Recorded)...)
	for _, reason := range study.Reasons(found.Skipped) {
		add("skipped", reason)
	}
	for _, reason := range study.Reasons(found.Repaired) {
		add("repaired", reason)
	}
	for _, warning := range found.Warnings {
		add("warning", warning)
	}
	report.Columns(a.stdout, rows, 2)

	a.printFacts(found.Facts)
}

// printFacts prints a trace's own totals, after an empty line.
func (a *app) printFacts(facts map[string]float64) {
	rows := [][]string{blankRow}
	for _, name := range document.Keys(facts) {
		rows = append(rows, []string{name, study.Precise(facts[name])})
	}
	report.Columns(a.stdout, rows, 1)
}

// blankRow leaves an empty line in a table.
var blankRow []string

func describeLoad(found inspection, relativeSizes bool) string {
	switch {
	case found.BusyGPUs > 0:
		return describeGPULoad(found)
	case found.Load != nil:
		return study.Figure(*found.Load*100) + "% of the platform that it names"
	case relativeSizes:
		return study.Figure(*found.BusyCores/platform.FullCores) + " full machines"
	}
	return study.Figure(*found.BusyCores) + " cores of 1,000 MIPS"
}

// scopeOfLoad keeps the load of Borg's whole runs from being taken for that of the cell.
func scopeOfLoad(found inspection) string {
	if _, isCell := found.Recorded["requested_cpu_mean"]; isCell {
		return ", from these tasks alone"
	}
	return ""
}
