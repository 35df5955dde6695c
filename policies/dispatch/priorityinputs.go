package dispatch

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// These are the inputs that describe a waiting task to a learner. The logarithms are scaled to lie near -1 to 1.
const (
	estimateInput  = iota // the logarithm of its estimate
	widthInput            // the logarithm of its GPUs or cores
	waitInput             // the logarithm of its wait so far
	accuracyInput         // the logarithm of run time over estimate, averaged over its user's recent tasks
	recentRunInput        // the logarithm of those tasks' run times, but at most its own estimate
	fitsInput             // 1 if all the machines together have enough free for it
	shareInput            // its dominant share of all the machines
	freeInput             // the share of all the cores that is free
	urgencyInput          // the logarithm of its user's urgency
	inputsPerTask
)

// shortRun is the least run time, in seconds, that counts in a bounded slowdown.
const shortRun = 10

// A queueObserver knows what a real scheduler would: the requests, the free resources, and how long the tasks that
// have completed ran. It never reads a true length.
type queueObserver struct {
	queue    *orderedBackfiller
	capacity capacity
	tasks    []observedTask // by task
	users    map[userKey]*userRecord

	// totalSlowdown is the sum of the bounded slowdowns of the measured tasks that have completed.
	totalSlowdown float64
	measured      int
}

type observedTask struct {
	arrival               engine.Time
	logEstimate, logWidth float64
	user                  *userRecord
}

func newQueueObserver(queue *orderedBackfiller) *queueObserver {
	return &queueObserver{queue: queue, users: map[userKey]*userRecord{}}
}

// noteChanges begins a pass, and returns the queue with the tasks that have arrived.
func (o *queueObserver) noteChanges(v *cluster.View, waiting []request) []request {
	v.WakeAtEveryEnd()
	o.queue.beginPass(v)
	o.capacity.update(v)
	for _, id := range v.Finished() {
		o.noteCompletion(v, id)
	}
	for _, id := range v.Arrived() {
		r, task := o.queue.requestOf(v, id), v.Task(id)
		key := userKey{task.Source, task.User}
		if o.users[key] == nil {
			o.users[key] = newUserRecord()
		}
		o.tasks = extendTo(o.tasks, int(id))
		o.tasks[id] = observedTask{r.arrival, logSeconds(r.estimate), math.Log(r.width), o.users[key]}
		waiting = append(waiting, r)
	}
	return waiting
}

func (o *queueObserver) noteCompletion(v *cluster.View, id cluster.TaskID) {
	task := &o.tasks[id]
	run := (v.Now() - o.queue.starts[id]).Seconds()
	if !v.Task(id).Unmeasured {
		o.countSlowdown((v.Now() - task.arrival).Seconds(), run)
	}
	task.user.noteRun(run, task.logEstimate)
}

func (o *queueObserver) countSlowdown(response, run float64) {
	o.totalSlowdown += max(1, response/max(run, shortRun))
	o.measured++
}

func logSeconds(seconds float64) float64 { return math.Log(1 + seconds) }

// observe fills in the inputs of one task.
func (o *queueObserver) observe(now engine.Time, r *request, inputs []float32) {
	// A typical time is about 20 minutes, and the times of a log spread over several powers of e.
	const typicalLogTime, logTimeSpread, logWidthSpread = 7, 3, 2
	const typicalLogUrgency = -2
	task := &o.tasks[r.id]
	recentRun := task.logEstimate
	if task.user.completed > 0 {
		recentRun = min(recentRun, task.user.logRun)
	}
	inputs[estimateInput] = float32((task.logEstimate - typicalLogTime) / logTimeSpread)
	inputs[widthInput] = float32(task.logWidth/logWidthSpread - 1)
	inputs[waitInput] = float32((logSeconds(r.waited(now)) - typicalLogTime) / logTimeSpread)
	inputs[accuracyInput] = float32(task.user.logAccuracy / logTimeSpread)
	inputs[recentRunInput] = float32((recentRun - typicalLogTime) / logTimeSpread)
	inputs[fitsInput] = 0
	if o.queue.mayHaveRoom(r.need) {
		inputs[fitsInput] = 1
	}
	inputs[shareInput] = float32(r.need.dominantShare(o.capacity.total))
	inputs[freeInput] = float32(o.freeShare())
	inputs[urgencyInput] = float32(task.user.logUrgency - typicalLogUrgency)
}

// freeShare subtracts what is held from the present capacity, since the bound also counts machines that have gone.
func (o *queueObserver) freeShare() float64 {
	if o.capacity.total.cores == 0 {
		return 0
	}
	return max(0, 1-o.queue.heldCores/o.capacity.total.cores)
}
