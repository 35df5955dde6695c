package auction

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/policies/training"
)

// LearnerOptions are those of every mechanism that learns its score.
type LearnerOptions struct {
	training.Options
	GreedyOptions
	Sampling
	Refit int `key:"refit" min:"0" max:"1000000" doc:"in a market with rounds, learn afresh from each so many bidders who have left; 0 is never"`
}

// defaultLearner gives the default options.
func defaultLearner() LearnerOptions {
	return LearnerOptions{GreedyOptions: DefaultGreedy(), Sampling: Sampling{TrainingBidders: 5000, Sets: 10, Validation: 2}}
}

// Refits reports whether it goes on learning between rounds.
func (o LearnerOptions) Refits() bool { return o.Refit > 0 }

func (o LearnerOptions) learner() LearnerOptions { return o }

// A Method is the options of one of this package's learners.
type Method interface {
	training.Courses
	learner() LearnerOptions
	name() string
	// fit gives a candidate for each setting of its parameters that it could fit on some training sets.
	fit(t *trial) error
	// restore makes the rule of a candidate's tensors, which it must check.
	restore(t learn.Tensors, resources int) (rule, bool)
}

// Train fits a method's rule, on bidders who are in no run.
func Train[M Method](ctx context.Context, m M, s *training.Session) (training.Result, error) {
	pool := s.Auction(m.learner().TrainingBidders)
	t, err := study(ctx, m, pool, func(done float64) error { return s.Step(done, nil) })
	if err != nil {
		return training.Result{}, err
	}
	if t.unproven > 0 {
		s.Warn(fmt.Sprintf("learns from %d auctions whose optimum or payments are unproven", t.unproven))
	}
	if winners := t.winners(); winners < 10 {
		s.Warn(fmt.Sprintf("learns from auctions with only %d winners each, which is too few to go by; raise its training_bidders, or give it more bids", winners))
	}
	notes := map[string]string{"policy": m.name(), "resources": strings.Join(pool.Resources, ", "), "validation_error": fmt.Sprint(t.best.err)}
	for _, p := range t.best.settings {
		notes[p.name] = fmt.Sprint(p.value)
	}
	maps.Copy(notes, s.Notes)
	return training.Result{Model: t.best.tensors.Encode(notes), Curves: t.curves()}, nil
}

type learned struct {
	greedy
	method    Method
	resources string
	refits    int
}

// New makes the mechanism of a model that Train gave.
func New[M Method](m M, file []byte) (market.Mechanism, error) {
	model, err := learn.DecodeModel(file)
	if err != nil {
		return nil, err
	} else if model.Notes["policy"] != m.name() {
		return nil, fmt.Errorf("this is a model of %q, not of %s; give one that this policy trained", model.Notes["policy"], m.name())
	}
	tensors, err := model.Tensors()
	if err != nil {
		return nil, err
	}
	l := &learned{method: m, resources: model.Notes["resources"]}
	r, ok := m.restore(tensors, 1+strings.Count(l.resources, ", "))
	if l.greedy = (greedy{m.learner().GreedyOptions, r}); !ok {
		return nil, errors.New("the model is damaged, or its score does not rise with the bid; train a new one")
	}
	return l, nil
}

// CheckResources wants those that the model was trained on.
func (l *learned) CheckResources(resources []string) error {
	if now := strings.Join(resources, ", "); now != l.resources {
		return fmt.Errorf("the model was trained on %s, not on %s; train a new one", l.resources, now)
	}
	return nil
}

func (l *learned) Clear(ctx context.Context, a *market.Auction) (market.Outcome, error) {
	if err := l.CheckResources(a.Resources); err != nil {
		return market.Outcome{}, err
	}
	return l.greedy.Clear(ctx, a)
}

func (l *learned) Lesson() int { return l.method.learner().Refit }

// Learn keeps the rule that it has if the past has nothing to teach.
func (l *learned) Learn(ctx context.Context, past *market.Auction) error {
	t, err := study(ctx, l.method, past, func(float64) error { return ctx.Err() })
	if err == nil {
		l.rule, l.refits = t.best.rule, l.refits+1
	} else if errors.Is(err, errNothingToLearn) {
		return nil
	}
	return err
}

func (l *learned) Report() (map[string]float64, map[string][][2]float64) {
	if l.Lesson() == 0 {
		return nil, nil
	}
	return map[string]float64{"refits": float64(l.refits)}, nil
}

// vector gives a tensor of one row, if it has that length.
func vector(t learn.Tensors, name string, length int) (v []float64, ok bool) {
	for _, x := range t[name].Data {
		v = append(v, float64(x))
	}
	return v, len(v) == length
}

func tensor(rows int, values []float64) learn.Matrix {
	m := learn.Matrix{Rows: rows, Cols: len(values) / rows}
	for _, v := range values {
		m.Data = append(m.Data, float32(v))
	}
	return m
}
