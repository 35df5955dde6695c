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

// Every task of a workload ends in one of these.
const (
	Completed  State = iota
	Rejected         // no machine could ever hold it, or the scheduler refused it
	Failed           // its host failed too often, or nothing that could still happen would finish it
	Unfinished       // the run reached its set end first
	states
)

func (s State) String() string {
	return [...]string{"completed", "rejected", "failed", "unfinished"}[s]
}

// An Outcome says how one task ended.
type Outcome struct {
	Task   *workloads.Task
	State  State
	Reason string // empty if it completed

	Shares        []Share     // where it ran; empty if it never started
	Ready         engine.Time // when it had arrived and its parents had completed; engine.Horizon if they never did
	Start, Finish engine.Time
	Alone         engine.Time // how long it would have run with its machines to itself, at their rated speed
	Joules        float64     // its share of the energy, in proportion to the MIPS that it used

	// Shares and Start are those of its last attempt. These count the earlier ones, which Joules includes.
	Interruptions int
	Ran           engine.Time

	EndsWorkflow    bool        // with it, all the tasks of its workflow have completed
	WorkflowArrival engine.Time // that of the first of them
}

type stage uint8

const (
	ended stage = iota
	upcoming
	blocked  // by a parent
	waiting  // with the scheduler
	fetching // on a machine, and its data is on the way
	placed   // queued or running on a machine
	part     // not a task, but one machine's share of one; its ID is that of its gang
)

// A task fills one cache line and holds no pointer.
type task struct {
	workloads.Task
	next  TaskID // in its machine's queue, or among the free slots
	stage stage

	holds   bool // resources: it runs, or they are reserved for it. Its next is then its machine
	gang    bool // it is placed on several machines. Its next is then the number of its gang
	retried bool // it has a past
}

// A taskStore reuses the slots of ended tasks, so memory follows the live ones. It grows by blocks, which never move.
type taskStore struct {
	blocks [][]task // slices, because the nil check on a pointer to an array would read its first line
	size   TaskID
	free   TaskID
}

const taskBlock = 1 << 11

func (s *taskStore) at(id TaskID) *task { return &s.blocks[uint32(id)/taskBlock][uint32(id)%taskBlock] }

func (s *taskStore) add() (TaskID, *task) {
	if id := s.free; id != noTask {
		t := s.at(id)
		s.free = t.next
		return id, t
	}
	if int(s.size) == len(s.blocks)*taskBlock {
		s.grow()
	}
	s.size++
	return s.size - 1, s.at(s.size - 1)
}

// grow takes ever more blocks at a time, up to 32 MiB, so that a large store can use huge pages.
func (s *taskStore) grow() {
	for slots := makeLarge[task](max(1, min(3*len(s.blocks), 256)) * taskBlock); len(slots) > 0; slots = slots[taskBlock:] {
		s.blocks = append(s.blocks, slots[:taskBlock])
	}
}

func (s *taskStore) recycle(id TaskID) {
	t := s.at(id)
	t.stage, t.holds, t.gang, t.retried, t.next, s.free = ended, false, false, false, s.free, id
}
