package measure

// Groups keeps a tally for each group of tasks, by the group's name.
type Groups map[string]*Tally

// Tally gives the tally of a group, which it makes if the group is new.
func (g Groups) Tally(name string) *Tally {
	if g[name] == nil {
		g[name] = new(Tally)
	}
	return g[name]
}

// Metrics gives the metrics of each group, with its energy if the machines have power curves.
func (g Groups) Metrics(metered bool) map[string]map[string]float64 {
	byGroup := map[string]map[string]float64{}
	for name, tally := range g {
		metrics := tally.Metrics()
		if metered {
			metrics["energy_kwh"] = tally.joules / JoulesPerKWh
		}
		byGroup[name] = metrics
	}
	return byGroup
}
