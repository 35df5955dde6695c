package learn

import "math/rand/v2"

// A Replay keeps the latest transitions. Each is a row: a state, actions, rewards, the next state, and 1 if there is one.
type Replay struct {
	Rows []float32
	Next int // the row to overwrite, once it is full

	states, actions, rewards, capacity int
}

// A transition is a row of a Replay, in its parts.
type transition struct {
	state, actions, rewards, next []float32
	goesOn                        float32
}

func (r *Replay) width() int { return 2*r.states + r.actions + r.rewards + 1 }

// Len is the number of transitions.
func (r *Replay) Len() int { return len(r.Rows) / r.width() }

// Add stores a transition. The next state is nil at the end of an episode.
func (r *Replay) Add(state, actions, rewards, next []float32) {
	at := r.Next
	if r.Next = (r.Next + 1) % r.capacity; at == r.Len() {
		r.Rows = append(r.Rows, make([]float32, r.width())...)
	}
	row, goesOn := r.Rows[at*r.width():][:0], float32(1)
	if next == nil {
		next, goesOn = state, 0
	}
	_ = append(append(append(append(append(row, state...), actions...), rewards...), next...), goesOn)
}

func (r *Replay) sample(random *rand.Rand, into []transition) {
	for i := range into {
		row := r.Rows[random.IntN(r.Len())*r.width():][:r.width()]
		take := func(n int) (part []float32) {
			part, row = row[:n], row[n:]
			return part
		}
		into[i] = transition{take(r.states), take(r.actions), take(r.rewards), take(r.states), row[0]}
	}
}

// Settings are those of the methods that learn values from a replay.
type Settings struct {
	Rate     float64 // of Adam; it may be changed between updates
	Discount float32
	Follow   float32 // the share of the way that a target network moves at each update
	Batch    int
	Capacity int // of the replay

	// These are for a DQN.
	CopyEvery int  // updates, after which the target becomes a copy; 0 is never
	Single    bool // the target network picks the next action too
}

// A tracked network has an optimiser, and a target that follows it.
type tracked struct {
	online, target *Network
	adam           Adam
}

func newTracked(build func() *Network) *tracked {
	t := &tracked{online: build(), target: build()}
	copy(t.target.Weights, t.online.Weights)
	return t
}

func (t *tracked) step(rate float64, follow float32) {
	t.adam.Rate = rate
	t.adam.Step(t.online)
	if follow == 0 {
		return
	}
	for i, w := range t.online.Weights[:len(t.target.Weights)] {
		t.target.Weights[i] += follow * (w - t.target.Weights[i])
	}
}

func (t *tracked) state() []any { return []any{&t.online.Weights, &t.target.Weights, &t.adam} }

// huber is the gradient of Huber's loss, under which no one surprise outweighs a batch.
func huber(difference float32) float32 { return max(-1, min(difference, 1)) }

// Perceptron builds networks of hidden ReLU layers whose outputs start near 0.
func Perceptron(r *rand.Rand, inputs, outputs int, hidden ...int) func() *Network {
	return func() *Network {
		var layers []Layer
		for _, units := range hidden {
			layers = append(layers, &Dense{Outputs: units}, new(ReLU))
		}
		return NewNetwork(r, inputs, append(layers, &Dense{Outputs: outputs, Reach: new(0.003)})...)
	}
}
