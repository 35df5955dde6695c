package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

// describePoint writes a point of the sweep, as in "hosts = 4, delay = 9 s".
func (r *Report) describePoint(point map[string]any) string { return r.describePointExcept(point, "") }

// describePointExcept is like describePoint, but it leaves out one key.
func (r *Report) describePointExcept(point map[string]any, omittedKey string) string {
	var parts []string
	for _, key := range r.sweptKeys {
		if key != omittedKey {
			value := formatValue(point[key])
			parts = append(parts, r.keyTitle(key)+" = "+value+r.unitAfter(key, value))
		}
	}
	return strings.Join(parts, ", ")
}

func (r *Report) keyTitle(key string) string { return r.Plan.KeyAxis(key).Title }

// listKeys names all the swept keys.
func (r *Report) listKeys() string {
	var titles []string
	for _, key := range r.sweptKeys {
		titles = append(titles, r.keyTitle(key))
	}
	return study.List(titles)
}

// unitAfter returns the unit that follows a value of a key, with a space before it.
// It is empty for a value such as "4 GiB", which has its own.
func (r *Report) unitAfter(key, value string) string {
	unit := r.Plan.KeyAxis(key).Unit
	if _, err := strconv.ParseFloat(value, 64); err != nil || unit == "" {
		return ""
	}
	return " " + unit
}

// describeSettings says where something holds, as in "at load = 0.5 and 0.7" or "at hosts = 4 with any load".
func (r *Report) describeSettings(settings []*setting) string {
	if len(settings) == len(r.settings) {
		return "at every setting"
	}
	return "at " + strings.Join(r.settingClauses(settings), ", and at ")
}

// describeSettingsAfterNot is like describeSettings, for a claim in which "not at every setting" would be ambiguous.
func (r *Report) describeSettingsAfterNot(settings []*setting) string {
	if len(settings) == len(r.settings) {
		return "at any setting"
	}
	return "at " + strings.Join(r.settingClauses(settings), ", or at ")
}

// settingClauses names some settings in as many clauses as a sentence can bear.
func (r *Report) settingClauses(settings []*setting) []string {
	const maxClauses = 4
	clauses := r.describeGrid(settings, r.sweptKeys)
	if len(clauses) > maxClauses {
		return append(clauses[:maxClauses-1], "others that the table shows")
	}
	return clauses
}

// describeGrid returns clauses that together name exactly the given settings, by their values of some keys.
// The values of the first key share a clause if they go with the same values of the other keys.
func (r *Report) describeGrid(settings []*setting, keys []string) (clauses []string) {
	key := keys[0]
	var byValue grouping[*setting]
	for _, s := range settings {
		byValue.add(formatValue(s.point[key]), s)
	}
	if len(keys) == 1 {
		return []string{r.describeValues(key, byValue.names)}
	}
	var byRest grouping[string]
	for _, value := range byValue.names {
		for _, rest := range r.describeGrid(byValue.members[value], keys[1:]) {
			byRest.add(rest, value)
		}
	}
	for _, rest := range byRest.names {
		clauses = append(clauses, r.describeValues(key, byRest.members[rest])+" with "+rest)
	}
	return clauses
}

// describeValues names some values of a swept key, as in "load = 0.1 to 0.4 and 0.9".
func (r *Report) describeValues(key string, values []string) string {
	var swept grouping[*setting]
	for _, s := range r.settings {
		swept.add(formatValue(s.point[key]), s)
	}
	if len(values) == len(swept.names) && len(values) > 1 {
		return "any " + r.keyTitle(key)
	}
	items := values
	if isMonotonic(swept.names) {
		items = joinNeighbours(values, swept.names)
	}
	return fmt.Sprintf("%s = %s%s", r.keyTitle(key), study.List(items), r.unitAfter(key, values[len(values)-1]))
}

// isMonotonic reports whether some values are numbers that only rise or only fall. Only then is a range unambiguous.
func isMonotonic(values []string) bool {
	var numbers []float64
	for _, value := range values {
		number, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return false
		}
		numbers = append(numbers, number)
	}
	if slices.IsSorted(numbers) {
		return true
	}
	slices.Reverse(numbers)
	return slices.IsSorted(numbers)
}

// joinNeighbours writes each long run of values that are neighbours in the sweep as a range.
func joinNeighbours(values, swept []string) (items []string) {
	const shortestRange = 4
	for len(values) > 0 {
		following := swept[slices.Index(swept, values[0]):]
		length := 1
		for length < min(len(values), len(following)) && values[length] == following[length] {
			length++
		}
		if length >= shortestRange {
			items = append(items, values[0]+" to "+values[length-1])
		} else {
			items = append(items, values[:length]...)
		}
		values = values[length:]
	}
	return items
}
