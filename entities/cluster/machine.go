package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A MachineID numbers the VMs from 0 in order of creation or, where there are none, the hosts.
type MachineID int32

const noMachine MachineID = -1

// A machine runs tasks. All its tasks advance at one pace. So it keeps a single progress clock, marks where on that
// clock each task will finish, and has one pending event however many tasks share it.
type machine struct {
	exec    *executor
	timer   engine.Timer
	running runHeap
	due     engine.Time // what the timer is set for, or notDue

	size, free workloads.Resources // free may be negative on a time-shared or an overloaded machine
	busy       workloads.Cores     // the cores that the running tasks ask for
	mips       float64             // of a core, as rated
	speed      float64             // MIPS of a core now; 0 unless the machine is up, not paused, and awake
	used       float64             // MIPS in use, over all cores
	wanted     float64             // MIPS that a service wants; 0 on a machine that runs tasks

	// progress is how long the tasks would have run on their own at rated speed. At full pace it counts
	// whole nanoseconds, so that a replayed job takes exactly its recorded time.
	progress engine.Time
	carry    float64     // the fraction of a nanosecond beyond progress
	stretch  float64     // real time for each unit of progress
	updated  engine.Time // when progress, work and busyTime were last brought up to date

	work     float64 // MIPS x ns
	busyTime float64 // millionths of a core x ns
	meter    *meter  // its own, its host's, or nil
	energy   energyAccount
	host     *host // nil unless it is a VM that has been placed on a host

	deviations int64 // changes that its forecast could not have foreseen, since that was last rebuilt
	id         MachineID
	head, tail TaskID // of its queue
	queued     int32
	sharing    Sharing
	open       bool // it may start tasks for the scheduler
	stale      bool // its entries in the indexes are out of date
	life       *lifecycle
}

const notDue engine.Time = -1

// duration is the time that so many MI take on a core of so many MIPS.
func duration(length, mips float64) engine.Time { return engine.Round(length / mips * 1e9) }

// alone is the time that so many MI take at the machine's rated speed.
func (m *machine) alone(length float64) engine.Time { return duration(length, m.mips) }

// room is the most that a task could take now.
func (m *machine) room() workloads.Resources {
	room := m.free
	if m.sharing == TimeShared {
		room.Cores = m.size.Cores
	}
	return room
}

// hasTasks reports whether any task is queued on the machine, or holds some of its resources.
func (m *machine) hasTasks() bool { return m.queued > 0 || m.free != m.size }

// advance accounts for the time since the last change. It must precede every change to the tasks or their pace.
func (m *machine) advance() {
	if now := m.exec.engine.Now(); now != m.updated {
		m.catchUp(now)
	}
}

func (m *machine) catchUp(now engine.Time) {
	elapsed := now - m.updated
	m.updated = now
	if m.used == 0 {
		return
	}
	if m.stretch == 1 {
		m.progress += elapsed
	} else {
		exact := float64(elapsed)/m.stretch + m.carry
		whole := engine.Time(exact)
		m.progress += whole
		m.carry = exact - float64(whole)
	}
	m.work += m.used * float64(elapsed)
	m.busyTime += m.busyTimeIn(elapsed)
}

func (m *machine) busyTimeIn(elapsed engine.Time) float64 {
	return float64(min(m.busy, m.size.Cores)) * float64(elapsed)
}

// timeUntil is the real time until the progress clock reaches a mark.
func (m *machine) timeUntil(mark engine.Time) engine.Time {
	if m.stretch == 1 && m.carry == 0 {
		return max(0, mark-m.progress)
	}
	if mark <= m.progress {
		return 0
	}
	// The carry is below 1, so some time is left.
	return engine.Round((float64(mark-m.progress) - m.carry) * m.stretch)
}

// demand is the MIPS that the machine would use at its present speed, if its host had enough.
func (m *machine) demand() float64 {
	if m.wanted > 0 {
		return min(m.wanted, m.size.Cores.Float()*m.speed)
	}
	return min(m.busy, m.size.Cores).Float() * m.speed
}

// uncappedMIPS is what the machine would use if nothing slowed it down.
func (m *machine) uncappedMIPS() float64 {
	if s := m.life.service; s != nil {
		return s.utilization * m.size.Cores.Float() * m.mips
	}
	return min(m.busy, m.size.Cores).Float() * m.mips
}

