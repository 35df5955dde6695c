package workloads

import "slices"

// Costs are the typical seconds of a graph's tasks and dependencies.
type Costs struct {
	Tasks       []float64
	PerByte     float64
	PerTransfer float64 // of any data at all
}

// Transfer is the seconds of a dependency.
func (c *Costs) Transfer(d Dependency) float64 {
	if d.Data == 0 {
		return 0
	}
	return c.PerTransfer + float64(d.Data)*c.PerByte
}

// UpwardRanks gives the longest path from each task to the end of the graph, itself included.
func (g *Graph) UpwardRanks(c *Costs) []float64 {
	ranks := make([]float64, g.Tasks())
	for _, task := range slices.Backward(g.Order) {
		for _, d := range g.Children(task) {
			ranks[task] = max(ranks[task], c.Transfer(d)+ranks[d.Child])
		}
		ranks[task] += c.Tasks[task]
	}
	return ranks
}

// PathLengths gives the longest path through each task: its upward plus its downward rank.
func (g *Graph) PathLengths(c *Costs) []float64 {
	lengths, downward := g.UpwardRanks(c), make([]float64, g.Tasks())
	for _, task := range g.Order {
		for _, d := range g.Children(task) {
			downward[d.Child] = max(downward[d.Child], downward[task]+c.Tasks[task]+c.Transfer(d))
		}
		lengths[task] += downward[task]
	}
	return lengths
}

// CriticalPath gives the tasks on a longest path, the first such in the graph's order.
func (g *Graph) CriticalPath(c *Costs) (path []int32) {
	if g.Tasks() == 0 {
		return nil
	}
	const rounding = 1 - 1e-12
	ranks := g.UpwardRanks(c)
	longest := slices.Max(ranks)
	task := g.Order[slices.IndexFunc(g.Order, func(task int32) bool { return ranks[task] >= longest*rounding })]
	for {
		path = append(path, task)
		children := g.Children(task)
		if len(children) == 0 {
			return path
		}
		continues := func(d Dependency) bool { return c.Tasks[task]+c.Transfer(d)+ranks[d.Child] >= ranks[task]*rounding }
		task = children[slices.IndexFunc(children, continues)].Child
	}
}
