package serverless

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// A container serves the calls of one function. It is starting, busy or idle.
type container struct {
	platform *Platform
	function *function // nil while the container is spare
	// number counts the containers in order of creation.
	number int
	guest  *cluster.Guest // nil without hosts

	isStarting, isIdle            bool
	createdAt, readyAt, idleSince engine.Time

	clock progressClock
	// readyMark is the clock's reading at which the start is complete.
	readyMark engine.Time
	calls     runningCalls
	// workTimer fires when the start or the next call ends.
	workTimer engine.Timer

	// expiryTimer is set for timerSetFor, which may lie before expiresAt. It is then set anew when it fires,
	// which is cheaper than moving it for every call.
	expiryTimer            engine.Timer
	expiresAt, timerSetFor engine.Time

	openPlace, idlePlace int
}

// newTakingOrder gives the order in which calls take containers. The newest of those that are ready comes first,
// which lets the others expire. Among those that are starting, the oldest will be ready first.
func newTakingOrder() *order[*container] {
	return &order[*container]{
		before: func(a, b *container) bool {
			if a.isStarting != b.isStarting {
				return b.isStarting
			}
			if a.isStarting {
				return a.number < b.number
			}
			return a.number > b.number
		},
		place: func(c *container) *int { return &c.openPlace },
	}
}

// startContainer gives nil if no host takes the container.
func (p *Platform) startContainer(f *function) *container {
	c := p.takeSpare()
	now := p.engine.Now()
	c.clock = progressClock{updated: now, pace: 1}
	if !p.room.take(c, f) {
		p.spare = append(p.spare, c)
		return nil
	}
	p.created++
	c.function = f
	c.number = p.created
	c.createdAt = now
	c.isStarting = true
	c.readyMark = f.ColdStart
	f.containers++
	f.open.put(c)

	p.level.Containers++
	p.level.Memory += f.Memory
	p.result.PeakContainers = max(p.result.PeakContainers, p.level.Containers)
	p.result.PeakMemory = max(p.result.PeakMemory, p.level.Memory)
	c.setWorkTimer()
	return c
}

func (p *Platform) takeSpare() *container {
	if last := len(p.spare) - 1; last >= 0 {
		c := p.spare[last]
		p.spare = p.spare[:last]
		return c
	}
	c := &container{platform: p}
	c.workTimer = p.engine.NewTimer(engine.Completion, c.workEnded)
	c.expiryTimer = p.engine.NewTimer(expiryPhase, c.expire)
	p.all = append(p.all, c)
	return c
}

// take gives the container a call, which runs as soon as the container is ready.
func (c *container) take(call Call) {
	p, f := c.platform, c.function
	now := p.engine.Now()
	if c.isIdle {
		c.stopIdling()
		c.setBusy(true)
	}
	begin := c.readyMark
	if !c.isStarting {
		begin = c.clock.read(now)
	}
	isNext := c.calls.add(runningCall{arrival: call.Arrival, takenAt: now, mark: begin.Add(call.Duration)})
	f.running++
	p.level.Running++
	if len(c.calls) == p.config.Concurrency {
		f.open.remove(c)
	}
	if isNext && !c.isStarting {
		c.setWorkTimer()
	}
}

// nextMark is the clock's reading at which the start or the next call ends. The container must not be idle.
func (c *container) nextMark() engine.Time {
	if c.isStarting {
		return c.readyMark
	}
	return c.calls[0].mark
}

func (c *container) setWorkTimer() {
	if c.clock.pace == 0 {
		c.workTimer.Cancel()
		return
	}
	c.workTimer.Set(max(c.platform.engine.Now(), c.clock.when(c.nextMark())))
}

// workEnded is the action of the work timer.
func (c *container) workEnded() {
	p, f := c.platform, c.function
	wasStarting := c.isStarting
	reached := c.nextMark()
	if wasStarting {
		c.isStarting = false
		c.readyAt = p.engine.Now()
	}
	wasUsed := len(c.calls) > 0
	c.completeCalls(reached)
	if len(c.calls) < p.config.Concurrency && (c.openPlace == 0 || wasStarting) {
		f.open.put(c)
	}
	if len(f.waiting) > 0 {
		p.queues.fillOpenContainers(f)
	}
	switch {
	case len(c.calls) > 0:
		c.setWorkTimer()
	case wasUsed:
		c.keep(p.askWindow(f))
	default:
		c.idleUntil(c.expiresAt) // It has been pre-warmed.
	}
	if p.audit != nil {
		p.audit.afterEvent(f)
	}
}

func (c *container) completeCalls(reached engine.Time) {
	p, f := c.platform, c.function
	now := p.engine.Now()
	completed := 0
	for ; len(c.calls) > 0 && c.calls[0].mark <= reached; completed++ {
		call := c.calls.removeFirst()
		began := max(call.takenAt, c.readyAt)
		f.tally.Completed++
		f.tally.run += float64(now - began)
		if p.config.Completed != nil {
			p.config.Completed(began-call.arrival, now-call.arrival)
		}
	}
	if completed > 0 {
		p.noteEnded(f, completed)
	}
}

// remove ends a container that has no calls.
func (c *container) remove() {
	p, f := c.platform, c.function
	if c.isIdle {
		c.stopIdling()
	}
	c.workTimer.Cancel()
	f.open.remove(c)
	f.tally.held += p.observedSince(c.createdAt)
	f.containers--
	if f.containers == 0 {
		f.frequency = 0
	}
	p.level.Containers--
	p.level.Memory -= f.Memory
	p.room.giveBack(c)
	c.function = nil
	p.spare = append(p.spare, c)
	p.queues.update(f)
	p.queues.noteRoom()
}

// setBusy tells the container's host whether it uses its cores.
func (c *container) setBusy(isBusy bool) {
	if c.guest != nil {
		c.guest.SetBusy(isBusy)
		c.clock.setPace(c.platform.engine.Now(), c.guest.Pace())
	}
}

// PaceChanged makes the start and the calls take longer or shorter, as the host now allows.
func (c *container) PaceChanged() {
	c.clock.setPace(c.platform.engine.Now(), c.guest.Pace())
	if !c.isIdle {
		c.setWorkTimer()
	}
}

// Lost ends a container whose host has failed. Its calls are not tried again.
func (c *container) Lost() {
	p, f := c.platform, c.function
	p.result.ContainersLost++
	if lost := len(c.calls); lost > 0 {
		f.tally.Lost += lost
		c.calls = c.calls[:0]
		p.noteEnded(f, lost)
	}
	c.remove()
}
