package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// This file says which users and accounts gain under each contender, and which lose.

// A tenantView has the users, or the accounts, under each contender of a setting.
type tenantView struct {
	*setting
	kind     string // "user" or "account"
	resource string
	list     func(*study.Tenants) study.TenantList
	// sides has the references first. names has the tenants, those with the most tasks first.
	sides []*tenantSide
	names []string
}

// A tenantSide is the tenants under one contender.
type tenantSide struct {
	contender
	// sums adds up each tenant's rows over the replications.
	sums map[string]study.TenantRow
	// baseline is the side that this one is compared with, or nil.
	baseline *tenantSide
}

// tenantViews gives the accounts and then the users, each if there are several.
func (r *Report) tenantViews(s *setting) (views []*tenantView) {
	for _, v := range []*tenantView{
		{setting: s, kind: "account", list: func(t *study.Tenants) study.TenantList { return t.Accounts }},
		{setting: s, kind: "user", list: func(t *study.Tenants) study.TenantList { return t.Users }},
	} {
		v.addSides(!r.Plan.RecordHasOtherPace)
		if len(v.names) > 1 {
			views = append(views, v)
		}
	}
	return views
}

// addSides compares each contender with its record if that is fair and there is one, and otherwise with the first.
func (v *tenantView) addSides(usesRecord bool) {
	hasTenants := func(c contender) bool { return len(c.Records) > 0 && c.Records[0].Tenants != nil }
	measured := filter(v.contenders, hasTenants)
	tasks := map[string]int{}
	records := map[*study.Result]*tenantSide{}
	var first *tenantSide
	for _, c := range filter(measured, contender.isReference) {
		side := v.newSide(c, tasks)
		// The cases of a study each repeat the record, which is mostly the same in all.
		if len(v.sides) > 0 && !slices.ContainsFunc(v.names, side.differsFrom(v.sides[0])) {
			side = v.sides[0]
			side.name = c.Label
		} else {
			v.sides = append(v.sides, side)
		}
		records[c.Result] = side
		v.names = study.ByCount(tasks)
	}
	for _, c := range filter(measured, func(c contender) bool { return !c.isReference() }) {
		side := v.newSide(c, tasks)
		side.baseline = first
		if record := records[v.recordOf(c)]; record != nil && usesRecord {
			side.baseline = record
		}
		first = cmp.Or(first, side)
		v.sides = append(v.sides, side)
	}
	v.names = study.ByCount(tasks)
}

// newSide also adds to the tenants' counts of tasks.
func (v *tenantView) newSide(c contender, tasks map[string]int) *tenantSide {
	side := &tenantSide{contender: c, sums: map[string]study.TenantRow{}}
	for _, record := range c.Records {
		v.resource = record.Tenants.Resource
		for _, row := range v.list(record.Tenants).Rows {
			tasks[row.Name] += row.Tasks
			sum := side.sums[row.Name]
			row.Used += sum.Used
			row.Tasks += sum.Tasks
			row.Undone += sum.Undone
			row.Measured += sum.Measured
			row.Waited += sum.Waited
			side.sums[row.Name] = row
		}
	}
	return side
}

func (side *tenantSide) differsFrom(other *tenantSide) func(name string) bool {
	return func(name string) bool { return side.sums[name].Waited != other.sums[name].Waited }
}

// wait is a tenant's mean wait, in seconds.
func (side *tenantSide) wait(name string) (mean float64, isKnown bool) {
	sum := side.sums[name]
	return sum.Waited / float64(max(1, sum.Measured)), sum.Measured > 0
}

// change is by how much a tenant's mean wait is longer than under the baseline. It is 0 if either is unknown.
func (side *tenantSide) change(name string) float64 {
	if side.baseline == nil {
		return 0
	}
	const rounding = 1e-9
	after, hasAfter := side.wait(name)
	before, hasBefore := side.baseline.wait(name)
	if !hasAfter || !hasBefore || math.Abs(after-before) <= rounding*before {
		return 0
	}
	return after - before
}

func (v *tenantView) compared() []*tenantSide {
	return filter(v.sides, func(side *tenantSide) bool { return side.baseline != nil })
}

const mostAffectedCaption = "Shown are those whose total wait falls most, and those whose total wait rises most."

// mostAffected gives the tenants whose total wait changes most under a side, and if it can as many that gain as that
// lose. They are in the order of the change in their mean wait, from the greatest gain.
func (v *tenantView) mostAffected(limit int, side *tenantSide) []string {
	effect := func(name string) float64 { return side.change(name) * float64(side.sums[name].Measured) }
	names := slices.Clone(v.names)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(effect(a), effect(b)) })
	gainers := filter(names, func(name string) bool { return effect(name) < 0 })
	losers := filter(names, func(name string) bool { return effect(name) > 0 })
	slices.Reverse(losers)
	gainers = firstN(gainers, max(limit/2, limit-len(losers)))
	unaffected := filter(names, func(name string) bool { return effect(name) == 0 })
	names = firstN(slices.Concat(gainers, losers, unaffected), limit)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(side.change(a), side.change(b)) })
	return names
}

// waitUnit suits the waits of some tenants under every side.
func (v *tenantView) waitUnit(names []string) (unit string, seconds float64) {
	longest := 0.0
	for _, side := range v.sides {
		for _, name := range names {
			wait, _ := side.wait(name)
			longest = max(longest, wait)
		}
	}
	const minute, hour = 60, 3600
	switch {
	case longest > 3*hour:
		return "h", hour
	case longest > 10*minute:
		return "min", minute
	}
	return "s", 1
}

func (v *tenantView) heading() string { return "Mean wait by " + v.kind }

