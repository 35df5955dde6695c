package experiment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A planner crosses a scenario's sweep, cases, policies and replications.
type planner struct {
	*Scenario
	options  Options
	study    *spec.Study
	registry []policies.Policy
	inputs   *model.Inputs
	serving  bool            // no run will be carried out
	varies   bool            // some configuration has something random
	shapes   map[string]bool // of the configurations whose metrics the plan has
	idle     []string        // what has no effect in any configuration so far
	listed   int             // runs, counted for each combination that they serve

	base, first document.Table // the configuration before the cases and the sweep, and the first after
	shared      *ground
	trained     []string // a line on each training
}

func newPlanner(options Options) *planner {
	return &planner{options: options, inputs: model.NewInputs(options.Log), shapes: map[string]bool{}}
}

// A simulation is what a run's id stands for.
type simulation struct {
	model *model.Model
	run   model.Run
}

func (p *planner) addAll(tree document.Table) error {
	points, err := p.study.Variants(tree)
	if err != nil {
		return err
	}
	p.base, p.first = document.Without(tree, spec.StudyKeys()...), points[0][0].Tree
	for _, cases := range points {
		firstCase := len(p.plan.Combinations)
		for _, v := range cases {
			if err := p.addVariant(v, firstCase); err != nil {
				return fmt.Errorf("%s%w", v.Where(), err)
			}
		}
	}
	if p.study.Replications > 1 && !p.varies {
		p.inputs.Warn("nothing in this scenario is random, so its replications cannot differ: each combination runs once, and has no interval; "+
			"on a trace, window = { tasks = N } gives each of the %d replications its own tasks", p.study.Replications)
	} else if p.study.Replications > 1 && slices.ContainsFunc(p.plan.Combinations, func(c study.Combination) bool { return c.Exact }) {
		p.inputs.Warn("some combinations have nothing random, so their replications cannot differ: they run once, and have no interval")
	}
	if p.study.Training != nil && p.plan.Trainings == nil && !p.serving {
		p.idle = append(p.idle, "[training] has no effect, since no policy is trained")
	}
	for _, text := range p.idle {
		p.inputs.Warn("%s", text)
	}
	p.describe(len(points))
	return p.setHeadline()
}

func (p *planner) addVariant(v *spec.Variant, firstCase int) error {
	parsed, err := spec.Parse(v.Tree)
	if err != nil {
		return err
	}
	m, err := model.Prepare(parsed, p.study.Replications, p.inputs)
	if err != nil {
		return err
	}
	slots, err := parsed.Slots(p.registry, m.Slots())
	if err != nil {
		return err
	}
	first, idle := len(p.plan.Combinations), m.Idle()
	if first == 0 {
		p.plan.Presentation, p.plan.Description, p.idle = m.Presentation(), m.Describe(), idle
	} else if shape := study.Digest(m.Slots(), m.Sells(), parsed.Swarm != nil && parsed.Swarm.Size > 0); !p.shapes[shape] {
		p.plan.Add(m.Presentation())
		p.shapes[shape] = true
	}
	p.idle = slices.DeleteFunc(p.idle, func(text string) bool { return !slices.Contains(idle, text) })
	configuration := study.Digest(document.WithoutPaths(document.Without(v.Tree, "policies", "seed")), m.Reads())
	lineUps, err := cross(slots)
	if err != nil {
		return err
	}
	for i, l := range lineUps {
		c := study.Combination{Label: l.label(slots), Policies: l.labels(slots), Case: v.Case, Sweep: v.Point, Exact: !m.Varies() && !l.random()}
		if options, ok := l[slots[0].Name].Options.(policies.Ablation); ok {
			c.Ablation = new(options.Ablation())
		}
		replications := 1
		if !c.Exact {
			replications, p.varies = p.study.Replications, true
		}
		trainings, err := p.equip(l, v, m, slots)
		if err != nil {
			return err
		}
		if i > 0 {
			c.Baseline = &first
		} else if first > firstCase {
			c.Baseline = &firstCase
		}
		if p.listed += replications; p.listed > spec.MaxRuns {
			return fmt.Errorf("the study has more than the limit of %d runs; lower the replications, or divide it", spec.MaxRuns)
		}
		for replication := range replications {
			run := model.Run{Replication: replication, Seed: seedOf(uint64(parsed.Seed), replication), Policies: l}
			id := fmt.Sprintf("%s-r%d-%s", study.Slug(c.Label), replication, study.Digest(configuration, l.identity(), c.Label, run.Seed, replication))
			p.addRun(id, simulation{m, run}, trainings)
			c.Runs = append(c.Runs, id)
		}
		p.plan.Combinations = append(p.plan.Combinations, c)
	}
	return nil
}

