package broker

import (
	"encoding/binary"
	"slices"

	"github.com/virga/virga/entities/federation"
)

// RoundRobinOptions configures RoundRobin.
type RoundRobinOptions struct {
	Options
	SkipFull bool `key:"skip_full" doc:"pass over a site that is full, unless all are"`
}

// RoundRobin deals tasks to the sites in their listed order, and passes over a site whose machines are too small.
// Origins that may use the same sites share one turn.
func RoundRobin(o RoundRobinOptions) federation.Broker {
	return &roundRobin{siteFilter: siteFilter{options: o.Options}, skipFull: o.SkipFull}
}

type roundRobin struct {
	siteFilter
	skipFull bool
	byOrigin []*rotation
	bySites  map[string]*rotation
}

// A rotation is some sites that take turns.
type rotation struct {
	sites []int
	next  int // an index of sites
}

func (b *roundRobin) Route(r *federation.Request) federation.Decision {
	turns := b.rotationOf(r)
	if b.skipFull {
		if site := turns.take(r.HasRoom); site != federation.NoSite {
			return federation.Decision{Site: site}
		}
	}
	return federation.Decision{Site: turns.take(r.Accepts)}
}

func (b *roundRobin) rotationOf(r *federation.Request) *rotation {
	if b.byOrigin == nil {
		b.byOrigin = make([]*rotation, r.Sites())
		b.bySites = map[string]*rotation{}
	}
	if known := b.byOrigin[r.Origin()]; known != nil {
		return known
	}
	sites := slices.Sorted(slices.Values(b.sites(r)))
	var key []byte
	for _, site := range sites {
		key = binary.AppendUvarint(key, uint64(site))
	}
	shared := b.bySites[string(key)]
	if shared == nil {
		shared = &rotation{sites: sites}
		b.bySites[string(key)] = shared
	}
	b.byOrigin[r.Origin()] = shared
	return shared
}

// take gives the next site that passes a test, or federation.NoSite.
func (t *rotation) take(passes func(site int) bool) int {
	for range t.sites {
		site := t.sites[t.next]
		t.next++
		if t.next == len(t.sites) {
			t.next = 0
		}
		if passes(site) {
			return site
		}
	}
	return federation.NoSite
}
