package scaling

import "github.com/virga/virga/entities/cluster"

type governor func(cluster.HostLoad) int

func (g governor) Level(load cluster.HostLoad) int { return g(load) }

// Performance always takes the highest frequency.
func Performance() cluster.Governor {
	return governor(func(load cluster.HostLoad) int { return len(load.Levels) - 1 })
}

// Powersave always takes the lowest.
func Powersave() cluster.Governor { return governor(func(cluster.HostLoad) int { return 0 }) }

// OndemandOptions are those of Ondemand.
type OndemandOptions struct {
	Limit float64 `key:"limit" above:"0" max:"1" doc:"how busy the host, and its busiest core, may be at a frequency"`
}

// Ondemand takes the lowest frequency that keeps the load within a limit.
func Ondemand(o OndemandOptions) cluster.Governor {
	return governor(func(load cluster.HostLoad) (level int) {
		for level < len(load.Levels)-1 && max(load.Demand, load.Busiest) > o.Limit*load.Levels[level].Speed {
			level++
		}
		return level
	})
}
