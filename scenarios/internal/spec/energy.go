package spec

import (
	"errors"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
)

// Power is a line from idle to peak, or a table.
type Power struct {
	Idle  Varying[watts] `key:"idle"`
	Peak  Varying[watts] `key:"peak"`
	Table []Fixed[watts] `key:"table"`
}

// Decode also takes the name of a server whose SPECpower_ssj2008 result is built in.
func (p *Power) Decode(value any) error {
	if name, ok := value.(string); ok {
		servers := map[string][]Fixed[watts]{
			"hp-ml110-g4": {86, 89.4, 92.6, 96, 99.5, 102, 106, 108, 112, 114, 117},
			"hp-ml110-g5": {93.7, 97, 101, 105, 110, 116, 121, 125, 129, 133, 135},
		}
		i, err := document.Choose("server", name, document.Keys(servers))
		p.Table = servers[document.Keys(servers)[i]]
		return err
	}
	type keys Power
	if err := document.Decode(value, (*keys)(p)); err != nil {
		return err
	}
	isLine := p.Idle.Given() && p.Peak.Given()
	switch {
	case isLine == (p.Table != nil) || !isLine && (p.Idle.Given() || p.Peak.Given()):
		return errors.New("needs idle and peak, or else a table of watts at even steps from idle to full load")
	case len(p.Table) == 1:
		return document.Errorf("table", "needs at least two values, for idle and for full load")
	case isLine && p.Idle.Constant != nil && p.Peak.Constant != nil && *p.Peak.Constant < *p.Idle.Constant:
		return document.Errorf("peak", "is below idle; give the total power at full load")
	}
	return nil
}

// A Frequency is a share of a host's speed, and perhaps its power curve there.
type Frequency struct {
	Speed float64 `key:"speed" min:"0.001" max:"1"`
	Power *Power  `key:"power"`
}

// Decode takes a lone number for the speed.
func (f *Frequency) Decode(value any) error {
	type keys Frequency
	if _, ok := value.(document.Table); !ok {
		return document.DecodeWithin(value, &f.Speed, `min:"0.001" max:"1"`)
	} else if err := document.Decode(value, (*keys)(f)); err != nil || f.Speed > 0 {
		return err
	}
	return errors.New("needs a speed, as a share of the rated")
}

// Governed reports whether some hosts have frequencies.
func (s *Scenario) Governed() bool {
	return slices.ContainsFunc(s.Hosts, func(h Hosts) bool { return h.Frequencies != nil })
}

// Energy is what electricity costs and emits.
type Energy struct {
	Price  *Signal `key:"price"`
	Carbon *Signal `key:"carbon"`
	PUE    float64 `key:"pue" min:"1" max:"10"`
}

// Check lets only a price be negative.
func (e *Energy) Check() error {
	if e.Carbon != nil && e.Carbon.Trace == "" && slices.Min(e.Carbon.Values) < 0 {
		return document.Errorf("carbon", "must be 0 or more, in grams for a kWh")
	}
	return nil
}

// A Signal is a value for a kWh over time: a file's, or else a series that repeats.
type Signal struct {
	Values []float64   `key:"values" min:"-1e12" max:"1e12"`
	Step   engine.Time `key:"step" min:"0.001" max:"31622400"`
	Trace  string      `key:"trace"`
	Column string      `key:"column"`
	From   engine.Time `key:"from"`
}

// Decode takes a lone number for one that never changes.
func (s *Signal) Decode(value any) error {
	type keys Signal
	if s.Step = engine.Hour; len(document.List(value)) > 1 {
		return errors.New(`is a bare list; say how long each value lasts, like { values = [300, 120], step = "12 h" }`)
	} else if _, ok := value.(document.Table); !ok {
		return document.DecodeWithin(value, &s.Values, `min:"0" max:"1e12"`)
	} else if err := document.Decode(value, (*keys)(s)); err != nil || s.Values != nil || s.Trace != "" {
		return err
	}
	return errors.New("needs values or a trace")
}
