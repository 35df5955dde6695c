package external

import (
	"errors"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/agent"
	"github.com/virga/virga/policies/internal/batch"
)

// A dispatcher is the scheduler of the environment dispatch. For each task, the agent picks the machine whose queue the
// task joins. The reward is minus the task's forecast response time, in seconds.
type dispatcher struct {
	port      *agent.Port
	queue     batch.Queue
	forecasts []cluster.Forecast // for the task that is being dispatched, by machine
	unfit     []cluster.TaskID   // It is reused from call to call.
}

// The observation has these numbers for each machine. They are times, in units of the task's mean run time.
const (
	waitInput  = iota // how long the task would wait there
	runInput          // how long it would run
	delayInput        // how much later it would finish than on the best machine
	inputsPerMachine
)

func newDispatchPolicy(config environmentConfig) (any, error) {
	if err := config.decodeOptions(&noOptions{}); err != nil {
		return nil, err
	}
	machines := config.setting.Width
	config.port.Size(inputsPerMachine*machines, machines)
	d := &dispatcher{port: config.port, forecasts: make([]cluster.Forecast, machines)}
	d.port.Assignment.Option = d.option
	return watchAssignments(d, config), nil
}

func (d *dispatcher) option(action int) (machine cluster.MachineID, start, finish engine.Time) {
	return cluster.MachineID(action), d.forecasts[action].Start, d.forecasts[action].Finish
}

// Schedule asks the agent about each waiting task that some single machine can take.
func (d *dispatcher) Schedule(view *cluster.View) {
	if view.Machines() > len(d.forecasts) {
		view.Fail(errors.New("an agent cannot dispatch to a market's VMs, since their number has no limit"))
		return
	}
	d.unfit = d.unfit[:0]
	for _, id := range d.queue.Due(view) {
		// If the rules of a cell forbid every machine for now, the task may join any queue, and waits there for them.
		fits := d.observe(view, id, view.Allows) || d.observe(view, id, allowAny)
		if !fits {
			d.unfit = append(d.unfit, id)
			continue
		}
		d.port.Assignment.Task = id
		machine := d.port.Choose()
		d.port.Reward -= (d.forecasts[machine].Finish - view.Now()).Seconds()
		view.Enqueue(id, cluster.Share{Machine: cluster.MachineID(machine)})
	}
	d.queue.Dispose(view, d.unfit)
}

// A machineRule says whether a task may go to a machine.
type machineRule func(cluster.TaskID, cluster.MachineID) bool

func allowAny(cluster.TaskID, cluster.MachineID) bool { return true }

// observe fills in the forecasts, the action mask and the observation for a task.
// It reports whether any single machine that the rule allows can take the task.
func (d *dispatcher) observe(view *cluster.View, id cluster.TaskID, allows machineRule) (fits bool) {
	allowed := d.port.Allowed
	clear(allowed)
	clear(d.port.Observation)

	task := view.Task(id)
	earliestFinish := engine.Horizon
	candidates := 0
	totalRunTime := 1.0 // nanoseconds; the 1 keeps it above 0
	for machine := range cluster.MachineID(view.Machines()) {
		if view.FitsIfEmpty(id, machine) < task.Need.Cores || !allows(id, machine) {
			continue
		}
		forecast := view.Forecast(task, cluster.Share{Machine: machine})
		d.forecasts[machine] = forecast
		if forecast.Finish < engine.Horizon {
			allowed[machine] = true
			candidates++
			earliestFinish = min(earliestFinish, forecast.Finish)
			totalRunTime += float64(forecast.Finish - forecast.Start)
		}
	}

	perMeanRunTime := float64(candidates) / totalRunTime
	for machine, forecast := range d.forecasts {
		if !allowed[machine] {
			continue
		}
		inputs := d.port.Observation[inputsPerMachine*machine:]
		inputs[waitInput] = agent.Squash(float64(forecast.Start-view.Now()) * perMeanRunTime)
		inputs[runInput] = agent.Squash(float64(forecast.Finish-forecast.Start) * perMeanRunTime)
		inputs[delayInput] = agent.Squash(float64(forecast.Finish-earliestFinish) * perMeanRunTime)
	}
	return candidates > 0
}
