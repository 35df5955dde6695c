package placement

import "github.com/virga/virga/entities/cluster"

// PowerOptions are those of PowerAware.
type PowerOptions struct {
	WakeCost bool `key:"wake_cost" doc:"count the idle power of an empty host that could sleep"`
}

// PowerAware takes the host whose power would rise least. Ties go to the fuller host.
func PowerAware(o PowerOptions) cluster.Placer {
	return rule(func(r *cluster.Request) (int, bool) { return r.LeastPower(o.WakeCost) })
}
