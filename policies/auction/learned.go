package auction

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
)

// A learnedMechanism is a greedy mechanism whose rule comes from a model. It is a market.Learner.
type learnedMechanism struct {
	greedyMechanism
	method Method
	// resources names the resources that the model was trained on, with resourceSeparator between them.
	resources string
	refits    int
}

// New makes a mechanism from a model that Train gave.
func New[M Method](method M, file []byte) (market.Mechanism, error) {
	model, err := learn.DecodeModel(file, method.name())
	if err != nil {
		return nil, err
	}
	tensors, err := model.Tensors()
	if err != nil {
		return nil, err
	}
	resources := model.Notes["resources"]
	scoring, ok := method.restore(tensors, 1+strings.Count(resources, resourceSeparator))
	if !ok {
		return nil, errors.New("the model is damaged, or its score does not rise with the bid; train a new one")
	}
	return &learnedMechanism{
		greedyMechanism: greedyMechanism{GreedyOptions: method.learner().GreedyOptions, rule: scoring},
		method:          method,
		resources:       resources,
	}, nil
}

// CheckResources refuses any resources other than those that the model was trained on.
func (m *learnedMechanism) CheckResources(resources []string) error {
	if given := strings.Join(resources, resourceSeparator); given != m.resources {
		return fmt.Errorf("the model was trained on %s, not on %s; train a new one", m.resources, given)
	}
	return nil
}

// Clear implements market.Mechanism.
func (m *learnedMechanism) Clear(ctx context.Context, a *market.Auction) (market.Outcome, error) {
	if err := m.CheckResources(a.Resources); err != nil {
		return market.Outcome{}, err
	}
	return m.greedyMechanism.Clear(ctx, a)
}

// Lesson implements market.Learner.
func (m *learnedMechanism) Lesson() int { return m.method.learner().Refit }

// Learn replaces the rule by a rule that is fitted to past bidders. If nothing can be learnt from those bidders, the
// present rule stays.
func (m *learnedMechanism) Learn(ctx context.Context, past *market.Auction) error {
	stopIfCancelled := func(float64) error { return ctx.Err() }
	t, err := runTrial(ctx, m.method, past, stopIfCancelled)
	if errors.Is(err, errNothingToLearn) {
		return nil
	}
	if err != nil {
		return err
	}
	m.rule = t.best.rule
	m.refits++
	return nil
}

// Report adds the number of refits to the metrics of a run, if the mechanism refits.
func (m *learnedMechanism) Report() (metrics map[string]float64, curves map[string][][2]float64) {
	if m.Lesson() == 0 {
		return nil, nil
	}
	return map[string]float64{"refits": float64(m.refits)}, nil
}
