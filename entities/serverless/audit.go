package serverless

import (
	"cmp"
	"fmt"
	"math"

	"github.com/virga/virga/engine"
)

// An audit checks a platform against counts and sums that it makes in another way.
type audit struct {
	platform *Platform
	// heldMemory and idleMemory integrate the level over time, in bytes times nanoseconds.
	// The platform itself adds up the lives of single containers.
	heldMemory, idleMemory float64
	// countdown is the number of events until all the containers are counted again.
	countdown int
	// nextPace is the container whose pace is checked next. wrongPace says how the first wrong one differs.
	nextPace  int
	wrongPace string
}

func newAudit(p *Platform) *audit {
	a := &audit{platform: p}
	p.engine.OnAdvance(func(from, to engine.Time) {
		observed := float64(max(0, min(to, p.config.End)-from))
		a.heldMemory += observed * float64(p.level.Memory)
		a.idleMemory += observed * float64(p.level.IdleMemory)
		a.checkOnePace()
	})
	return a
}

// checkOnePace compares a container's pace with its host's. That is done between instants, when all news has come.
func (a *audit) checkOnePace() {
	all := a.platform.all
	if a.platform.config.Hosts == nil || len(all) == 0 || a.wrongPace != "" {
		return
	}
	a.nextPace = (a.nextPace + 1) % len(all)
	if c := all[a.nextPace]; c.function != nil && c.clock.pace != c.guest.Pace() {
		a.wrongPace = fmt.Sprintf("a container of the function %q has gone at a pace of %v, but its host gave it %v",
			c.function.Name, c.clock.pace, c.guest.Pace())
	}
}

// afterEvent ends the run if a rule is broken. It counts all the containers so rarely that this costs little.
func (a *audit) afterEvent(f *function) {
	p := a.platform
	problem := a.problemOf(f)
	a.countdown--
	if problem == "" && a.countdown < 0 {
		a.countdown = len(p.all) + len(p.functions)
		problem = a.problemOfLevel()
	}
	if problem != "" {
		p.finish(fmt.Errorf("audit at %v: %s", p.engine.Now(), problem))
	}
}

func (a *audit) problemOf(f *function) string {
	config, t := &a.platform.config, &f.tally
	switch {
	case t.Calls != t.Completed+t.Dropped+t.Lost+f.running+len(f.waiting):
		return fmt.Sprintf("the calls of the function %q do not add up", f.Name)
	case t.ColdStarts > t.Calls-t.Dropped-len(f.waiting):
		return fmt.Sprintf("the function %q has more cold starts than calls that got a container", f.Name)
	case f.containers > config.MaxContainers || len(f.waiting) > config.MaxQueue:
		return fmt.Sprintf("the function %q has too many containers or waiting calls", f.Name)
	case len(f.waiting) > 0 && !f.open.isEmpty():
		return fmt.Sprintf("a call of the function %q waits, though a container has room for it", f.Name)
	case config.Pool > 0 && a.platform.level.Memory > config.Pool:
		return "the containers hold more memory than the pool has"
	}
	return ""
}

// problemOfLevel counts the containers and the calls afresh.
func (a *audit) problemOfLevel() string {
	p := a.platform
	var counted Level
	for _, c := range p.all {
		if c.function == nil {
			continue
		}
		if problem := a.problemOfContainer(c); problem != "" {
			return fmt.Sprintf("a container of the function %q %s", c.function.Name, problem)
		}
		counted.Containers++
		counted.Memory += c.function.Memory
		counted.Running += len(c.calls)
		if c.isIdle {
			counted.Idle++
			counted.IdleMemory += c.function.Memory
		}
	}
	for i := range p.functions {
		counted.Waiting += len(p.functions[i].waiting)
		counted.Calls += p.functions[i].tally.Calls
		counted.ColdStarts += p.functions[i].tally.ColdStarts
	}
	if counted != p.level {
		return fmt.Sprintf("the platform has %+v, but believes that it has %+v", counted, p.level)
	}
	return ""
}

func (a *audit) problemOfContainer(c *container) string {
	p := a.platform
	switch {
	case len(c.calls) > p.config.Concurrency:
		return "has too many calls"
	case (len(c.calls) < p.config.Concurrency) != (c.openPlace > 0):
		return "is not open exactly when it has room"
	case c.isIdle != (len(c.calls) == 0 && !c.isStarting):
		return "is not idle exactly when it is ready and has no call"
	case c.isIdle && c.expiresAt < p.engine.Now():
		return "has outlived its window"
	}
	return ""
}

func (a *audit) checkResult(result *Result) error {
	if problem := cmp.Or(a.wrongPace, a.problemOfLevel()); problem != "" {
		return fmt.Errorf("audit at the end: %s", problem)
	}
	var held, idle float64
	for i, tally := range result.Functions {
		memory := float64(a.platform.functions[i].Memory)
		held += tally.held * memory
		idle += tally.idle * memory
	}
	const tolerance = 1e-9
	if math.Abs(held-a.heldMemory) > tolerance*held || math.Abs(idle-a.idleMemory) > tolerance*idle {
		return fmt.Errorf("audit at the end: the containers' times give %g and %g byte-nanoseconds held and idle, "+
			"but the level over time gives %g and %g", held, idle, a.heldMemory, a.idleMemory)
	}
	return nil
}
