// Package tune reads the table [tune], and searches for the best setting of its keys. A search only proposes settings
// and judges their results. Package experiment simulates them.
package tune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

// Keys are the table [tune].
type Keys struct {
	Minimize     string         `key:"minimize"`
	Maximize     string         `key:"maximize"`
	SubjectTo    document.Table `key:"subject_to"`
	Over         document.Table `key:"over"`
	Budget       int            `key:"budget" min:"1" max:"100000"`
	Replications int            `key:"replications" min:"1" max:"1000"`
	Quantile     float64        `key:"quantile" above:"0" max:"1"`
	Cautious     bool           `key:"cautious"`
}

// Check requires one objective, and something to tune.
func (k *Keys) Check() error {
	switch {
	case k.Minimize != "" && k.Maximize != "":
		return errors.New("has both minimize and maximize; keep one, and put a bound on the other in subject_to")
	case k.Minimize == "" && k.Maximize == "":
		return errors.New(`needs a metric or a tuned key to minimize or to maximize, like minimize = "wait_mean_s"`)
	case len(k.Over) == 0:
		return errors.New(`needs the keys to tune, like over = { "hosts.0.count" = [10, 200] }`)
	case k.Quantile > 0 && len(k.SubjectTo) == 0:
		return document.Errorf("quantile", "is for bounds, and there are none; add subject_to, or remove it")
	case k.Cautious && len(k.SubjectTo) == 0:
		return document.Errorf("cautious", "is for bounds, and there are none; add subject_to, or remove it")
	case k.Cautious && k.Quantile > 0:
		return errors.New("has both quantile and cautious, which is for means; keep one")
	}
	return nil
}

// These decide the replications and the budget of a search that is given none.
const (
	mostDefaultReplications = 5
	defaultSettings         = 60
)

// A Goal is the table [tune], checked against the metrics of a study.
type Goal struct {
	study.Tuning
	// Ranges has the values of each key, in the order of Keys.
	Ranges []*Range
}

// A Context is what a goal needs to know of its study.
type Context struct {
	Metrics []study.Metric
	// MayAddMetrics is true if the runs may measure more than Metrics describes.
	MayAddMetrics bool
	// Replications is the most replications that a search takes unless it is told otherwise.
	Replications int
	Warn         func(format string, args ...any)
}

// ReadGoal decodes and checks the table [tune].
func ReadGoal(table document.Table, in Context) (*Goal, error) {
	var keys Keys
	if err := document.Decode(table, &keys); err != nil {
		return nil, err
	}
	g := &Goal{Tuning: study.Tuning{Maximize: keys.Maximize != "", Quantile: keys.Quantile, Cautious: keys.Cautious}}
	g.Replications = cmp.Or(keys.Replications, min(in.Replications, mostDefaultReplications))
	g.Budget = cmp.Or(keys.Budget, defaultSettings*g.Replications)
	if g.Cautious && g.Replications < 2 {
		return nil, document.Errorf("cautious", "needs an interval; set tune.replications to 2 or more")
	}
	if err := g.readRanges(keys.Over, in); err != nil {
		return nil, document.At("over", err)
	}
	if err := g.readObjective(cmp.Or(keys.Minimize, keys.Maximize), in); err != nil {
		return nil, document.At(g.verb(), err)
	}
	return g, document.At("subject_to", g.readBounds(keys.SubjectTo, in))
}

func (g *Goal) verb() string {
	if g.Maximize {
		return "maximize"
	}
	return "minimize"
}

func (g *Goal) readRanges(over document.Table, in Context) error {
	flat := document.FlattenUntil(over, describesRange)
	for _, key := range document.Keys(flat) {
		r, err := readRange(key, flat[key])
		if err != nil {
			return document.At(key, err)
		}
		if r.isZeroOrOne() {
			in.Warn("tune.over: %s takes only the whole numbers 0 and 1; for the values between, write [0.0, 1.0]", key)
		}
		g.Keys = append(g.Keys, key)
		g.Ranges = append(g.Ranges, r)
	}
	return nil
}

func (g *Goal) readObjective(name string, in Context) error {
	if i := slices.IndexFunc(g.Keys, func(key string) bool { return document.Same(key, name) }); i >= 0 {
		g.Objective = g.Keys[i]
		if !g.Ranges[i].isOrdered() {
			return fmt.Errorf("the values of %s are not amounts, so none is the least or the most; name a metric", name)
		}
		return nil
	}
	if strings.Contains(name, ".") && !in.MayAddMetrics {
		_, err := document.Choose("tuned key", name, g.Keys)
		return err
	}
	metric, err := in.metric(name)
	if err != nil {
		return err
	}
	g.Objective = metric.Name
	if metric.Better != "" && (metric.Better == study.Higher) != g.Maximize {
		in.Warn("tune.%s: a %s %s is usually better, so this looks for the worst setting",
			g.verb(), metric.Better, metric.Name)
	}
	return nil
}

// metric looks up a metric that the runs of one setting can give.
func (in Context) metric(name string) (study.Metric, error) {
	var names []string
	for _, metric := range in.Metrics {
		names = append(names, metric.Name)
	}
	i, err := document.Choose("metric", name, names)
	if err != nil && in.MayAddMetrics {
		in.Warn("tune: unless a policy or an extension adds it: %v", err)
		return study.Metric{Name: name, Title: name}, nil
	}
	if err != nil {
		return study.Metric{}, err
	}
	metric := in.Metrics[i]
	if metric.RatioOf != "" || metric.WinsOf != "" || metric.Contest != "" {
		return metric, fmt.Errorf("%s compares one policy with another, and each is tuned alone; name %s",
			metric.Name, cmp.Or(metric.RatioOf, metric.WinsOf, "a metric that one run measures"))
	}
	return metric, nil
}

// Describe says in a line what is looked for.
func (g *Goal) Describe() string {
	text := g.verb() + " " + g.Objective
	var bounds, ranges []string
	for _, b := range g.Bounds {
		bounds = append(bounds, fmt.Sprint(b.Metric, " ", b.Relation, " ", b.Limit))
	}
	if bounds != nil {
		text += " subject to " + strings.Join(bounds, " and ")
	}
	for _, r := range g.Ranges {
		ranges = append(ranges, r.describe())
	}
	return text + ", over " + strings.Join(ranges, " and ")
}