// table has a row for each of the tenants that the last side affects most, and a column for each side.
func (v *tenantView) table(rows int) *table {
	names := v.mostAffected(rows, v.sides[len(v.sides)-1])
	t := newTable(len(names))
	title := v.kind
	if len(names) < len(v.names) {
		title = fmt.Sprintf("%s (%d of %d)", v.kind, len(names), len(v.names))
		t.Caption = "Each run's tenants.csv has all the " + v.kind + "s."
		if len(v.compared()) > 0 {
			t.Caption = joinSentences(mostAffectedCaption, t.Caption)
		}
	}
	t.addTextColumn(title, func(i int) string { return names[i] })
	add := func(head column, text func(name string) string) {
		cells := make([]cell, len(names))
		for i, name := range names {
			cells[i].Value = text(name)
		}
		t.addColumn(head, cells)
	}
	add(column{Title: "tasks", Definition: "The number of tasks that arrive in an average run."},
		v.rangeOf(formatCount, func(sum study.TenantRow, runs float64) float64 { return float64(sum.Tasks) / runs }))
	percent := func(share float64) string { return study.Fixed(100*share, 1) }
	add(column{Title: "entitled", Unit: study.Share, Definition: "The part of the cluster that its shares give it."},
		v.rangeOf(percent, func(sum study.TenantRow, _ float64) float64 { return sum.Entitled }))
	add(column{Title: "used", Unit: study.Share, Definition: "Its part of all the " + v.resource + " time used."},
		v.rangeOf(percent, func(sum study.TenantRow, runs float64) float64 { return sum.Used / runs }))
	unit, seconds := v.waitUnit(names)
	for _, side := range v.sides {
		head := contenderColumn(side.contender, study.Metric{Title: "mean wait", Unit: unit})
		if side.baseline != nil {
			head.Definition += " In brackets is the change against " + quoted(side.baseline.name) + "."
		}
		add(head, func(name string) string { return side.describeWait(name, seconds) })
	}
	return t
}

// rangeOf gives the function that writes a tenant's figure, or the range of it where the sides differ.
func (v *tenantView) rangeOf(
	format func(float64) string, figure func(sum study.TenantRow, runs float64) float64,
) func(name string) string {
	return func(name string) string {
		var figures []float64
		for _, side := range v.sides {
			if sum, hasTenant := side.sums[name]; hasTenant {
				figures = append(figures, figure(sum, float64(len(side.Records))))
			}
		}
		if figures == nil {
			return "-"
		}
		return formatRange(format(slices.Min(figures)), format(slices.Max(figures)))
	}
}

// describeWait writes a mean wait in some unit. In brackets are its change, and the tasks that it leaves out.
func (side *tenantSide) describeWait(name string, unitSeconds float64) string {
	text, remark := "-", side.describeChange(name)
	if wait, isKnown := side.wait(name); isKnown {
		text = study.Fixed(wait/unitSeconds, 2)
	}
	if undone := side.sums[name].Undone; undone > 0 {
		if remark != "" {
			remark += ", "
		}
		remark += formatCount(float64(undone)/float64(len(side.Records))) + " undone"
	}
	if remark == "" {
		return text
	}
	return text + " (" + remark + ")"
}

// describeChange is empty if there is no change, or if the baseline has no wait.
func (side *tenantSide) describeChange(name string) string {
	change := side.change(name)
	if change == 0 {
		return ""
	}
	switch before, _ := side.baseline.wait(name); {
	case before == 0:
		return ""
	case change >= before:
		return formatRatio(1+change/before) + "×"
	default:
		return formatSigned(100*change/before, 0, "%")
	}
}

// findings has a sentence for each of the first compared sides.
func (v *tenantView) findings() (sentences []string) {
	const maxSentences = 4
	for _, side := range firstN(v.compared(), maxSentences) {
		byChange := func(a, b string) int { return cmp.Compare(side.change(a), side.change(b)) }
		describe := func(how string, sign float64, most string) string {
			count := len(filter(v.names, func(name string) bool { return sign*side.change(name) > 0 }))
			unit, seconds := v.waitUnit([]string{most})
			change := math.Abs(side.change(most)) / seconds
			by := "by " + study.Fixed(change, decimalsFor(change, 2)) + " " + unit
			switch count {
			case 0:
				return "none waits " + how
			case 1:
				return fmt.Sprintf("1 waits %s (%s, %s)", how, quoted(most), by)
			}
			return fmt.Sprintf("%d wait %s (%s most, %s)", count, how, quoted(most), by)
		}
		winner, loser := slices.MinFunc(v.names, byChange), slices.MaxFunc(v.names, byChange)
		effect := "no " + v.kind + "'s mean wait changes"
		if side.change(winner) != 0 || side.change(loser) != 0 {
			effect = fmt.Sprintf("of %s, %s and %s",
				study.Count(len(v.names), v.kind), describe("less", -1, winner), describe("longer", +1, loser))
		}
		sentences = append(sentences,
			fmt.Sprintf("With %s in place of %s, %s.", quoted(side.name), quoted(side.baseline.name), effect))
	}
	return sentences
}

// writeTenants writes the tables of one setting to the terminal.
func (r *Report) writeTenants(w io.Writer, s *setting) {
	const rows, columns = 12, 8
	for _, v := range r.tenantViews(s.withFirstContenders(columns)) {
		writeSection(w, v.heading(), s, v.table(rows))
		writeLines(w, v.findings()...)
	}
}

// addTenantTables adds the tables of one setting.
func (p *page) addTenantTables(position int, s *setting) {
	const rows = 20
	add := sectionAdder(position, s)
	for _, v := range p.tenantViews(s) {
		t := v.table(rows)
		add(&p.BeforeCharts, t, v.heading(), joinSentences(
			joinSentences(v.findings()...), t.Caption, s.beyondLimitCaption()))
	}
}
