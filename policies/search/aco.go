package search

import (
	"math/rand/v2"

	"github.com/virga/virga/entities/cluster"
)

// ACOOptions are those of ACO.
type ACOOptions struct {
	Options
	Origin
	Ants        int     `key:"ants" min:"1" max:"1000000" doc:"mappings between two layings of pheromone"`
	Evaporation float64 `key:"evaporation" above:"0" max:"1" doc:"the share of the pheromone that each laying replaces"`
}

// ACO is a MAX-MIN ant system (Stützle and Hoos, 2000). An ant takes the tasks in turn, and picks each one's lane with
// a chance that grows with its pheromone and falls with its cost. The best mapping so far lays the pheromone.
// An ant chooses among a few candidates: the cheapest lane, those with the task's pheromone, and one at random.
func ACO(o ACOOptions) cluster.Scheduler { return Scheduler(o.Options, o.search) }

// A trail is a task's pheromone above the floor, on the few lanes that have any worth keeping.
type trail [3]struct {
	lane  int32
	level float32
}

const (
	pheromoneFloor = 0.02
	costPower      = 6 // squarings of the least cost over a lane's: 1% dearer is half as likely
)

func (o ACOOptions) search(p *Problem, r *rand.Rand) {
	m, trails, order := make(Mapping, p.Tasks()), make([]trail, p.Tasks()), identity(p.Tasks())
	r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	for _, start := range o.orders(p) {
		if before := p.bestScore; !p.Spent() && p.Greedy(start, m) < before {
			order = start
		}
	}
	for ant := 0; !p.Spent(); ant++ {
		if ant%o.Ants == 0 {
			for task, lane := range p.best {
				trails[task].lay(lane, float32(o.Evaporation))
			}
		}
		sum := p.reset()
		for _, task := range order {
			m[task] = p.choose(int(task), &trails[task], r)
			p.commit(&sum, int(task), m[task])
		}
		p.record(m, p.score(sum))
	}
}

func (t *trail) lay(lane int32, share float32) {
	at := 0
	for i := range t {
		if t[i].level *= 1 - share; t[i].lane == lane || t[at].lane != lane && t[i].level < t[at].level {
			at = i
		}
	}
	if t[at].lane != lane {
		t[at].lane, t[at].level = lane, 0
	}
	t[at].level += share
}

func (p *Problem) choose(task int, t *trail, r *rand.Rand) (chosen int32) {
	cheapest, least := p.cheapest(task)
	var total float32
	offer := func(lane int32, pheromone float32) {
		appeal := (least + 1e-9) / (p.blocks[lane/blockLanes].cost(int(lane%blockLanes), p.takes(task, lane), p.wait) + 1e-9)
		if appeal < 0.7 { // no chance worth a denormal number
			return
		}
		for range costPower {
			appeal *= appeal
		}
		if total += pheromone * appeal; r.Float32()*total <= pheromone*appeal {
			chosen = lane
		}
	}
	chosen = cheapest
	offer(cheapest, pheromoneFloor)
	lanes := p.Lanes(task)
	offer(lanes[r.IntN(len(lanes))], pheromoneFloor)
	for _, mark := range t {
		if mark.level > pheromoneFloor/10 {
			offer(mark.lane, mark.level)
		}
	}
	return chosen
}
