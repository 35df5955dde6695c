package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// recordedHosts are the machines of a Borg trace that a group takes its sizes from, and its outages. Either may be nil.
type recordedHosts struct{ Sizes, Outages []trace.Machine }

// Evenly spaced picks keep the mix of machines when the count is not the trace's.
func pick(machines []trace.Machine, i, count int) *trace.Machine {
	return &machines[int64(i)*int64(len(machines))/int64(count)]
}

func (m *Model) readMachines(inputs *Inputs) (err error) {
	hosts, _ := m.spec.Groups()
	m.machines = make([]recordedHosts, len(hosts))
	read := func(key string, paths []string) []trace.Machine {
		if paths == nil || err != nil {
			return nil
		}
		var t *trace.Trace
		if t, err = inputs.Trace(paths, trace.Options{MachinesOnly: true}); err == nil && len(t.Machines) == 0 {
			err = fmt.Errorf("%s has no machines; give Borg's machine_events, or the folder that holds them", paths[0])
		}
		if err = document.At(key, err); err != nil {
			return nil
		}
		return t.Machines
	}
	for i, name := range spec.Names(hosts) {
		h := &m.spec.Hosts[i]
		if m.machines[i].Sizes = read("hosts."+name+".trace", h.Trace); h.Failures != nil {
			m.machines[i].Outages = read("hosts."+name+".failures.trace", h.Failures.Trace)
		}
	}
	return err
}

func (s *site) addHosts(group *spec.Hosts, count int, d draws, hardware func(int) cluster.Hardware, recorded recordedHosts) {
	frequencies := d.frequencies(group.Frequencies)
	for i := range count {
		h := hardware(i)
		if recorded.Sizes != nil && !group.Cores.Given() {
			h.Cores = FullCores * workloads.Core
		}
		if recorded.Sizes != nil {
			h.Memory = cmp.Or(h.Memory, FullMemory)
		}
		s.largest = s.largest.Max(workloads.Resources{Cores: h.Cores, Memory: h.Memory})
		if recorded.Sizes != nil {
			machine := pick(recorded.Sizes, i, count)
			size := workloads.Scale{Full: workloads.Resources{Cores: h.Cores, Memory: h.Memory}}.Fraction(machine.CPU, machine.Memory)
			h.Cores, h.Memory = size.Cores, size.Memory
		}
		host := cluster.Host{Hardware: h, Overcommit: group.Overcommit, Admission: admissionOf(group.Admission), Sleep: sleepOf(group.Sleep, h.Power), Frequencies: frequencies(i, h.Power)}
		if f := group.Failures; f != nil && f.Enabled && recorded.Outages != nil {
			host.Outages = replayOutages(pick(recorded.Outages, i, count).Outages)
		} else if f != nil && f.Enabled {
			host.Outages = d.outages(f, i)
		}
		s.Hosts = append(s.Hosts, host)
	}
}

func sleepOf(s *spec.Sleep, curve cluster.Power) *cluster.Sleep {
	if s == nil || !s.Enabled {
		return nil
	}
	rule := &cluster.Sleep{After: *s.After, Down: s.Down, Up: s.Up, Watts: float64(s.Power)}
	if curve != nil {
		rule.DownWatts, rule.UpWatts = curve[0], curve[0]
	}
	if s.DownPower != nil {
		rule.DownWatts = float64(*s.DownPower)
	}
	if s.UpPower != nil {
		rule.UpWatts = float64(*s.UpPower)
	}
	return rule
}

// frequencies gives a level without a curve of its own the host's, with all above idle scaled by the cube of the speed.
func (d draws) frequencies(given []spec.Frequency) func(i int, rated cluster.Power) []cluster.Frequency {
	var own []func(int) cluster.Power
	for k, f := range given {
		own = append(own, draws{d.seed, fmt.Sprint(d.prefix, "frequency ", k, "/")}.power(f.Power))
	}
	return func(i int, rated cluster.Power) (levels []cluster.Frequency) {
		for k, f := range given {
			level := cluster.Frequency{Speed: f.Speed, Power: own[k](i)}
			if level.Power == nil {
				level.Power = slices.Clone(rated)
				for step, watts := range rated {
					level.Power[step] = rated[0] + (watts-rated[0])*f.Speed*f.Speed*f.Speed
				}
			}
			levels = append(levels, level)
		}
		return levels
	}
}

// outages takes a plain time for the mean of an exponential one. Each host has its own stream, so every policy meets the same failures.
func (d draws) outages(f *spec.Failures, host int) cluster.Outages {
	between, repair := f.MTBF.Distribution, f.MTTR.Distribution
	if mean := f.MTBF.Constant; mean != nil {
		between = workloads.Exponential(*mean)
	}
	if mean := f.MTTR.Constant; mean != nil {
		repair = workloads.Exponential(*mean)
	}
	r, i := d.stream("failures", host), -1
	return func() (works, down engine.Time) {
		i++
		return engine.Seconds(between(r, i)), engine.Seconds(repair(r, i))
	}
}

func replayOutages(rest []trace.Outage) cluster.Outages {
	var since engine.Time
	return func() (works, down engine.Time) {
		if len(rest) == 0 {
			return engine.Horizon, 0
		}
		works, down, since, rest = rest[0].From-since, rest[0].To-rest[0].From, rest[0].To, rest[1:]
		return works, down
	}
}

func recoveryOf(r *spec.Recovery) cluster.Recovery {
	return cluster.Recovery{Retries: r.Retries, Checkpoint: cluster.Checkpoint(r.Checkpoint), InPlace: r.Restart == "in-place"}
}
