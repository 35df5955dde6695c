package broker

import "github.com/virga/virga/entities/federation"

// Home keeps each task at its origin, even if the machines there are too small for it. If the origin has no machines,
// or the options rule it out, the closest site that is left stands in for it.
func Home(o Options) federation.Broker { return &home{siteFilter{options: o}} }

type home struct{ siteFilter }

func (b *home) Route(r *federation.Request) federation.Decision {
	if origin := r.Origin(); b.allows(r, origin) && r.Accepts(origin) {
		return federation.Decision{Site: origin}
	}
	if sites := b.sites(r); len(sites) > 0 {
		return federation.Decision{Site: sites[0]}
	}
	return federation.Decision{Site: federation.NoSite}
}
