package search

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// A fleet is the machines of a problem, as they are before its tasks. Times are in seconds from now.
type fleet struct {
	lanes []lane // those on one host are together
	hosts []host

	capacity, awake float64 // MIPS
	peak            float64 // watts
	queued          float64 // MI
	busy            float64 // until the last lane is free
	alwaysOn        float64 // the idle watts of all that never sleeps
}

// A lane runs one task at a time. A machine has as many as it has room for.
type lane struct {
	machine     cluster.MachineID
	size        workloads.Resources // of the machine
	host        int
	mips, ready float64
	waking      float64 // the part of ready for which it would only be waiting for its host
	watts       float64 // above idle, while it runs a task
	pencilled   float64 // the seconds of the tasks that Pencil has put there
}

// A host that sleeps costs watts for as long as a task ends beyond its horizon. For one that is asleep,
// the horizon lies so far back that this covers waking it, its timeout and shutting it down again.
type host struct {
	first, end     int // its lanes
	watts, horizon float64
}

const mostLanes = 1024 // of one machine

// survey looks at the machines that take tasks, and divides them into lanes.
func (f *fleet) survey(v *cluster.View, machines []cluster.MachineID, each workloads.Resources) {
	*f = fleet{lanes: f.lanes[:0], hosts: f.hosts[:0]}
	last := -1
	for _, m := range machines {
		size, first := v.Size(m), len(f.lanes)
		if size.Cores == 0 {
			continue
		}
		supply, own := v.Supply(m), each.Min(size)
		mips := 1e6 / v.Duration(1e6, m).Seconds()
		for need := own; size.Covers(need) && len(f.lanes)-first < mostLanes; need = need.Plus(own) {
			free := v.Forecast(workloads.Task{Need: need}, cluster.Share{Machine: m}).Start
			if free == engine.Horizon {
				break
			}
			l := lane{m, size, 0, mips, (free - v.Now()).Seconds(), (supply.AwakeAt - v.Now()).Seconds(), supply.JoulesPerMI * mips * own.Cores.Float(), 0}
			f.lanes, f.capacity, f.queued = append(f.lanes, l), f.capacity+mips, f.queued+max(0, l.ready-l.waking)*mips
			f.peak += l.watts
			if !supply.Asleep {
				f.awake += mips
			}
		}
		if len(f.lanes) > first {
			f.join(v.Now(), supply, first, supply.Host != last)
			last = supply.Host
		}
	}
}

// join gives the lanes of one machine, from first on, their host.
func (f *fleet) join(now engine.Time, s cluster.Supply, first int, opens bool) {
	if opens {
		f.hosts = append(f.hosts, newHost(now, s, first))
	}
	if opens || !s.SharedIdle {
		if f.peak += s.IdleWatts; s.Sleep == nil {
			f.alwaysOn += s.IdleWatts
		}
	}
	h := &f.hosts[len(f.hosts)-1]
	h.end = len(f.lanes)
	for i := first; i < h.end; i++ {
		l := &f.lanes[i]
		if l.host = len(f.hosts) - 1; l.ready > l.waking {
			h.horizon, f.busy = max(h.horizon, l.ready), max(f.busy, l.ready)
		}
	}
}

func newHost(now engine.Time, s cluster.Supply, first int) host {
	h := host{first: first}
	if s.Sleep == nil || s.IdleWatts <= s.Sleep.Watts {
		return h
	}
	rule := s.Sleep
	switch h.watts = s.IdleWatts - rule.Watts; {
	case s.Asleep:
		cycle := (rule.UpWatts-rule.Watts)*rule.Up.Seconds() + (rule.DownWatts-rule.Watts)*rule.Down.Seconds()
		h.horizon = (s.AwakeAt - now - rule.After).Seconds() - max(0, cycle)/h.watts
	case s.SleepsAt > 0:
		h.horizon = (s.SleepsAt - now - rule.After).Seconds()
	}
	return h
}

// ByHost lists the machines that have been placed, with those of one host together.
func ByHost(v *cluster.View) (hosts [][]cluster.MachineID) {
	position := map[int]int{}
	for m := range cluster.MachineID(v.Machines()) {
		if v.Size(m).Cores > 0 {
			host := v.Supply(m).Host
			if _, seen := position[host]; !seen {
				position[host], hosts = len(hosts), append(hosts, nil)
			}
			hosts[position[host]] = append(hosts[position[host]], m)
		}
	}
	return hosts
}
