package scenarios

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/virga/virga/scenarios/internal/measure"
	"github.com/virga/virga/scenarios/internal/study"
)

// A storedRun is one run of a result. It is the zero value if the run failed.
type storedRun struct {
	folder string
	curves map[string]study.Curve
}

func storedRunsOf(result *study.Result, folder string) []storedRun {
	runs := make([]storedRun, len(result.Runs))
	for position, record := range result.RecordsByRun() {
		if record != nil {
			runs[position] = storedRun{folder: study.RunFolder(folder, result.Runs[position]), curves: record.Curves}
		}
	}
	return runs
}

func (r Result) run(replication int) (storedRun, error) {
	if r.stored == nil {
		return storedRun{}, errors.New("this result does not come from Scenario.Run, so its runs are not known")
	}
	if replication < 0 || replication >= len(r.stored) {
		return storedRun{}, fmt.Errorf("%s has no replication %d; it has %d, counted from 0",
			r.Label, replication, len(r.stored))
	}
	if r.stored[replication].folder == "" {
		id := r.Runs[replication]
		return storedRun{}, fmt.Errorf("run %s failed: %s", id, r.Errors[id])
	}
	return r.stored[replication], nil
}

// Curves gives the curves of one replication by name, each as a list of points (x, y). They include the curves of any
// training that the run used. The built-in curves over time are kept only for replication 0.
// With several trainings, Curves and Tasks take a position in Runs, which begins with the first training.
func (r Result) Curves(replication int) (map[string][][2]float64, error) {
	run, err := r.run(replication)
	if err != nil {
		return nil, err
	}
	curves := map[string][][2]float64{}
	for name, curve := range run.curves {
		for i := range curve.X {
			curves[name] = append(curves[name], [2]float64{curve.X[i], curve.Y[i]})
		}
	}
	return curves, nil
}

// A Task is one row of a run's task file. Times are in seconds, and are NaN for a step that the task never reached.
type Task struct {
	// ID is the trace's own id of the task, or else its number.
	ID     string
	Source string
	Cores  float64
	GPUs   float64
	// User is the name that the trace has for the task's user. It is empty if the user is not known.
	User     string
	Priority int

	Arrival float64
	// Ready is when the task had arrived and its parents had completed.
	Ready float64
	// Start and Machines are those of the task's last attempt.
	Start    float64
	Machines []int
	Finish   float64

	// State is "completed", "rejected", "failed" or "unfinished". Reason says why a task did not complete.
	State  string
	Reason string
	// Joules is the task's share of the energy. It is NaN if no machine has a power curve.
	Joules float64
}

// Tasks yields the tasks of one replication, in the order in which they ended. It reads them from the run's task file,
// so the scenario needs output.tasks. If they cannot be read, the last pair that it yields has the error.
func (r Result) Tasks(replication int) iter.Seq2[Task, error] {
	return func(yield func(Task, error) bool) {
		run, err := r.run(replication)
		if err == nil {
			err = measure.ReadTasks(run.folder, func(row *measure.TaskRow) bool { return yield(taskOf(row), nil) })
		}
		if err != nil {
			yield(Task{}, err)
		}
	}
}

func taskOf(row *measure.TaskRow) Task {
	task := Task{
		ID:       row.ID,
		Source:   row.Source,
		Cores:    row.Cores,
		GPUs:     row.GPUs,
		User:     row.User,
		Priority: int(row.Priority),
		Arrival:  row.Arrival,
		Ready:    orNaN(row.Ready),
		Start:    orNaN(row.Start),
		Finish:   orNaN(row.Finish),
		State:    row.State,
		Reason:   row.Reason,
		Joules:   orNaN(row.Joules),
	}
	for number := range strings.FieldsSeq(row.Machine) {
		if machine, err := strconv.Atoi(number); err == nil {
			task.Machines = append(task.Machines, machine)
		}
	}
	return task
}

func orNaN(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}
