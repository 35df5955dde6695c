package cluster

import "slices"

// reserve holds a machine's resources for a task that has been started before its data has come or its host is awake.
func (m *machine) reserve(id TaskID, t *task) {
	t.holds, t.next = true, TaskID(m.id)
	m.free, m.life.reserved = m.free.Minus(t.Need), append(m.life.reserved, id)
	if audit := m.cluster.audit; audit != nil {
		audit.takes(m, t.Need)
	}
}

// beginReserved runs the tasks with a reservation that now can. The caller settles the machine, and lets gangs proceed.
func (m *machine) beginReserved() {
	for i := 0; i < len(m.life.reserved) && m.speed > 0; {
		id := m.life.reserved[i]
		switch t := m.cluster.tasks.at(id); {
		case t.stage == placed:
			m.redeem(id)
		case t.stage == fetching || !m.cluster.beginReservedGang(m.cluster.gangs.all[t.ID]):
			i++
		}
	}
}

func (m *machine) redeem(id TaskID) {
	t, i := m.cluster.tasks.at(id), slices.Index(m.life.reserved, id)
	m.life.reserved = slices.Delete(m.life.reserved, i, i+1)
	m.release(t.Need)
	m.begin(id, t)
}

func (c *Cluster) beginReservedGang(g *gang) bool {
	if !c.allRunning(g.shares) {
		return false
	}
	c.gangStarts(g)
	for i, share := range g.shares {
		m := c.machines[share.Machine]
		m.redeem(g.parts[i])
		m.surprise()
		c.gangs.pending = append(c.gangs.pending, m)
	}
	return true
}

func (c *Cluster) allRunning(shares []Share) bool {
	return !slices.ContainsFunc(shares, func(s Share) bool { return c.machines[s.Machine].speed == 0 })
}
