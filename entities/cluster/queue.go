package cluster

// A task that has been given to a machine may have to wait there: in the machine's queue, or with a reservation.

// start runs a task now if it can, and otherwise reserves its resources.
func (m *machine) start(id TaskID, t *task, canRun bool) {
	if canRun {
		m.begin(id, t)
	} else {
		m.reserve(id, t)
	}
	m.noteDeviation()
	m.settle()
}

// enqueue adds a task to the end of the queue. The caller tells the reporter.
func (m *machine) enqueue(id TaskID, where *whereabouts) {
	where.setNextInQueue(noTask)
	if m.queued == 0 {
		m.head = id
	} else {
		_, last := m.exec.tasks.asStored(m.tail)
		last.setNextInQueue(id)
	}
	m.tail = id
	m.queued++
}

// enqueueAlone queues a task that has no parts on other machines, and starts it if it can.
func (m *machine) enqueueAlone(id TaskID, where *whereabouts) {
	x := m.exec
	if m.queued == 0 {
		t := x.tasks.at(id)
		if m.open && m.canBegin(id, t) {
			m.begin(id, t)
			m.settle()
			return
		}
		where = &t.whereabouts // Unpacking a task moves its whereabouts.
	}
	m.enqueue(id, where)
	x.reporter.touch(m)
	if m.queued == 1 {
		m.proceed()
	} else {
		x.tasks.rest(id)
	}
}

// queuedTasks yields the tasks in the queue, in order.
func (m *machine) queuedTasks(yield func(TaskID, *task) bool) {
	id := m.head
	for range m.queued {
		t := m.exec.tasks.at(id)
		if !yield(id, t) {
			return
		}
		id = t.nextInQueue()
	}
}

// dequeue takes a task out of the queue, if it is there.
func (m *machine) dequeue(unwanted TaskID) {
	previous := noTask
	for id, t := range m.queuedTasks {
		if id != unwanted {
			previous = id
			continue
		}
		if previous == noTask {
			m.head = t.nextInQueue()
		} else {
			m.exec.tasks.at(previous).setNextInQueue(t.nextInQueue())
		}
		if m.tail == id {
			m.tail = previous
		}
		m.queued--
		m.invalidateForecast()
		return
	}
}

// canBegin reports whether a task could start now, if it were at the head of the queue.
func (m *machine) canBegin(id TaskID, t *task) bool {
	if m.speed == 0 || !m.room().Covers(t.Need) || t.stage == fetching {
		return false
	}
	if gpus := m.exec.gpus; gpus != nil && !gpus.hasRoomFor(id, m.id) {
		return false
	}
	return m.exec.rules == nil || t.stage == gangPart || m.exec.rules.allows(id, m.id)
}

// beginHead starts the task at the head of the queue.
func (m *machine) beginHead(t *task) {
	id := m.head
	m.head = t.nextInQueue()
	m.queued--
	if m.queued > 0 {
		m.exec.tasks.prefetch(m.head)
	}
	m.begin(id, t)
}

// proceed starts queued tasks, in order, for as long as they fit, and settles the machine.
func (m *machine) proceed() {
	x := m.exec
	// Testing the cores first spares a full machine the wait for its next task to come from memory.
	for m.queued > 0 && m.room().Cores > 0 {
		t := x.tasks.at(m.head)
		if !m.canBegin(m.head, t) {
			break
		}
		if t.stage != gangPart {
			m.beginHead(t)
		} else if !x.gangs.beginQueued(x.gangs.of(t)) {
			break
		}
	}
	m.settle()
	if !m.open && m.life.draining && m.life.exists() && !m.hasTasks() {
		x.onDrained(m)
	}
}

// resume starts all that can start, after something that held tasks up has gone.
func (m *machine) resume() {
	m.beginReserved()
	m.proceed()
	m.exec.gangs.proceed()
}

// reserve holds resources for a task that has been started before its data has come or its host is awake.
func (m *machine) reserve(id TaskID, t *task) {
	t.holdOn(m.id)
	if rules := m.exec.rules; rules != nil {
		rules.take(id, t, m.id)
	}
	if gpus := m.exec.gpus; gpus != nil {
		gpus.take(id, m.id)
	}
	m.free = m.free.Minus(t.Need)
	m.life.reserved = append(m.life.reserved, id)
	if audit := m.exec.audit; audit != nil {
		audit.takes(m, t.Need)
	}
}

// beginReserved runs the reserved tasks that now can run. The caller settles the machine, and lets gangs proceed.
func (m *machine) beginReserved() {
	// A task that begins leaves the list, so the index moves on only past those that cannot begin.
	for i := 0; i < len(m.life.reserved) && m.speed > 0; {
		if !m.tryReservation(m.life.reserved[i]) {
			i++
		}
	}
}

func (m *machine) tryReservation(id TaskID) (began bool) {
	switch t := m.exec.tasks.at(id); t.stage {
	case fetching:
		return false
	case gangPart:
		return m.exec.gangs.beginReserved(m.exec.gangs.of(t))
	}
	m.useReservation(id)
	return true
}

// useReservation runs a task on the resources that were reserved for it.
func (m *machine) useReservation(id TaskID) {
	t := m.exec.tasks.at(id)
	m.life.reserved = without(m.life.reserved, id)
	m.giveBack(t.Need)
	m.begin(id, t)
}
