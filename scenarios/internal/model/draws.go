package model

import (
	"math/rand/v2"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
)

// draws gives each attribute of a group a random stream of its own.
type draws struct {
	seed   uint64
	prefix string
}

func (d draws) of(attribute string, distribution workloads.Distribution) func(i int) float64 {
	var r *rand.Rand
	if distribution != nil {
		r = engine.Stream(d.seed, d.prefix+attribute)
	}
	return func(i int) float64 { return distribution(r, i) }
}

// stream is for one machine's own draws.
func (d draws) stream(attribute string, i int) *rand.Rand {
	return engine.Stream(d.seed, d.prefix+attribute+"/"+strconv.Itoa(i))
}

// byID draws for tasks, and gives the same whenever, and however often, it is asked about one.
func (d draws) byID(attribute string, distribution workloads.Distribution) func(id int32) float64 {
	const goldenRatio = 0x9e3779b97f4a7c15 // spreads neighbouring ids over all the bits
	key, state := engine.Stream(d.seed, d.prefix+attribute).Uint64(), new(rand.PCG)
	r := rand.New(state)
	return func(id int32) float64 {
		state.Seed(key, uint64(id)*goldenRatio)
		return distribution(r, int(id))
	}
}

func (d draws) count(attribute string, c spec.Count, i int) int {
	return spec.Whole(d.of(attribute, c.Distribution)(i))
}

func (d draws) hardware(g *spec.Group, n *spec.Network) func(i int) cluster.Hardware {
	cores, mips, memory := d.of("cores", g.Cores.Or(1)), d.of("mips", g.MIPS.Or(1000)), d.of("memory", g.Memory.Distribution)
	power, bandwidth := d.power(g.Power), d.of("bandwidth", g.Bandwidth.Distribution)
	return func(i int) cluster.Hardware {
		h := cluster.Hardware{Cores: workloads.CoresOf(cores(i)), MIPS: max(1e-3, min(mips(i), 1e12)), Power: power(i)}
		if g.Memory.Given() {
			h.Memory = workloads.Bytes(max(1, min(memory(i), float64(workloads.MaxBytes))))
		}
		if h.Bandwidth = float64(n.Bandwidth); g.Bandwidth.Given() {
			h.Bandwidth = max(1e-3, bandwidth(i))
		}
		if g.Sharing == "time" {
			h.Sharing = cluster.TimeShared
		}
		return h
	}
}

func (d draws) power(p *spec.Power) func(i int) cluster.Power {
	var shared cluster.Power
	switch {
	case p == nil:
	case p.Table != nil:
		for _, watts := range p.Table {
			shared = append(shared, float64(watts))
		}
	case p.Idle.Constant != nil && p.Peak.Constant != nil:
		shared = cluster.Power{*p.Idle.Constant, *p.Peak.Constant}
	default:
		idle, peak := d.of("idle", p.Idle.Distribution), d.of("peak", p.Peak.Distribution)
		return func(i int) cluster.Power {
			least := idle(i)
			return cluster.Power{least, max(least, peak(i))}
		}
	}
	return func(int) cluster.Power { return shared }
}
