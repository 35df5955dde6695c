package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
)

// maxTrainingVariants limits the variants of [training], since each is checked and kept in memory.
const maxTrainingVariants = 2000

// A TrainingVariant is one part of the mix in [training], at one setting of the sweeps there.
// Without a mix and a sweep, [training] has a single variant.
type TrainingVariant struct {
	// Part is the name of the part, or is empty if there is no mix.
	Part string
	// Share is the share of the episodes that are of this variant.
	Share float64
	// Setting has the swept values as they are shown, by key.
	Setting document.Table

	// changes are tables of dotted keys. A later table overrides an earlier one.
	changes []document.Table
}

// Apply makes the variant's changes to a configuration.
func (v *TrainingVariant) Apply(tree document.Table) error {
	for _, changes := range v.changes {
		for _, key := range document.Keys(changes) {
			if top, _, _ := strings.Cut(key, "."); document.Same(top, "policies") {
				return errors.New("cannot change the policies; give a learner its options in [policies]")
			}
			if err := refuseStudyKey(key); err != nil {
				return err
			}
			if _, err := document.Set(tree, key, changes[key]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Where names the variant in an error. It is empty if [training] has no mix and no sweep.
func (v *TrainingVariant) Where() string {
	var names []string
	if v.Part != "" {
		names = append(names, "mix."+v.Part)
	}
	if len(v.Setting) > 0 {
		names = append(names, PointName(v.Setting))
	}
	return strings.Join(names, " and ")
}

// TrainingVariants lists the variants from which the episodes of a training are drawn.
func (s *Study) TrainingVariants() ([]TrainingVariant, error) {
	common := document.Flatten(s.Training)
	sweep, err := takeTable(common, "sweep")
	if err != nil {
		return nil, err
	}
	parts, err := takeMix(common)
	if err != nil {
		return nil, err
	}
	commonAxes, err := readAxes(sweep)
	if err != nil {
		return nil, document.At("sweep", err)
	}
	var totalWeight float64
	for _, part := range parts {
		totalWeight += part.Weight
	}
	var variants []TrainingVariant
	for _, part := range parts {
		axes := part.withCommonAxes(commonAxes)
		points := countPoints(axes)
		if len(variants)+points > maxTrainingVariants {
			return nil, fmt.Errorf("the mix and its sweeps make more than the limit of %d variants; list fewer values",
				maxTrainingVariants)
		}
		for point := range points {
			swept, shown := valuesAt(axes, point)
			variants = append(variants, TrainingVariant{
				Part:    part.name,
				Share:   part.Weight / totalWeight / float64(points),
				Setting: shown,
				changes: []document.Table{common, part.changes, swept},
			})
		}
	}
	return variants, nil
}

// A mixPart is one table of [training.mix].
type mixPart struct {
	Weight float64 `key:"weight" above:"0" max:"1e9"`

	name    string
	changes document.Table
	axes    []axis
}

// withCommonAxes gives the part's own axes, after those of the whole training for the keys that the part leaves open.
func (p *mixPart) withCommonAxes(common []axis) []axis {
	isSetByPart := func(a axis) bool {
		isSwept := slices.ContainsFunc(p.axes, func(own axis) bool { return document.Same(own.key, a.key) })
		return isSwept || document.Get(p.changes, a.key) != nil
	}
	return append(slices.DeleteFunc(slices.Clone(common), isSetByPart), p.axes...)
}

// takeMix removes the mix from the dotted keys of [training], and gives its parts in order of name.
// If there is no mix, it gives one part that changes nothing.
func takeMix(keys document.Table) (parts []mixPart, err error) {
	mix, err := takeTable(keys, "mix")
	if err != nil {
		return nil, err
	}
	for len(mix) > 0 {
		name, _, _ := strings.Cut(document.Keys(mix)[0], ".")
		changes, err := takeTable(mix, name)
		if err != nil {
			return nil, document.At("mix", err)
		}
		part, err := readMixPart(name, changes)
		if err != nil {
			return nil, document.At("mix."+name, err)
		}
		parts = append(parts, part)
	}
	if parts == nil {
		parts = []mixPart{{Weight: 1}}
	}
	return parts, nil
}

func readMixPart(name string, keys document.Table) (mixPart, error) {
	part := mixPart{Weight: 1, name: name}
	if weight := document.Get(keys, "weight"); weight != nil {
		if err := document.Decode(document.Table{"weight": weight}, &part); err != nil {
			return part, err
		}
	}
	part.changes = document.Without(keys, "weight")
	sweep, err := takeTable(part.changes, "sweep")
	if err != nil {
		return part, err
	}
	part.axes, err = readAxes(sweep)
	return part, document.At("sweep", err)
}

// takeTable removes the dotted keys that lie under a name, and gives them without that name.
func takeTable(keys document.Table, name string) (document.Table, error) {
	taken := document.Table{}
	for _, key := range document.Keys(keys) {
		top, rest, isDotted := strings.Cut(key, ".")
		if !document.Same(top, name) {
			continue
		}
		inner, isTable := keys[key].(document.Table)
		switch {
		case isDotted:
			taken[rest] = keys[key]
		case isTable:
			for innerKey, value := range document.Flatten(inner) {
				taken[innerKey] = value
			}
		default:
			return nil, document.Errorf(name, "must be a table; write training.sweep as a table of keys with "+
				"their values, and each part of the mix as [training.mix.NAME]")
		}
		delete(keys, key)
	}
	return taken, nil
}