// begin adds a task to the running tasks. The caller settles the machine afterwards.
func (m *machine) begin(id TaskID, t *task) {
	x := m.exec
	tasks := &x.tasks
	if t.stage != gangPart {
		tasks.endWait(t)
		if tasks.observers.TaskStarted != nil {
			tasks.observers.startedOn(x.engine.Now(), t, m.id)
		}
	}
	t.holdOn(m.id)
	if x.rules != nil {
		x.rules.take(id, t, m.id)
	}
	if x.gpus != nil {
		x.gpus.beginRun(id, m.id)
	}
	if tasks.attempts.adjustsLength {
		whole := x.gangs.wholeOf(id, t)
		tasks.attempts.adjustLength(id, t, whole, tasks.at(whole), m.mips)
		m.noteDeviation()
	}
	m.advance()
	m.chargeEnergy()
	m.free = m.free.Minus(t.Need)
	m.busy += t.Need.Cores
	mark := m.progress.Add(m.alone(t.Length))
	m.running.push(runningTask{mark: mark, start: m.updated, joulesPerCore: m.energy.perCore, task: id})
	if x.audit != nil {
		x.audit.takes(m, t.Need)
		x.audit.begins(m, id, t)
	}
}

// giveBack frees resources that a task has held.
func (m *machine) giveBack(need workloads.Resources) {
	m.free = m.free.Plus(need)
	if audit := m.exec.audit; audit != nil {
		audit.givesBack(m, need)
	}
}

// finish is the timer's action. It ends every task that has reached its mark, and starts what can follow.
func (m *machine) finish() {
	x := m.exec
	if x.prefetcher != nil {
		x.prefetcher.prefetchUpcoming(x, m)
	}
	m.due = notDue
	m.advance()
	m.chargeEnergy()
	for {
		r := m.running.pop()
		t := x.tasks.at(r.task)
		m.busy -= t.Need.Cores
		if x.audit != nil {
			x.audit.runEnds(m, t, r)
		}
		if t.stage == gangPart {
			x.gangs.finishPart(m, r)
		} else {
			m.giveBack(t.Need)
			m.describe(r, t, &x.tasks.outcome)
			if x.gpus != nil {
				x.tasks.outcome.Joules += x.gpus.endRun(r.task, m)
				x.gpus.release(r.task)
			}
			x.tasks.complete(r.task, t)
		}
		if len(m.running) == 0 || m.timeUntil(m.running[0].mark) > 0 {
			break
		}
	}
	if len(m.running) == 0 {
		// Starting afresh keeps rounding errors from building up.
		m.progress = 0
		m.carry = 0
		m.energy.perCore = 0
	} else {
		x.tasks.prefetch(m.running[0].task)
	}
	m.proceed()
	x.gangs.proceed()
}

// describe fills in what an outcome says of a task's run on this machine.
func (m *machine) describe(r runningTask, t *task, o *Outcome) {
	o.Shares = append(o.Shares[:0], Share{Machine: m.id, Cores: t.Need.Cores})
	o.Start = r.start
	o.Alone = m.alone(t.Length)
	o.Joules = m.joulesOf(r, t)
}

// settle works out the pace after a change to the tasks or the speed, and passes the change on.
func (m *machine) settle() {
	x := m.exec
	share := 1.0
	if x.anyOvercommitted && m.host != nil {
		share = m.host.updateDemand(m)
	}
	m.pace(share)
	// These two calls are x.touch, which is too large to be inlined.
	x.index.touch(m)
	x.reporter.touch(m)
	if x.reportsChanges {
		x.onChange(m)
	}
}

// pace sets the machine going with the given share of its demand, and sets the timer for its next completion.
func (m *machine) pace(share float64) {
	m.advance()
	stretch := 1.0
	if m.busy > m.size.Cores && m.sharing == TimeShared {
		stretch = float64(m.busy) / float64(m.size.Cores)
	}
	if m.speed != m.mips || share != 1 {
		stretch *= m.mips / (m.speed * share)
	}
	if stretch != 1 || m.stretch != 1 {
		m.noteDeviation()
	}
	used := m.demand() * share
	if m.meter != nil && used != m.used {
		m.drawPowerFor(used)
	}
	m.exec.metering.level.MIPS += used - m.used
	m.used = used
	m.stretch = stretch

	due := notDue
	if used > 0 && len(m.running) > 0 {
		due = m.updated.Add(m.timeUntil(m.running[0].mark))
	}
	if due == m.due {
		return
	}
	m.due = due
	if due == notDue {
		m.timer.Cancel()
	} else {
		m.timer.Set(due)
	}
}

// halt stops a machine for the rest of the instant, so that it can leave its host.
func (m *machine) halt() {
	m.advance()
	m.speed = 0
	m.settle()
}
