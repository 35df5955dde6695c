package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads/trace"
)

type inspection struct {
	trace.Summary
	Span      float64  `json:"span_s"`
	BusyCores *float64 `json:"busy_cores"`   // null if all tasks arrive at once
	Load      *float64 `json:"offered_load"` // null also if the trace does not say what it ran on
}

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "inspect TRACE...", Short: "Say what a trace holds, and what is skipped or repaired", Args: takes(1, -1)}
	var source spec.Source
	format := cmd.Flags().String("format", "", "the trace's format, where its content does not tell")
	cmd.Flags().BoolVar(&source.StandingLoad, "standing-load", false, "keep the Borg runs that the trace's window cuts off")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *format != "" {
			if err := source.Format.Decode(*format); err != nil {
				return err
			}
		}
		t, err := trace.Open(args, model.TraceOptions(&source))
		if err != nil {
			return err
		}
		found := inspection{Summary: t.Summary, Span: t.Facts["last_arrival_s"] - t.Facts["first_arrival_s"]}
		if sizing := model.Size(t, nil, 0); len(t.VMs) > 0 {
			found.Span = t.Facts["last_end_s"]
		} else if found.Span > 0 {
			if found.BusyCores = &sizing.BusyCores; sizing.Recorded {
				found.Load = &sizing.Load
			}
		}
		if a.json {
			a.stdout.Write(study.JSON(found))
		} else {
			a.printInspection(found, t.Relative())
		}
		return nil
	}
	return cmd
}

func (a *app) printInspection(found inspection, relative bool) {
	rows := [][]string{
		{"format", string(found.Format)},
		{"files", study.Figure(float64(len(found.Files)))},
		{"rows", study.Figure(float64(found.Rows))},
		{"tasks", study.Figure(float64(found.Tasks))},
		{"time span", fmt.Sprintf("%s s (%s days)", study.Figure(found.Span), study.Figure(found.Span/86400))},
	}
	if vms := found.Facts["vms"]; vms > 0 {
		rows[3] = []string{"VMs", study.Figure(vms)}
	}
	if found.Edges != nil {
		rows = append(rows, []string{"edges", study.Figure(float64(*found.Edges))})
	}
	switch {
	case found.Load != nil:
		rows = append(rows, []string{"offered load", study.Figure(100**found.Load) + "% of the platform that it names"})
	case found.BusyCores != nil && relative:
		rows = append(rows, []string{"offered load", study.Figure(*found.BusyCores/model.FullCores) + " full machines"})
	case found.BusyCores != nil:
		rows = append(rows, []string{"offered load", study.Figure(*found.BusyCores) + " cores of 1,000 MIPS"})
	}
	for _, reason := range study.Reasons(found.Skipped) {
		rows = append(rows, []string{"skipped", reason})
	}
	for _, reason := range study.Reasons(found.Repaired) {
		rows = append(rows, []string{"repaired", reason})
	}
	for _, warning := range found.Warnings {
		rows = append(rows, []string{"warning", warning})
	}
	report.Columns(a.stdout, rows, 2)

	rows = [][]string{{}}
	for _, name := range document.Keys(found.Facts) {
		rows = append(rows, []string{name, study.Precise(found.Facts[name])})
	}
	report.Columns(a.stdout, rows, 1)
}
