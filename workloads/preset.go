package workloads

import (
	"embed"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads/internal/copula"
)

//go:generate go run ./internal/fit ../../shared/data/traces presets

//go:embed presets/*.json
var presetFiles embed.FS

// A Preset makes synthetic tasks that resemble a real trace: each attribute has the trace's distribution,
// and attributes follow one another, and those of the task before, as they do there.
// Bursts longer than a few dozen tasks, and daily cycles, are not reproduced.
type Preset struct {
	model copula.Model
	borg  bool
}

// LoadPreset gives "das2-like", fitted to the DAS-2 log of Leiden (2003),
// or "borg-like", fitted to the first four hours of Google's trace of 2011.
func LoadPreset(name string) (*Preset, error) {
	data, err := presetFiles.ReadFile("presets/" + name + ".json")
	if err != nil {
		return nil, fmt.Errorf("there is no preset %q", name)
	}
	p := &Preset{borg: name == "borg-like"}
	return p, json.Unmarshal(data, &p.model)
}

// Workload gives the count tasks that seed and name select.
func (p *Preset) Workload(count int, scale Scale, seed uint64, name string) Workload {
	return func() Source {
		return &synthetic{Preset: p, scale: scale, count: count, random: engine.Stream(seed, name+"/preset")}
	}
}

type synthetic struct {
	*Preset
	scale  Scale
	count  int
	random *rand.Rand

	state   copula.Vector
	made    int
	arrival engine.Time
}

func (s *synthetic) Next(t *Task) bool {
	if s.made == s.count {
		return false
	}
	if s.made == 0 {
		s.state = s.model.Start(s.random)
	}
	v := s.model.Next(&s.state, s.random)
	if s.made > 0 {
		s.arrival = s.arrival.Add(engine.Seconds(v[copula.Gap]))
	}
	length := v[copula.Runtime] * s.scale.MIPS
	*t = Task{ID: int32(s.made), Arrival: s.arrival, Length: length, Estimate: length}
	if s.borg {
		t.Need = s.scale.Fraction(v[copula.Cores], v[copula.Other])
	} else {
		t.Need.Cores, t.Spans = CoresOf(v[copula.Cores]), true
		t.Estimate = math.Max(length, v[copula.Other]*s.scale.MIPS)
	}
	s.made++
	return true
}
