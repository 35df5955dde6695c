package sites

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/cloud"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/workload"
)

// A Part is the sites of a scenario with their inputs read.
type Part struct {
	keys   Keys
	places *places
	sites  []site
	// withMachines lists the sites that have a cloud. They are the parts of the joined platform, in order.
	withMachines []int
	// sitesUsing counts the sites that take their policy for a slot from [policies].
	sitesUsing map[policies.Slot]int
	// grids has the price and the carbon of each [[sites]] table.
	grids []cloud.Grid

	links   *links
	origins []origin // by source
	moves   moves
	// originFiles says what was read from the files that origins are taken from.
	originFiles []inputs.Account

	// whole is a cloud of all the machines together. It measures the run, and is never built.
	whole    *cloud.Part
	machines *platform.Platform
	tasks    *workload.Workload
	cache    *inputs.Cache
}

// A site is a place with its machines.
type site struct {
	*place
	energy cloud.Energy
	// These are nil for a site that only sends tasks.
	machines *platform.Platform
	cloud    *cloud.Part
	// policies has those that the site has in place of the scenario's.
	policies run.LineUp
}

func (s *site) hasPrice() bool  { return s.energy.Price != nil }
func (s *site) hasCarbon() bool { return s.energy.Carbon != nil }
func (s *site) isMetered() bool { return s.machines.Metered() }

// A Setting is what the sites need to know of the rest of their scenario.
type Setting struct {
	Seed     uint64
	Until    engine.Time
	Cache    *inputs.Cache
	Registry []policies.Policy
	// PrepareWorkload is called once, with the machines of all the sites.
	PrepareWorkload func(joined *platform.Platform) (*workload.Workload, error)
}

// Prepare makes the part, and finds the faults that the keys alone do not show.
func Prepare(keys Keys, setting Setting) (p *Part, err error) {
	p = &Part{keys: keys, cache: setting.Cache}
	if p.places, err = listPlaces(keys.Sites, p.cache); err != nil {
		return nil, err
	}
	if p.links, err = resolveLinks(p.places, keys.WAN, p.cache); err != nil {
		return nil, err
	}
	if p.moves, err = resolveMoves(p.places); err != nil {
		return nil, err
	}
	shares, err := divideMachines(&keys, p.places)
	if err != nil {
		return nil, err
	}
	if err := p.preparePlatforms(shares); err != nil {
		return nil, err
	}
	if p.tasks, err = setting.PrepareWorkload(p.machines); err != nil {
		return nil, err
	}
	if err := p.readGrids(); err != nil {
		return nil, err
	}
	if err := p.prepareClouds(shares, setting); err != nil {
		return nil, err
	}
	for _, source := range p.tasks.Sources() {
		o, err := p.originOf(source)
		if err != nil {
			return nil, err
		}
		p.origins = append(p.origins, o)
	}
	return p, cmp.Or(p.checkClocks(), p.checkLatencies())
}

func (p *Part) preparePlatforms(shares []share) (err error) {
	var parts []*platform.Platform
	p.sites = make([]site, len(shares))
	for number := range p.sites {
		s, keys := &p.sites[number], shares[number].machines
		s.place = &p.places.all[number]
		if keys.Empty() {
			continue
		}
		if err := keys.Validate(); err != nil {
			return s.errorIn(err)
		}
		if s.machines, err = platform.Prepare(keys, p.cache); err != nil {
			return err
		}
		p.withMachines = append(p.withMachines, number)
		parts = append(parts, s.machines)
	}
	p.machines = platform.Join(parts, &p.keys.Machines)
	return checkMigration(&p.keys.Cloud, shares)
}

// energyOf takes from [energy] what a site's own energy leaves out.
func (p *Part) energyOf(keys *Site) cloud.Energy {
	own, shared := keys.Energy, p.keys.Cloud.Energy
	return cloud.Energy{
		Price:  cmp.Or(own.Price, shared.Price),
		Carbon: cmp.Or(own.Carbon, shared.Carbon),
		PUE:    cmp.Or(own.PUE, shared.PUE),
	}
}

