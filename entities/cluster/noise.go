package cluster

func (c *Cluster) noiseOf(t *task) float64 {
	if c.noise == nil {
		return 1
	}
	return c.noise(&t.Task)
}

// disturb gives a task its real length. That happens as it starts, so that no scheduler can see it coming.
func (m *machine) disturb(t *task) {
	c, whole := m.cluster, t
	if t.stage == part {
		whole = c.tasks.at(c.gangs.all[t.ID].task)
	}
	t.Length *= c.noise(&whole.Task)
	m.surprise()
}
