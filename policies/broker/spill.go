package broker

import "github.com/virga/virga/entities/federation"

// Spill sends each task to the closest site with room. If all are full it picks the closest, which then queues the
// task, passes it on or refuses it. On a tree of sites, this is iFogSim's edge-ward order.
func Spill(o Options) federation.Broker { return &spill{siteFilter{options: o}} }

type spill struct{ siteFilter }

func (b *spill) Route(r *federation.Request) federation.Decision {
	return federation.Decision{Site: b.closestWithRoom(r)}
}
