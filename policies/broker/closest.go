package broker

import "github.com/virga/virga/entities/federation"

// Closest sends each task to the closest site whose machines are large enough for it, whatever the load there.
func Closest(o Options) federation.Broker { return &closest{siteFilter{options: o}} }

type closest struct{ siteFilter }

func (b *closest) Route(r *federation.Request) federation.Decision {
	return federation.Decision{Site: b.closestThat(r, r.Accepts)}
}
