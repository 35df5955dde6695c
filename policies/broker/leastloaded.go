package broker

import "github.com/virga/virga/entities/federation"

// LeastLoaded sends each task to the site with the fewest tasks for each core, counting those that are on their way
// there. Ties go to the earlier site.
func LeastLoaded(o Options) federation.Broker { return &leastLoaded{siteFilter{options: o}} }

type leastLoaded struct{ siteFilter }

func (b *leastLoaded) Route(r *federation.Request) federation.Decision {
	return federation.Decision{Site: r.LeastLoaded(func(site int) bool { return b.allows(r, site) })}
}
