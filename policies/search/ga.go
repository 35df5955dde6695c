package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/entities/cluster"
)

// GAOptions are the options of GA.
type GAOptions struct {
	Options
	Origin
	Population int     `key:"population" min:"2" max:"1000" doc:"the number of mappings in the population"`
	Crossover  float64 `key:"crossover" min:"0" max:"1" doc:"the probability that a child has two parents, and is not a copy of one"`

	// RandomMutation is left out of JSON when it is false, because the ids of stored runs are digests of that JSON.
	RandomMutation bool `key:"random_mutation" json:",omitempty" doc:"let every mutation move a random task to a random machine, as in a textbook; otherwise most take tasks off the machine that ends last"`
}

// GA returns a scheduler that maps each batch by a steady-state genetic algorithm, whose genes are the tasks' lanes.
//
// Each parent is the winner of a tournament of two. A child copies its first parent, may take a run of genes from a
// second parent (two-point crossover), and is mutated. It replaces the worst individual if it is better.
func GA(options GAOptions) cluster.Scheduler { return Scheduler(options.Options, options.search) }

type individual struct {
	genes Mapping
	score float32
}

func compareScores(a, b individual) int { return cmp.Compare(a.score, b.score) }

// A population is sorted by score, with the best individual first.
type population []individual

func (o GAOptions) search(p *Problem, random *rand.Rand) {
	individuals := o.firstPopulation(p, random)
	child := make(Mapping, p.Tasks())
	for !p.Spent() {
		copy(child, individuals.selectParent(random))
		if random.Float64() < o.Crossover {
			cut, otherCut := random.IntN(len(child)+1), random.IntN(len(child)+1)
			start, end := min(cut, otherCut), max(cut, otherCut)
			copy(child[start:end], individuals.selectParent(random)[start:end])
		}
		o.mutate(p, child, random)
		score := p.Evaluate(child)
		child = individuals.admit(individual{genes: child, score: score})
	}
}

// firstPopulation decodes the starting orders, and fills the rest of the population with random mappings.
func (o GAOptions) firstPopulation(p *Problem, random *rand.Rand) population {
	orders := o.startingOrders(p)
	var individuals population
	for i := 0; i < o.Population && !p.Spent(); i++ {
		added := individual{genes: make(Mapping, p.Tasks())}
		if i < len(orders) {
			added.score = p.Greedy(orders[i], added.genes)
		} else {
			p.RandomMapping(random, added.genes)
			added.score = p.Evaluate(added.genes)
		}
		individuals = append(individuals, added)
	}
	slices.SortStableFunc(individuals, compareScores)
	return individuals
}

// selectParent returns the genes of the better of two random individuals, which is the individual that comes first.
func (individuals population) selectParent(random *rand.Rand) Mapping {
	winner := min(random.IntN(len(individuals)), random.IntN(len(individuals)))
	return individuals[winner].genes
}

// admit puts a child in the place of the worst individual, if the child is better.
// It returns the genes of whichever is left out, so that the next child can reuse their memory.
func (individuals population) admit(child individual) (unused Mapping) {
	// A child with the same score as another individual is probably its duplicate, and would only crowd others out.
	rank, duplicate := slices.BinarySearchFunc(individuals, child, compareScores)
	if duplicate || rank == len(individuals) {
		return child.genes
	}
	worst := individuals[len(individuals)-1]
	copy(individuals[rank+1:], individuals[rank:])
	individuals[rank] = child
	return worst.genes
}

// mutate sometimes moves a random task to a random lane. Few such moves can shorten a makespan, so more often it takes
// a few tasks off whichever lane ends last.
func (o GAOptions) mutate(p *Problem, mapping Mapping, random *rand.Rand) {
	const (
		randomMoveOneIn  = 4
		maxDirectedMoves = 4
	)
	randomTask := random.IntN(len(mapping))
	if o.RandomMutation || random.IntN(randomMoveOneIn) == 0 {
		lanes := p.Lanes(randomTask)
		mapping[randomTask] = lanes[random.IntN(len(lanes))]
		return
	}

	// Placing the tasks works out when each lane ends.
	p.placeAll(&p.drafts[0], mapping)
	for range 1 + random.IntN(maxDirectedMoves) {
		shortenLastLane(p, mapping, random)
	}
}

// shortenLastLane takes a random task off the lane that ends last. It moves that task to another lane, or swaps it with
// a task there, so that the later of the two lanes ends as early as possible.
//
// It looks at each lane and each task once, which is far less work than the greedy decoder does.
func shortenLastLane(p *Problem, mapping Mapping, random *rand.Rand) {
	task := randomTaskOnLastLane(p, mapping, random)
	source := mapping[task]
	sourceEndWithoutTask := *p.readyAt(source) - p.duration(task, source)

	// The task stays where it is unless some change is better.
	const noSwap = -1
	target, swapWith := source, noSwap
	bestEnd := *p.readyAt(source)

	for _, lane := range p.Lanes(task) {
		targetEnd := *p.readyAt(lane) + p.duration(task, lane)
		if end := max(sourceEndWithoutTask, targetEnd); end < bestEnd {
			target = lane
			bestEnd = end
		}
	}
	for other, lane := range mapping {
		sourceEnd := sourceEndWithoutTask + p.duration(other, source)
		if sourceEnd >= bestEnd || lane == source {
			continue
		}
		targetEnd := *p.readyAt(lane) - p.duration(other, lane) + p.duration(task, lane)
		if end := max(sourceEnd, targetEnd); end < bestEnd {
			target, swapWith = lane, other
			bestEnd = end
		}
	}

	moveTask(p, mapping, task, target)
	if swapWith != noSwap {
		moveTask(p, mapping, swapWith, source)
	}
}

// randomTaskOnLastLane draws one of the tasks on the lane that ends last, in a single pass, by reservoir sampling.
func randomTaskOnLastLane(p *Problem, mapping Mapping, random *rand.Rand) int {
	lastLane := mapping[0]
	lastEnd := *p.readyAt(lastLane)
	chosen := 0
	tasksOnLastLane := 0 // among the tasks seen so far
	for task, lane := range mapping {
		if end := *p.readyAt(lane); end > lastEnd {
			lastLane, lastEnd = lane, end
			chosen = task
			tasksOnLastLane = 1
		} else if lane == lastLane {
			tasksOnLastLane++
			if random.IntN(tasksOnLastLane) == 0 {
				chosen = task
			}
		}
	}
	return chosen
}

// moveTask gives a task another lane, and updates the times at which the two lanes end.
func moveTask(p *Problem, mapping Mapping, task int, target int32) {
	source := mapping[task]
	*p.readyAt(source) -= p.duration(task, source)
	*p.readyAt(target) += p.duration(task, target)
	mapping[task] = target
}