// seedOf gives every policy, case and setting the same seed in one replication: common random numbers.
// Studies with neighbouring seeds share no replication, and a seed fits the numbers of any JSON reader.
func seedOf(seed uint64, replication int) uint64 {
	if replication == 0 {
		return seed
	}
	return engine.Stream(seed, fmt.Sprint("replication ", replication)).Uint64N(1 << 53)
}

// addRun lists a run once, however many combinations it serves.
func (p *planner) addRun(id string, s simulation, trainings []string) {
	if _, known := p.simulations[id]; !known {
		p.simulations[id] = s
		p.plan.Runs = append(p.plan.Runs, &study.Run{
			ID: id, Replication: s.run.Replication, Seed: s.run.Seed, Models: trainings, Volatile: lineUp(s.run.Policies).volatile(),
			Do: func(ctx context.Context, env study.Env) (study.Record, error) {
				return s.model.Simulate(ctx, s.run, env)
			},
		})
	}
}

func (p *planner) describe(points int) {
	var labels, parts []string
	for _, c := range p.plan.Combinations {
		if len(labels) <= 12 && !slices.Contains(labels, c.Label) {
			labels = append(labels, c.Label)
		}
	}
	if len(labels) > 12 {
		labels[12] = "and more"
	}
	if n := len(p.study.Cases); n > 0 {
		parts = append(parts, study.Count(n, "case"))
	}
	if keys := document.Keys(p.plan.Combinations[0].Sweep); keys != nil {
		parts = append(parts, study.Count(points, "setting")+" of "+strings.Join(keys, " and "))
	}
	if parts != nil {
		for i := range p.plan.Description {
			p.plan.Description[i] += " (in the first configuration)"
		}
	}
	if p.varies && p.study.Replications > 1 {
		parts = append(parts, study.Count(p.study.Replications, "replication"))
	}
	parts = append([]string{"(" + strings.Join(labels, " | ") + ")"}, parts...)
	for _, command := range p.programs {
		p.plan.Description = append(p.plan.Description, "a policy is the program "+command)
	}
	p.plan.Description = append(p.plan.Description, p.trained[:min(len(p.trained), 12)]...)
	p.plan.Description = append(p.plan.Description, study.Count(len(p.plan.Runs), "run")+": "+strings.Join(parts, " × "))
}

func (p *planner) metric(name string) (study.Metric, error) {
	var names []string
	for _, m := range p.plan.Metrics {
		names = append(names, m.Name)
	}
	i, err := document.Choose("metric", name, names)
	return p.plan.Metrics[i], err
}

func (p *planner) setHeadline() error {
	if p.study.Headline == "" {
		return nil
	}
	m, err := p.metric(p.study.Headline)
	if err == nil && m.Better == "" {
		err = fmt.Errorf("%s only describes a run, and cannot be better or worse; choose another metric", m.Name)
	}
	if p.plan.Headline = m.Name; p.plan.TradeOff[0] != "" && m.Name != p.plan.TradeOff[1] && (m.Unit == p.plan.Metric(p.plan.TradeOff[0]).Unit || m.RatioOf == p.plan.TradeOff[0]) {
		p.plan.TradeOff[0] = m.Name
	}
	return document.At("headline", err)
}

// addPublished gives figures from elsewhere to the combinations with that label or in that case.
func (p *planner) addPublished() error {
	names := map[string]bool{}
	for _, c := range p.plan.Combinations {
		if names[c.Label] = true; c.Case != nil {
			names[*c.Case] = true
		}
	}
	for _, label := range document.Keys(p.study.Published) {
		figures, name := map[string]float64{}, label
		if !names[label] {
			i, err := document.Choose("label", label, document.Keys(names))
			if err != nil {
				return err
			}
			name = document.Keys(names)[i]
		}
		for _, key := range document.Keys(p.study.Published[label]) {
			m, err := p.metric(key)
			if figures[m.Name] = p.study.Published[label][key]; err != nil {
				return document.At(label, err)
			}
		}
		for i, c := range p.plan.Combinations {
			if c.Label == name || c.Case != nil && *c.Case == name {
				both := maps.Clone(figures)
				if maps.Copy(both, c.Published); len(both) < len(figures)+len(c.Published) {
					return document.Errorf(label, "gives a metric that another table also gives for %s; keep one", c.Label)
				}
				p.plan.Combinations[i].Published = both
			}
		}
	}
	return nil
}
