package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A TaskID names a task from its arrival until the scheduler has been told of its end, and is then reused.
// Ids are small, so a policy can keep its own notes on tasks in a slice.
type TaskID int32

const noTask TaskID = -1

// A State is how a task ended.
type State uint8

// Every task of a workload ends in one of these states.
const (
	Completed  State = iota
	Rejected         // no machine could ever hold it, or the scheduler refused it
	Failed           // its host failed too often, or nothing that could still happen would finish it
	Unfinished       // the run reached its set end, or was stopped, first
	states
)

// String gives the state in lower case, as in "completed".
func (s State) String() string {
	return [...]string{"completed", "rejected", "failed", "unfinished"}[s]
}

// An Outcome says how one task ended.
type Outcome struct {
	Task   *workloads.Task
	State  State
	Reason string         // empty if it completed
	GPUs   workloads.GPUs // that it asked for

	Shares        []Share     // where it ran; empty if it never started
	Ready         engine.Time // when it had arrived and its parents had completed; engine.Horizon if they never did
	Start, Finish engine.Time
	Alone         engine.Time // how long it would have run with its machines to itself, at their rated speed
	Joules        float64     // its share of the energy, in proportion to the MIPS that it used

	// Shares and Start describe the last attempt, and Joules covers all attempts.
	// Interruptions counts the earlier attempts, and Ran is how long they ran in all.
	Interruptions int
	Ran           engine.Time
	// Preempted says of an attempt that was cut short that the scheduler stopped it. It says of a task that a Replayer
	// has completed that the task was really evicted.
	Preempted bool
	// Suspended says of an attempt that was preempted that the task has kept its progress.
	Suspended bool

	EndsWorkflow    bool        // with this task, all the tasks of its workflow have completed
	WorkflowArrival engine.Time // when the first task of its workflow arrived
}

// A stage says where a task is on its way through the cluster.
type stage uint8

const (
	ended    stage = iota
	upcoming       // it has been read, and has not yet arrived
	blocked        // some parent has not completed
	waiting        // the scheduler holds it
	fetching       // it has been given to a machine, and its data is on the way
	placed         // it is queued, reserved or running on a machine
	gangPart       // it is not a task, but one machine's share of a task that spans machines
)

// A task fills one cache line and holds no pointer.
type task struct {
	workloads.Task
	whereabouts
}

// The whereabouts of a task are all that the cluster adds to its description.
type whereabouts struct {
	// The cache line has room for just one more number. What link means depends on where the task is,
	// so only the methods in this file and the stores of tasks touch it.
	link  int32
	stage stage
	form  form // is used only by the bagStore

	holdsResources bool // it is running, or resources are reserved for it
	marks          taskMarks
}

type taskMarks uint8

const (
	gangMark        taskMarks = 1 << iota // it is placed on several machines
	interruptedMark                       // the attempt log has its past attempts
)

func (t *task) isGang() bool         { return t.marks&gangMark != 0 }
func (t *task) wasInterrupted() bool { return t.marks&interruptedMark != 0 }

func (t *task) isPlaced() bool { return t.stage == placed || t.stage == fetching }

func (t *task) isPreemptible() bool { return t.isPlaced() && t.holdsResources && !t.Standing }

// nextInQueue is valid while the task is in a machine's queue.
func (w *whereabouts) nextInQueue() TaskID        { return TaskID(w.link) }
func (w *whereabouts) setNextInQueue(next TaskID) { w.link = int32(next) }

// holdOn records that the task holds resources on one machine, which heldMachine then gives.
func (t *task) holdOn(machine MachineID) {
	t.holdsResources = true
	t.link = int32(machine)
}

func (t *task) heldMachine() MachineID { return MachineID(t.link) }

// becomeGang records that the task is placed on several machines, as the gang with the given number.
func (t *task) becomeGang(number int32) {
	t.marks |= gangMark
	t.link = number
}

// newGangPart makes the part of a gang's task that runs on so many cores of one machine.
// A part needs its link for that machine, so it keeps the gang's number in its ID, which it does not otherwise use.
func newGangPart(whole *task, cores workloads.Cores) task {
	part := workloads.Task{ID: whole.gangNumber(), Length: whole.Length, Need: whole.Part(cores)}
	return task{part, whereabouts{stage: gangPart}}
}

// gangNumber is valid for a task that is a gang, and for each of its parts.
func (t *task) gangNumber() int32 {
	if t.stage == gangPart {
		return t.ID
	}
	return t.link
}
