package sites

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/cloud"
	"github.com/virga/virga/scenarios/internal/values"
)

// UnusedKeys gives a warning for each key that has no effect, and for each total that leaves some site out.
func (p *Part) UnusedKeys() (warnings []string) {
	warnings = p.whole.UnusedRecoveryKeys()
	for i := range p.sites {
		if s := &p.sites[i]; s.machines != nil {
			warnings = append(warnings, s.machines.UnusedKeys()...)
		} else if key := s.firstKeyForMachines(); key != "" && !p.groupHasMachines(s.table) {
			warnings = append(warnings, s.key(key)+" has no effect, since that site has no machines")
		}
	}
	if p.links.wan.WhenUserMoves != "" && p.moves.visited == nil {
		warnings = append(warnings, "wan.when_user_moves has no effect, since no site has a stay")
	}
	warnings = append(warnings, p.links.unusedTableKeys()...)
	if p.links.wan.PerKM != nil && !p.links.usesCoordinates() {
		warnings = append(warnings, "wan.round_trip_per_km has no effect, since no site has coordinates")
	}
	warnings = append(warnings, p.leftOut("energy.price", "energy cost", (*site).hasPrice)...)
	warnings = append(warnings, p.leftOut("energy.carbon", "carbon", (*site).hasCarbon)...)
	return append(warnings, p.leftOut("power curve", "energy", (*site).isMetered)...)
}

func (s *site) firstKeyForMachines() string {
	switch {
	case s.keys.Energy != cloud.Energy{}:
		return "energy." + values.FirstGiven(s.keys.Energy)
	case s.keys.Policies != nil:
		return "policies"
	case s.keys.MaxTasks > 0:
		return "max_tasks"
	case s.keys.WhenFull != "":
		return "when_full"
	}
	return ""
}

// leftOut warns if only some sites have what a total needs, since moving tasks to the others would look like a saving.
func (p *Part) leftOut(needed, total string, has func(*site) bool) []string {
	i := slices.IndexFunc(p.withMachines, func(number int) bool { return !has(&p.sites[number]) })
	if i < 0 || !p.anySite(has) {
		return nil
	}
	return []string{"the site " + p.sites[p.withMachines[i]].name + " has no " + needed + ", so the " + total +
		" leaves out what runs there"}
}
