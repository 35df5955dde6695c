package spec

import (
	"errors"
	"maps"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
)

// A Tuned is one [[tuned]] table, which changes some keys for a single combination. "virga tune" writes these tables.
type Tuned struct {
	Label string `key:"label"`
	Case  string `key:"case"`
	// At names the point of the sweep, as PointName does.
	At  string         `key:"at"`
	Set document.Table `key:"set"`
	// Nearest is true if no setting could win, so that these values only came nearest.
	Nearest bool `key:"nearest"`
}

// IsFor reports whether the table is for the combination with the given label in a variant.
func (t *Tuned) IsFor(v *Variant, label string) bool {
	return t.Label == label && t.Case == v.caseName() && t.At == PointName(v.Point)
}

// TunedTable gives the [[tuned]] table that sets some values for the combination with the given label.
func (v *Variant) TunedTable(label string, values document.Table, nearest bool) document.Table {
	table := document.Table{"label": label, "set": values}
	if v.Case != nil {
		table["case"] = *v.Case
	}
	if len(v.Point) > 0 {
		table["at"] = PointName(v.Point)
	}
	if nearest {
		table["nearest"] = true
	}
	return table
}

// caseName is empty if the study has no cases.
func (v *Variant) caseName() string {
	if v.Case == nil {
		return ""
	}
	return *v.Case
}

// Copy gives a variant that can be changed without changing this one.
func (v *Variant) Copy() *Variant {
	copied := *v
	copied.Tree = document.Clone(v.Tree)
	copied.setBy = maps.Clone(v.setBy)
	return &copied
}

// Tune gives a key its tuned value. It refuses a key that the case or the sweep has set.
func (v *Variant) Tune(key string, value any) error {
	const setter = "tune"
	if err := v.set(setter, key, value); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), setter+": ")) // The caller says which table has the key.
	}
	return nil
}
