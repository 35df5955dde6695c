package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Share is a machine, and how many of a task's cores it gives. Zero cores stands for all of them.
type Share struct {
	Machine MachineID
	Cores   workloads.Cores
}

// need is what a task needs on the share's machine.
func (s Share) need(t *workloads.Task) workloads.Resources {
	if s.Cores == 0 {
		return t.Need
	}
	return t.Part(s.Cores)
}

// A gang is a task that spans machines. Its parts start together, each runs at its own machine's pace,
// and all hold their resources until the last is done.
type gang struct {
	number int32
	task   TaskID
	shares []Share
	parts  []TaskID // by share

	ready   int // how many parts, from the first on, were found able to start
	running int // parts
	start   engine.Time
	joules  float64
	booked  interval // in the forecast
}

// A gangStore keeps the gangs, and starts and ends their parts together.
type gangStore struct {
	engine *engine.Engine
	fleet  *fleet
	tasks  *taskLedger

	all   []*gang // by number
	spare []int32 // numbers that are free again

	// affected lists the machines that a gang's start or end has changed. They proceed in turn and not recursively,
	// since one gang may unblock the next without end.
	affected []*machine
}

// of gives the gang of a task that is a gang, or of one of its parts.
func (s *gangStore) of(t *task) *gang { return s.all[t.gangNumber()] }

// wholeOf gives the task to which a part belongs. Any other task is its own whole.
func (s *gangStore) wholeOf(id TaskID, t *task) TaskID {
	if t.stage == gangPart {
		return s.of(t).task
	}
	return id
}

// part gives the machine and the part for a gang's share number i.
func (s *gangStore) part(g *gang, i int) (*machine, *task) {
	return s.fleet.machines[g.shares[i].Machine], s.tasks.at(g.parts[i])
}

func (s *gangStore) noteAffected(m *machine) { s.affected = append(s.affected, m) }

// proceed lets the affected machines start what they can. Usually there are none, so it is kept small enough to inline.
func (s *gangStore) proceed() {
	if len(s.affected) > 0 {
		s.proceedOnAffected()
	}
}

func (s *gangStore) proceedOnAffected() {
	// The list may grow during the loop.
	for i := 0; i < len(s.affected); i++ {
		s.affected[i].proceed()
	}
	s.affected = s.affected[:0]
}

// create divides a task into a part for each share.
func (s *gangStore) create(id TaskID, shares []Share) *gang {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, int32(len(s.all)))
		s.all = append(s.all, new(gang))
	}
	number := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]

	g := s.all[number]
	*g = gang{number: number, task: id, shares: append(g.shares[:0], shares...), parts: g.parts[:0]}
	whole := s.tasks.at(id)
	whole.becomeGang(number)
	for _, share := range shares {
		partID, part := s.tasks.add()
		*part = newGangPart(whole, share.Cores)
		g.parts = append(g.parts, partID)
		if gpus := s.fleet.gpus; gpus != nil {
			gpus.setEntry(partID, gpus.shapeAt(id), share.Cores)
		}
	}
	return g
}

// start runs a task on several machines now or, if some of them cannot run yet, reserves them all.
func (s *gangStore) start(id TaskID, shares []Share) {
	g := s.create(id, shares)
	s.tasks.at(id).holdsResources = true
	canRun := s.fleet.allCanRun(shares)
	if canRun {
		s.noteStart(g)
	}
	for i := range g.parts {
		m, part := s.part(g, i)
		m.start(g.parts[i], part, canRun)
	}
}

// enqueue puts a part of a task in the queue of each of several machines.
func (s *gangStore) enqueue(id TaskID, shares []Share, booked interval) {
	g := s.create(id, shares)
	g.booked = booked
	for i := range g.parts {
		m, part := s.part(g, i)
		m.enqueue(g.parts[i], &part.whereabouts)
		m.exec.reporter.touch(m)
		m.life.sleeper.followUse(m)
	}
	s.beginQueued(g)
	s.proceed()
}

// firstBlocked gives the first part, from the given one on, that cannot begin, or the number of parts.
func (s *gangStore) firstBlocked(g *gang, from int) int {
	for i := from; i < len(g.parts); i++ {
		m, part := s.part(g, i)
		if m.queued == 0 || m.head != g.parts[i] || !m.canBegin(m.head, part) {
			return i
		}
	}
	return len(g.parts)
}

// beginQueued starts a gang if every part heads its machine's queue and fits, and reports whether it did.
func (s *gangStore) beginQueued(g *gang) bool {
	// Parts seldom stop being ready, so all are checked again only when the last has become ready.
	g.ready = s.firstBlocked(g, g.ready)
	if g.ready == len(g.parts) {
		g.ready = s.firstBlocked(g, 0)
	}
	if g.ready < len(g.parts) {
		return false
	}
	for i := range g.parts {
		m, part := s.part(g, i)
		m.beginHead(part)
		s.noteAffected(m)
	}
	s.noteStart(g)
	return true
}

// beginReserved starts a gang with reservations if all its machines can run, and reports whether it did.
func (s *gangStore) beginReserved(g *gang) bool {
	if !s.fleet.allCanRun(g.shares) {
		return false
	}
	s.noteStart(g)
	for i, share := range g.shares {
		m := s.fleet.machines[share.Machine]
		m.useReservation(g.parts[i])
		m.noteDeviation()
		s.noteAffected(m)
	}
	return true
}

func (s *gangStore) noteStart(g *gang) {
	g.start = s.engine.Now()
	g.running = len(g.parts)
	whole := s.tasks.at(g.task)
	whole.holdsResources = true
	s.tasks.endWait(whole)
	if observe := s.tasks.observers.TaskStarted; observe != nil {
		observe(g.start, whole.Task, g.shares)
	}
}

// finishPart accounts for a part that is done, and completes its gang if it was the last.
func (s *gangStore) finishPart(on *machine, r runningTask) {
	done := s.tasks.at(r.task)
	g := s.of(done)
	g.joules += on.joulesOf(r, done) + s.fleet.gpus.endRun(r.task, on)
	g.running--
	if g.running > 0 {
		on.life.doneParts = append(on.life.doneParts, r.task)
		return
	}
	for i := range g.parts {
		m, part := s.part(g, i)
		m.giveBack(part.Need)
	}
	s.dissolve(g)
	s.describe(g, &s.tasks.outcome)
	s.tasks.complete(g.task, s.tasks.at(g.task))
}

// dissolve frees the parts and the number of a gang that has left its machines.
func (s *gangStore) dissolve(g *gang) {
	for i, share := range g.shares {
		m := s.fleet.machines[share.Machine]
		m.life.doneParts = without(m.life.doneParts, g.parts[i])
		s.fleet.gpus.release(g.parts[i])
		s.tasks.recycle(g.parts[i])
		s.noteAffected(m)
	}
	g.running = 0
	s.spare = append(s.spare, g.number)
}

// describe fills in what an outcome says of a gang's run.
func (s *gangStore) describe(g *gang, o *Outcome) {
	o.Shares = append(o.Shares[:0], g.shares...)
	o.Start = g.start
	o.Joules = g.joules
	o.Alone = 0
	whole := s.tasks.at(g.task)
	length := whole.Length * s.tasks.attempts.stretchOf(g.task, whole)
	for _, share := range g.shares {
		o.Alone = max(o.Alone, s.fleet.machines[share.Machine].alone(length))
	}
}
