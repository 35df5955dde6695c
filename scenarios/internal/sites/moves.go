package sites

import (
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/workload"
	"github.com/virga/virga/workloads"
)

// moves says how users move among the sites that have the key stay. No event moves them: a user's path is worked out
// when a task asks for it, from a random stream of the user's own, so it is the same under every policy.
type moves struct {
	places []place
	// visited lists the sites that users move among.
	visited []int
}

func resolveMoves(all *places) (moves, error) {
	m := moves{places: all.all}
	for number := range all.all {
		if m.leaves(number) {
			m.visited = append(m.visited, number)
		}
	}
	if len(m.visited) == 1 {
		return m, document.Errorf(all.all[m.visited[0]].key("stay"),
			"leaves users nowhere to go, since they move among the sites that have it; give it to another site too")
	}
	return m, nil
}

// leaves reports whether users move on from a site.
func (m *moves) leaves(site int) bool { return m.places[site].keys.Stay.Given() }

// A path is how far the moves of one user have been worked out.
type path struct {
	isBegun bool
	site    int
	stays   int
	leaves  engine.Time
	state   rand.PCG
}

// follow gives the function that says where the owner of one of a source's tasks is.
// Without users, each task has an owner of its own, whose first stay begins when the task arrives.
func (m *moves) follow(
	source *workload.Source, firstSite func(*workloads.Task) int, instance draws.Instance,
) func(*workloads.Task, engine.Time) int {
	if m.visited == nil {
		return func(task *workloads.Task, _ engine.Time) int { return firstSite(task) }
	}
	w := &walker{moves: m, key: source.Streams(instance).Key("moves")}
	w.random = rand.New(&w.state)
	if !source.HasUsers() {
		return func(task *workloads.Task, now engine.Time) int {
			own := w.begin(task.ID, firstSite(task), task.Arrival)
			return w.placeAt(&own, now)
		}
	}
	paths := make([]path, source.Users)
	return func(task *workloads.Task, now engine.Time) int {
		own := &paths[task.User-1]
		if !own.isBegun {
			*own = w.begin(task.User, firstSite(task), 0)
		}
		return w.placeAt(own, now)
	}
}

// A walker works out paths. Its random stream takes on the state of each path in turn.
type walker struct {
	*moves
	key    uint64
	state  rand.PCG
	random *rand.Rand
}

func (w *walker) begin(owner int32, site int, at engine.Time) path {
	p := path{isBegun: true, site: site, leaves: engine.Horizon}
	if w.leaves(site) {
		draws.SeedFor(&w.state, w.key, owner)
		p.leaves = at
		w.stay(&p)
	}
	return p
}

// stay works out when a user leaves the site that it has just reached.
func (w *walker) stay(p *path) {
	seconds := w.places[p.site].keys.Stay.Distribution(w.random, p.stays)
	p.leaves = p.leaves.Add(engine.Seconds(seconds))
	p.stays++
	p.state = w.state
}

// placeAt moves a user on until a time, which must not be earlier than at the call before.
func (w *walker) placeAt(p *path, now engine.Time) int {
	for p.leaves <= now && p.leaves < engine.Horizon {
		w.state = p.state
		// A draw of the present site counts as one of the last site, so that all the other sites are equally likely.
		last := len(w.visited) - 1
		next := w.visited[w.random.IntN(last)]
		if next == p.site {
			next = w.visited[last]
		}
		p.site = next
		w.stay(p)
	}
	return p.site
}
