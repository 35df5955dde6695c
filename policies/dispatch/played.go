package dispatch

import (
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/agent"
)

// Played is EASY in the order that an outside agent picks, task by task. The agent sees the inputs of LearnedPriority
// for at most the given number of tasks. Its reward is minus the bounded slowdown of each task that completes.
func Played(slots int, port *agent.Port) cluster.Scheduler {
	port.Size(slots*inputsPerTask, slots)
	p := &playedQueue{orderedBackfiller: newOrderedBackfiller(QueueOptions{}), port: port}
	p.observer = newQueueObserver(&p.orderedBackfiller)
	p.declareFacts(&port.Decision, slots)
	port.Settle = p.settle
	return p
}

type playedQueue struct {
	orderedBackfiller
	observer *queueObserver
	port     *agent.Port
	view     *cluster.View // of the call of Schedule that is under way
	queue    []request     // in the order in which the tasks joined it
	// shown has the position in the queue of the task that each action stands for.
	shown []int
}

func (p *playedQueue) Schedule(v *cluster.View) {
	p.view = v
	slowdownBefore := p.observer.totalSlowdown
	p.queue = p.observer.noteChanges(v, p.queue)
	p.port.Reward -= p.observer.totalSlowdown - slowdownBefore
	for p.isPassNeeded(v, p.queue) && p.findCandidates(v) {
		position := p.ask(v)
		r := p.queue[position]
		wasReserved := p.first != noTask
		if p.offer(v, r.id, r.need).hasLeftQueue() {
			p.queue = slices.Delete(p.queue, position, position+1)
		} else if wasReserved {
			// A random placement policy may refuse what it has just allowed. The task then waits for the next event.
			return
		}
	}
}

// settle charges for the tasks whose completion ended the episode, since Schedule is not called after that.
func (p *playedQueue) settle() {
	if p.view == nil {
		return
	}
	slowdownBefore := p.observer.totalSlowdown
	for _, id := range p.view.Finished() {
		p.observer.noteCompletion(p.view, id)
	}
	p.port.Reward -= p.observer.totalSlowdown - slowdownBefore
}

// findCandidates shows the oldest tasks or, once one has the reservation, the oldest that may be backfilled.
// It reports whether there are any.
func (p *playedQueue) findCandidates(v *cluster.View) bool {
	p.shown = p.shown[:0]
	for position := 0; position < len(p.queue) && len(p.shown) < len(p.port.Allowed); position++ {
		if p.first == noTask || p.canBackfill(v, &p.queue[position]) {
			p.shown = append(p.shown, position)
		}
	}
	return len(p.shown) > 0
}

func (p *playedQueue) canBackfill(v *cluster.View, r *request) bool {
	if r.id == p.first || !p.mayHaveRoom(r.need) {
		return false
	}
	_, outcome := p.placeOutOfTurn(v, r.id)
	return outcome == started
}

// ask returns the position in the queue of the task that the agent picks.
func (p *playedQueue) ask(v *cluster.View) int {
	clear(p.port.Observation)
	clear(p.port.Allowed)
	for action, position := range p.shown {
		p.port.Allowed[action] = true
		p.observer.observe(v.Now(), &p.queue[position], p.port.Observation[action*inputsPerTask:])
	}
	return p.shown[p.port.Choose()]
}

func (p *playedQueue) declareFacts(sheet *agent.FactSheet, slots int) {
	declare := func(name string, value func(r *request) float64) {
		sheet.List(name, slots, func(action int) float64 {
			if action >= len(p.shown) {
				return 0
			}
			return value(&p.queue[p.shown[action]])
		})
	}
	declare("queue_wait_s", func(r *request) float64 { return r.waited(p.view.Now()) })
	declare("queue_estimate_s", func(r *request) float64 { return r.estimate })
	declare("queue_cores", func(r *request) float64 { return p.view.Task(r.id).Need.Cores.Float() })
	declare("queue_memory_bytes", func(r *request) float64 { return r.need.memory })
	declare("queue_gpus", func(r *request) float64 { return p.view.GPUNeed(r.id).GPUs.Float() })
	declare("queue_user", func(r *request) float64 { return float64(p.view.Task(r.id).User) })
	declare("queue_priority", func(r *request) float64 { return float64(p.view.Task(r.id).Priority) })
	sheet.Number("backfilling", func() float64 {
		if p.first == noTask {
			return 0
		}
		return 1
	})
}
