package broker

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/entities/federation"
)

// FixedShareOptions configures FixedShare.
type FixedShareOptions struct {
	Options
	To        string             `key:"to" doc:"the site, or group of sites, that gets the share, even if sites leaves it out"`
	Share     float64            `key:"share" min:"0" max:"1" doc:"the probability that a task goes there"`
	BySource  map[string]float64 `key:"by_source" min:"0" max:"1" doc:"a table with the probabilities of the sources that have their own"`
	Otherwise string             `key:"otherwise" oneof:"home round-robin" doc:"the rule for the other tasks, over the other sites: home, or round-robin that passes over full sites"`
}

// NamedSites lists the names of sites and groups in the options.
func (o FixedShareOptions) NamedSites() []string { return append([]string{o.To}, o.Sites...) }

// NamedSources lists the names of sources in the options.
func (o FixedShareOptions) NamedSources() []string { return slices.Sorted(maps.Keys(o.BySource)) }

// Random returns true, because the broker draws a number for each task.
func (FixedShareOptions) Random() bool { return true }

// FixedShare sends a task with a set probability to the least loaded of some sites, however full they are, and
// otherwise follows a simple rule over the other sites. It is the rule of EdgeCloudSim's sample study.
func FixedShare(o FixedShareOptions) federation.Broker {
	others := siteFilter{options: o.Options, excluded: []string{o.To}}
	b := &fixedShare{
		options: o,
		toShare: LeastLoaded(Options{Sites: []string{o.To}, MaxRoundTrip: o.MaxRoundTrip}),
		toRest:  &home{others},
	}
	if o.Otherwise == "round-robin" {
		b.toRest = &roundRobin{siteFilter: others, skipFull: true}
	}
	return b
}

type fixedShare struct {
	options         FixedShareOptions
	toShare, toRest federation.Broker
	random          *rand.Rand
	shares          map[string]float64 // by the names that the workload has for its sources
}

func (b *fixedShare) Route(r *federation.Request) federation.Decision {
	if b.random == nil {
		b.random = r.Stream("fixed-share")
		b.shares = b.listShares(r)
	}
	share, isOwn := b.shares[r.Source()]
	if !isOwn {
		share = b.options.Share
	}
	if b.random.Float64() < share {
		if decision := b.toShare.Route(r); decision.Site != federation.NoSite {
			return decision
		}
	}
	return b.toRest.Route(r)
}

// listShares gives the probabilities of the sources that have their own. An unknown source fails the run.
func (b *fixedShare) listShares(r *federation.Request) map[string]float64 {
	shares := map[string]float64{}
	for _, name := range b.options.NamedSources() {
		i := slices.IndexFunc(r.Sources(), func(source string) bool { return spelling(source) == spelling(name) })
		if i < 0 {
			r.Fail(fmt.Errorf("the broker's by_source names %q, but the workload's sources are %q", name, r.Sources()))
			continue
		}
		shares[r.Sources()[i]] = b.options.BySource[name]
	}
	return shares
}
