package sites

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/virga/virga/entities/federation"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads/trace"
)

// notInTable is the position of a site that the table of latencies lacks, or that is reached through a parent.
const notInTable = -1

// A latencyTable is the file of wan.trace, with the sites found in it.
type latencyTable struct {
	*trace.Latencies
	path string
	// positions has the position of each site among the file's names.
	positions []int
}

// readLatencyTable reads the file, and finds the sites in it. It gives nil if the path is empty.
func readLatencyTable(path string, sites []place, cache *inputs.Cache) (*latencyTable, error) {
	if path == "" {
		return nil, nil
	}
	file, err := cache.Latencies(path)
	if err != nil {
		return nil, document.At("wan.trace", err)
	}
	t := &latencyTable{Latencies: file, path: path}
	for i := range sites {
		position, err := t.find(&sites[i])
		if err != nil {
			return nil, err
		}
		t.positions = append(t.positions, position)
	}
	return t, nil
}

// find looks for a site's wan_name if it has one. Otherwise it looks for the site's name, and then for its group's.
func (t *latencyTable) find(site *place) (position int, err error) {
	if site.keys.Parent != "" {
		return notInTable, nil
	}
	if name := site.keys.WANName; name != "" {
		if position, err = t.Find(name); position == notInTable {
			err = fmt.Errorf("%s: %s", t.path, t.unknown(name))
		}
		return position, document.At(site.key("wan_name"), err)
	}
	if position, err = t.Find(site.name); position == notInTable {
		position, err = t.Find(site.keys.Name)
	}
	return position, document.At("wan.trace", err)
}

// unknown says that the file lacks a name, and which it has instead.
func (t *latencyTable) unknown(name string) string {
	position, err := document.Choose("place", name, t.Names)
	if err == nil {
		return fmt.Sprintf("%q is written %q there", name, t.Names[position])
	}
	return fmt.Sprintf("%.600s", err)
}

// positionOf gives a site's position among the file's names. The table may be nil, and then has no site.
func (t *latencyTable) positionOf(site int) int {
	if t == nil {
		return notInTable
	}
	return t.positions[site]
}

// governs reports whether the table must give the way between two sites. It says nothing of two sites at one place.
func (t *latencyTable) governs(from, to int) bool {
	return t != nil && (t.positions[from] != t.positions[to] || t.positions[from] == notInTable)
}

// way gives the way between two sites. It has the given bandwidth where the table has none.
func (t *latencyTable) way(from, to int, bandwidth float64) way {
	roundTrip, ownBandwidth, ok, err := t.Between(t.positions[from], t.positions[to])
	return way{roundTrip: roundTrip, bandwidth: cmp.Or(ownBandwidth, bandwidth), hasRoundTrip: ok && err == nil}
}

// possibleSenders lists the sites that may send data to the destinations. Only in a workflow, or for a task that
// spills, does one of those send to another.
func (p *Part) possibleSenders(destinations []int) []int {
	senders := p.possibleOrigins()
	if p.tasks.HasWorkflows() || p.anySite(func(s *site) bool { return s.keys.WhenFull == "spill" }) {
		senders = append(senders, destinations...)
	}
	slices.Sort(senders)
	return slices.Compact(senders)
}

// checkTable requires a round trip for every way that data could take.
func (l *links) checkTable(senders, destinations []int) error {
	destinations = l.oneOfEachKind(destinations)
	for _, sender := range l.oneOfEachKind(senders) {
		for _, destination := range destinations {
			if !l.between(sender, destination).hasRoundTrip {
				return l.gapInTable(l.topOf(sender), l.topOf(destination))
			}
			if !l.between(destination, sender).hasRoundTrip {
				return l.gapInTable(l.topOf(destination), l.topOf(sender))
			}
		}
	}
	return nil
}

// topOf gives the site, or the ancestor of it, that has no parent.
func (l *links) topOf(site int) int {
	for l.parents[site] != federation.NoSite {
		site = l.parents[site]
	}
	return site
}

// gapInTable says why the table gives no round trip between two sites without parents.
func (l *links) gapInTable(from, to int) error {
	t := l.table
	if _, _, _, err := t.Between(t.positions[from], t.positions[to]); err != nil {
		return document.At("wan.trace", err)
	}
	missing := fmt.Sprintf("%s has no round trip between %s and %s", t.path, l.nameInTable(from), l.nameInTable(to))
	for _, number := range []int{from, to} {
		if t.positions[number] == notInTable {
			site := &l.places[number]
			return document.Errorf("wan.trace", "%s; give the site's name in that file as %s, or add a "+
				"[[wan.links]] table (%s)", missing, site.key("wan_name"), t.unknown(site.name))
		}
	}
	if t.positions[from] == t.positions[to] {
		return document.Errorf("wan.trace", "%s, which are one place there; give the round trip within a place as "+
			"wan.round_trip, or add a [[wan.links]] table", missing)
	}
	return document.Errorf("wan.trace", "%s; add that pair to the file, or add a [[wan.links]] table", missing)
}

// nameInTable gives a site's name, and that which it has in the table if that is another.
func (l *links) nameInTable(site int) string {
	name, position := l.places[site].name, l.table.positions[site]
	if position == notInTable || document.Same(name, l.table.Names[position]) {
		return name
	}
	return name + " (" + l.table.Names[position] + ")"
}

// usage counts the sites that are in the table, and the different places that they have there.
func (t *latencyTable) usage() (sites, places int) {
	used := slices.DeleteFunc(slices.Clone(t.positions), func(position int) bool { return position == notInTable })
	slices.Sort(used)
	return len(used), len(slices.Compact(used))
}

func (t *latencyTable) account() inputs.Account {
	content := study.Count(t.Pairs, "round trip") + " between " + study.Count(len(t.Names), "place")
	account := inputs.Account{Digest: t.SHA256, Read: inputs.ReadFrom([]string{t.path}, content)}
	account.AddWarnings(t.path, t.Warnings)
	account.Details = append(account.Details,
		"Each direction takes half of its own round trip, or half of the other direction's if it has none.")
	_, places := t.usage()
	account.Use = []string{"The sites are at " + study.Figure(float64(places)) + " of these places."}
	return account
}

// unusedTableKeys gives a warning for each key that has no effect, because there is a table of latencies or is none.
func (l *links) unusedTableKeys() (warnings []string) {
	for i := range l.places {
		site := &l.places[i]
		if site.keys.WANName != "" && (l.table == nil || site.keys.Parent != "") {
			warnings = append(warnings, site.key("wan_name")+" has no effect without wan.trace, or with a parent")
		}
	}
	if l.table == nil {
		return warnings
	}
	if sites, places := l.table.usage(); sites == places && l.wan.RoundTrip != nil {
		warnings = append(warnings, "wan.trace takes the place of wan.round_trip")
	}
	return warnings
}
