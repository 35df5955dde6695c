package cloud

import (
	"maps"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/measure"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/study"
)

// Measure sets up all that measures a run, unless that is an episode. It returns the function that adds the figures
// to the record. The journeys are nil in a run without sites.
func (p *Part) Measure(r *run.Run, site *platform.Site, journeys *measure.Journeys) (run.Finish, error) {
	if r.Unmeasured {
		return func(*study.Record) error { return nil }, nil
	}
	finishes, err := p.startObservers(r, site, journeys)
	return func(record *study.Record) error {
		for _, finish := range finishes {
			if err := finish(record); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// startObservers returns a function for each observer, which adds its figures to the record.
// Only the first replication has curves over time and a Gantt chart, since the report shows no others.
func (p *Part) startObservers(
	r *run.Run, site *platform.Site, journeys *measure.Journeys,
) (finishes []run.Finish, err error) {
	isFirst := r.Instance.Replication == 0
	r.Cloud.Config.Timeline = isFirst
	finishes = append(finishes, func(record *study.Record) error {
		maps.Copy(record.Metrics, p.MachineMetrics(&r.Cloud.Result, r.Cloud.Machines, site))
		addNotes(record, &r.Cloud.Result)
		p.addCurves(record, &r.Cloud.Result, site)
		return nil
	})
	if p.schedules {
		finishes = append(finishes, p.startTally(r))
	}
	if p.schedules && p.keys.Output.LongestWait {
		finishes = append(finishes, startLongestWait(r))
	}
	if p.tasks.HasGPUs() {
		finishes = append(finishes, startGPULoad(r, site), startJobSizes(r))
	}
	if p.tasks.HasGPUs() && !p.machines.HasServices() && !p.machines.Leased {
		finishes = append(finishes, startCoreless(r))
	}
	if r.Cloud.Config.Mix != nil && site.GPUs() > 0 {
		finishes = append(finishes, p.measureFragmentation(r, site))
	}
	if p.schedules && p.tasks.MayHaveSeveralUsers() {
		finishes = append(finishes, startFairness(r))
	}
	// The VMs of a market are not known beforehand, so a chart has no rows for them, and none is the fastest.
	if p.schedules && !p.machines.Leased {
		var paths *measure.CriticalPaths
		if p.tasks.HasWorkflows() {
			paths = measure.NewCriticalPaths(site)
		}
		if isFirst {
			finishes = append(finishes, p.startGantt(r, site, paths, journeys))
		}
		if paths != nil {
			r.Cloud.Config.Workflows = paths.Watch(r.Cloud.Config.Workflows)
			r.Observe(paths.Observer())
			finishes = append(finishes, paths.Finish)
		}
	}
	if p.schedules && p.keys.Output.GroupBy != nil {
		finishes = append(finishes, p.startGroups(r, journeys))
	}
	if p.schedules && p.keys.Output.WritesTasks() {
		finish, err := p.startTaskFile(r, journeys)
		if err != nil {
			return nil, err
		}
		finishes = append(finishes, finish)
	}
	if p.keys.Output.Machines == "csv" {
		finishes = append(finishes, func(*study.Record) error { return p.writeMachines(r, site, journeys) })
	}
	return finishes, nil
}

// tasksPerProgressReport keeps the cost of the progress bar small.
const tasksPerProgressReport = 4096

// startTally measures all the tasks together, and reports the progress of the run.
func (p *Part) startTally(r *run.Run) run.Finish {
	var tally measure.Tally
	deadlines := r.Cloud.Config.Deadlines
	ended := 0
	r.Observe(cluster.Observer{TaskEnded: func(o *cluster.Outcome) {
		tally.Add(o)
		if deadlines != nil {
			tally.AddDeadline(o, deadlines(o.Task), p.until)
		}
		ended++
		if ended%tasksPerProgressReport == 0 {
			r.Progress(p.shareDone(ended, o.Finish))
		}
	}})
	return func(record *study.Record) error {
		maps.Copy(record.Metrics, tally.Metrics())
		run.AddCurve(record, "response", tally.ResponseDistribution())
		return nil
	}
}

// shareDone estimates the progress of a run by its tasks or by its time, whichever is further.
func (p *Part) shareDone(endedTasks int, now engine.Time) (share float64) {
	if tasks := p.tasks.MostTasks(); tasks > 0 {
		share = float64(endedTasks) / float64(tasks)
	}
	if p.until > 0 {
		share = max(share, float64(now)/float64(p.until))
	}
	return share
}

func startFairness(r *run.Run) run.Finish {
	fairness := measure.NewFairness()
	r.Observe(cluster.Observer{TaskEnded: fairness.Add})
	return func(record *study.Record) error {
		if index, ok := fairness.Jain(); ok {
			record.Metrics["fairness_jain"] = index
		}
		return nil
	}
}

func (p *Part) startGantt(
	r *run.Run, site *platform.Site, paths *measure.CriticalPaths, journeys *measure.Journeys,
) run.Finish {
	needOf := r.Cloud.Config.GPUNeeds
	if site.GPUs() == 0 {
		needOf = nil
	}
	rows := measure.FirstGanttRows(site, p.machines.MachineGroups().Names(), needOf != nil)
	if journeys != nil {
		rows = journeys.GanttRows
	}
	gantt := measure.NewGantt(site, rows, p.tasks, paths, p.keys.Output.GanttFrom, needOf)
	if p.tasks.HasWorkflows() {
		r.Cloud.Config.Workflows = gantt.Watch(r.Cloud.Config.Workflows)
	}
	r.Observe(journeys.AtSite(gantt.Observer()))
	return func(record *study.Record) error {
		record.Gantt = gantt.Chart(r.Cloud.Result.End)
		return nil
	}
}

func (p *Part) startTaskFile(r *run.Run, journeys *measure.Journeys) (run.Finish, error) {
	format := p.keys.Output.Tasks
	w, err := r.Create(measure.TaskFileName(format))
	if err != nil {
		return nil, err
	}
	names := measure.NewNames(p.tasks)
	file := measure.NewTaskFile(w, format, names, p.machines.Metered(), journeys)
	r.Observe(cluster.Observer{TaskEnded: file.Write})
	r.Observe(names.Observer())
	return func(*study.Record) error { return file.Flush() }, nil
}

func (p *Part) writeMachines(r *run.Run, site *platform.Site, journeys *measure.Journeys) error {
	w, err := r.Create("machines.csv")
	if err != nil {
		return err
	}
	return measure.WriteMachines(w, r.Cloud.Machines, p.machines, site, journeys)
}