func (p *Part) readGrids() error {
	// A fault in [energy] must not be blamed on the first site that takes its keys.
	if _, err := cloud.ReadGrid(&p.keys.Cloud.Energy, p.cache); err != nil {
		return err
	}
	for i := range p.keys.Sites {
		keys := &p.keys.Sites[i]
		energy := p.energyOf(keys)
		for _, signal := range []*cloud.Signal{energy.Price, energy.Carbon} {
			if signal != nil && signal.Train.Given() {
				return document.Errorf("sites."+keys.Name, "a site's series cannot be divided for training; "+
					"remove train from the series, and choose its start with from")
			}
		}
		grid, err := cloud.ReadGrid(&energy, p.cache)
		if err != nil {
			return document.At("sites."+keys.Name, err)
		}
		p.grids = append(p.grids, grid)
	}
	return nil
}

func (p *Part) prepareClouds(shares []share, setting Setting) (err error) {
	own := cloud.Setting{Workload: p.tasks, Seed: setting.Seed, Until: setting.Until, Cache: p.cache}
	for _, number := range p.withMachines {
		s := &p.sites[number]
		s.energy = p.energyOf(s.keys)
		own.Platform = s.machines
		own.Grid = p.grids[s.table]
		if s.cloud, err = cloud.Prepare(shares[number].cloudKeys(p.keys.Cloud, s.energy), own); err != nil {
			return s.errorIn(err)
		}
		if err := s.readPolicies(setting.Registry); err != nil {
			return err
		}
	}
	p.countSitesUsing()
	own.Platform = p.machines
	p.whole = cloud.Whole(p.keys.Cloud, own)
	return nil
}

// checkLatencies finds a way that tasks could take, and whose latency the scenario has left out among others.
func (p *Part) checkLatencies() error {
	destinations := slices.DeleteFunc(slices.Clone(p.withMachines), func(i int) bool { return p.sites[i].keys.Private })
	if p.links.table != nil {
		return p.links.checkTable(p.possibleSenders(destinations), destinations)
	}
	from, to, found := p.links.firstGap(p.possibleOrigins(), destinations)
	if !found {
		return nil
	}
	missing := fmt.Sprintf("no link gives the round trip between %s and %s", from.name, to.name)
	if p.links.usesCoordinates() {
		return document.Errorf("wan", "%s, and they do not both have coordinates; give them those, "+
			"or add a [[wan.links]] table or wan.round_trip", missing)
	}
	p.cache.Warn("%s, so that way takes no time; add a [[wan.links]] table, or give wan.round_trip", missing)
	return nil
}

// Describe says what sites, machines and tasks an instance has.
func (p *Part) Describe(instance draws.Instance) []string {
	sites := study.Count(len(p.sites), "site")
	if p.moves.visited != nil {
		sites += fmt.Sprintf(", with users moving among %d", len(p.moves.visited))
	}
	return slices.Concat([]string{sites}, p.machines.Describe(instance), p.tasks.Describe(instance))
}

// Random reports whether replications have different machines, tasks, origins or moves.
func (p *Part) Random() bool {
	return p.whole.Random() || p.moves.visited != nil || slices.ContainsFunc(p.origins, origin.random) ||
		slices.ContainsFunc(p.sites, func(s site) bool { return s.hasRandomPolicy() })
}

// Inputs identifies the files that the sites take their places, latencies and signals from.
func (p *Part) Inputs() (digests []any) {
	for _, file := range p.filesOfPlaces() {
		digests = append(digests, file.Digest)
	}
	for _, grid := range p.grids {
		digests = append(digests, grid.SHA256)
	}
	return digests
}

// Accounts says what was read from each file but those of tasks. It may be called only while planning.
func (p *Part) Accounts() (accounts []inputs.Account) {
	accounts = p.filesOfPlaces()
	for _, number := range p.withMachines {
		accounts = append(accounts, p.sites[number].machines.Accounts(p.cache)...)
	}
	for _, grid := range p.grids {
		accounts = append(accounts, grid.Accounts...)
	}
	// The members of a group, and the sites that take their signals from [energy], have read the same.
	seen := map[string]bool{}
	return slices.DeleteFunc(accounts, func(a inputs.Account) bool {
		digest := study.Digest(a)
		isRepeat := seen[digest]
		seen[digest] = true
		return isRepeat
	})
}

// anySite reports whether some site with machines passes a test.
func (p *Part) anySite(test func(*site) bool) bool {
	return slices.ContainsFunc(p.withMachines, func(number int) bool { return test(&p.sites[number]) })
}

// groupHasMachines reports whether some site of a [[sites]] table has machines.
func (p *Part) groupHasMachines(table int) bool {
	members := p.places.named[table]
	i, _ := slices.BinarySearch(p.withMachines, members[0])
	return i < len(p.withMachines) && p.sites[p.withMachines[i]].table == table
}
