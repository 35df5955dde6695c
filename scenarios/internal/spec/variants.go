package spec

import (
	"fmt"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
)

// A Variant is one case at one point of the sweep.
type Variant struct {
	// Tree is the scenario with the changes made, and without the keys of Study.
	Tree document.Table
	// Case is nil if the study has no cases.
	Case *string
	// Point has the swept values as they are shown, by key.
	Point document.Table

	// setBy says, for each key that has been changed, whether a case or the sweep did so.
	setBy map[string]string
}

// Where names the variant at the start of an error. It is empty if the study has no other variant.
func (v *Variant) Where() string {
	var parts []string
	if v.Case != nil {
		parts = append(parts, fmt.Sprintf("case %q", *v.Case))
	}
	if len(v.Point) > 0 {
		parts = append(parts, PointName(v.Point))
	}
	if parts == nil {
		return ""
	}
	return "with " + strings.Join(parts, " and ") + ": "
}

// Variants gives a list for each point of the sweep, which has a variant for each case.
// The swept key that is first in order of name changes slowest.
func (s *Study) Variants(tree document.Table) ([][]*Variant, error) {
	axes, err := readAxes(s.Sweep)
	if err != nil {
		return nil, document.At("sweep", err)
	}
	cases := s.Cases
	if cases == nil {
		cases = []Case{{}}
	}
	points := countPoints(axes)
	if points*len(cases) > MaxVariants {
		return nil, fmt.Errorf(
			"the sweep and the cases make more than the limit of %d configurations; list fewer values", MaxVariants)
	}
	base := document.Without(tree, StudyKeys()...)
	byPoint := make([][]*Variant, points)
	for point := range points {
		for _, c := range cases {
			v := &Variant{Tree: document.Clone(base), setBy: map[string]string{}}
			if err := v.applyCase(c); err != nil {
				return nil, err
			}
			if err := v.applyPoint(axes, point); err != nil {
				return nil, err
			}
			byPoint[point] = append(byPoint[point], v)
		}
	}
	return byPoint, nil
}

func (v *Variant) applyCase(c Case) error {
	if c.Label != "" {
		v.Case = &c.Label
	}
	changes := document.Flatten(c.Set)
	for _, key := range document.Keys(changes) {
		if err := v.set("cases."+c.Label, key, changes[key]); err != nil {
			return err
		}
	}
	return nil
}

// applyPoint sets each swept key.
func (v *Variant) applyPoint(axes []axis, point int) error {
	values, shown := valuesAt(axes, point)
	v.Point = shown
	for _, a := range axes {
		if err := v.set("sweep", a.key, values[a.key]); err != nil {
			return err
		}
	}
	return nil
}

// set changes one key on behalf of a case or the sweep. It refuses a change that would undo an earlier one.
func (v *Variant) set(setter, key string, value any) error {
	if err := refuseStudyKey(key); err != nil {
		return document.At(setter, err)
	}
	canonical, err := document.Set(v.Tree, key, value)
	if err != nil {
		return fmt.Errorf("%s: %w", setter, err)
	}
	for _, earlier := range document.Keys(v.setBy) {
		if earlier == canonical || strings.HasPrefix(earlier, canonical+".") {
			return fmt.Errorf("%s: %s is also set in %s; keep it in one place", setter, key, v.setBy[earlier])
		}
	}
	v.setBy[canonical] = setter
	return nil
}
