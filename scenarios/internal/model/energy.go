package model

import (
	"cmp"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// A grid is what a kWh costs and emits over time. Either may be nil.
type grid struct {
	price, carbon *workloads.Signal
	SHA256        []string
}

func (m *Model) readGrid(inputs *Inputs) (err error) {
	if m.grid.price, err = m.readSignal(m.spec.Energy.Price, trace.Price, inputs); err != nil {
		return document.At("energy.price", err)
	}
	m.grid.carbon, err = m.readSignal(m.spec.Energy.Carbon, trace.Carbon, inputs)
	return document.At("energy.carbon", err)
}

func (m *Model) readSignal(s *spec.Signal, of trace.Quantity, inputs *Inputs) (*workloads.Signal, error) {
	switch {
	case s == nil:
		return nil, nil
	case s.Trace != "":
		series, err := inputs.Series(s.Trace, of, s.Column)
		if err != nil {
			return nil, document.At("trace", err)
		}
		m.grid.SHA256 = append(m.grid.SHA256, series.SHA256)
		return series.From(s.From), nil
	case len(s.Values) == 1:
		return workloads.Flat(s.Values[0]), nil
	}
	times := []engine.Time{0}
	for range s.Values {
		times = append(times, times[len(times)-1].Add(s.Step))
	}
	signal, err := workloads.NewSignal(times[:len(s.Values)], s.Values, times[len(s.Values)])
	if err != nil {
		return nil, err
	}
	return signal.From(s.From), nil
}

const joulesPerKWh = 3.6e6

// measureEnergy charges cost and carbon for all that the facility draws.
func (m *Model) measureEnergy(r *cluster.Result, metrics map[string]float64) {
	if !r.Metered {
		return
	}
	pue := cmp.Or(m.spec.Energy.PUE, 1)
	if metrics["energy_kwh"], metrics["energy_idle_kwh"] = r.Joules/joulesPerKWh, r.IdleJoules/joulesPerKWh; m.spec.Energy.PUE > 0 {
		metrics["energy_facility_kwh"] = pue * r.Joules / joulesPerKWh
	}
	if m.grid.price != nil {
		metrics["energy_cost"] = pue * r.EnergyCost
	}
	if m.grid.carbon != nil {
		metrics["carbon_kg"] = pue * r.Carbon / 1000
	}
}
