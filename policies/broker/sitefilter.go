// Package broker has the policies that pick the site of each task.
package broker

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/federation"
)

// Options limits the sites that a broker may use. A task for which none is left is refused.
type Options struct {
	Sites        []string     `key:"sites" doc:"the sites, or groups of sites, that the broker may use; by default all"`
	MaxRoundTrip *engine.Time `key:"max_round_trip" doc:"the longest round trip from a task's origin to its site; 0 keeps each task at its origin"`
}

// NamedSites lists the names of sites and groups in the options, so that a scenario can check them before any run.
func (o Options) NamedSites() []string { return o.Sites }

// A siteFilter knows which sites a broker's options leave to each origin.
type siteFilter struct {
	options Options
	// excluded names sites and groups that are left out, whatever the options say.
	excluded []string

	isNamed   []bool   // by site; nil until the first request
	closest   [][]int  // by origin; each list is made when it is first needed
	pathsFrom []*paths // by origin; each is made when it is first needed
}

// allows reports whether the options let a task go to a site.
func (f *siteFilter) allows(r *federation.Request, site int) bool {
	if f.isNamed == nil {
		f.findNamedSites(r)
	}
	return f.isNamed[site] && f.isNearEnough(r, site)
}

func (f *siteFilter) findNamedSites(r *federation.Request) {
	f.isNamed = sitesNamed(r, f.options.Sites)
	if len(f.excluded) > 0 {
		for site, isExcluded := range sitesNamed(r, f.excluded) {
			f.isNamed[site] = f.isNamed[site] && !isExcluded
		}
	}
}

func (f *siteFilter) isNearEnough(r *federation.Request, site int) bool {
	limit := f.options.MaxRoundTrip
	return limit == nil || site == r.Origin() || *limit > 0 && r.RoundTrip(site) <= *limit
}

// sites lists the sites with machines that the options allow, the closest first. The caller must not change the list.
func (f *siteFilter) sites(r *federation.Request) []int {
	if f.closest == nil {
		f.closest = make([][]int, r.Sites())
	}
	if known := f.closest[r.Origin()]; known != nil {
		return known
	}
	all := r.Closest()
	sites := all[:sort.Search(len(all), func(i int) bool { return !f.isNearEnough(r, all[i]) })]
	if len(f.options.Sites)+len(f.excluded) > 0 {
		allowed := []int{}
		for _, site := range sites {
			if f.allows(r, site) {
				allowed = append(allowed, site)
			}
		}
		sites = allowed
	}
	f.closest[r.Origin()] = sites
	return sites
}

// closestThat gives the closest allowed site that passes a test, or federation.NoSite.
// The test must fail for a site that does not accept the task.
func (f *siteFilter) closestThat(r *federation.Request, passes func(site int) bool) int {
	// The origin is tried first, so that an origin which serves its own tasks never needs a list of all the sites.
	if origin := r.Origin(); f.allows(r, origin) && passes(origin) {
		return origin
	}
	sites := f.sites(r)
	if i := slices.IndexFunc(sites, passes); i >= 0 {
		return sites[i]
	}
	return federation.NoSite
}

// closestWithRoom gives the closest allowed site with room or, if all are full, the closest that accepts the task.
func (f *siteFilter) closestWithRoom(r *federation.Request) int {
	if site := f.closestThat(r, r.HasRoom); site != federation.NoSite {
		return site
	}
	return f.closestThat(r, r.Accepts)
}

// sitesNamed says of each site whether it or its group has one of some names. Without names, that is true of all.
// It fails the run if a name is unknown.
func sitesNamed(r *federation.Request, names []string) []bool {
	isUsed := map[string]bool{}
	for _, name := range names {
		isUsed[spelling(name)] = false
	}
	isNamed := slices.Repeat([]bool{len(names) == 0}, r.Sites())
	for site := range isNamed {
		state := r.Site(site)
		for _, name := range []string{spelling(state.Name), spelling(state.Group)} {
			if _, isListed := isUsed[name]; isListed && name != "" {
				isUsed[name] = true
				isNamed[site] = true
			}
		}
	}
	for _, name := range names {
		if !isUsed[spelling(name)] {
			r.Fail(fmt.Errorf("the broker's options name %q, but no site or group of sites has that name", name))
		}
	}
	return isNamed
}

// spelling is the same for names that a scenario takes to be the same, which may differ in letter case and in how they
// join words.
func spelling(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return strings.ReplaceAll(strings.ReplaceAll(name, "-", "_"), " ", "_")
}
