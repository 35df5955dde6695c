package trace

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads/internal/text"
)

// An eventType is a code of 2019. The codes follow a task's life, from submit to its five ways of ending.
type eventType uint8

const (
	submit eventType = iota
	queue
	enable
	schedule
	evict
	fail
	finish
	kill
	lost
	updatePending
	updateRunning
	eventTypes
)

func (e eventType) ends() bool { return e >= evict && e <= lost }

func (e eventType) String() string {
	return [...]string{"submit", "queue", "enable", "schedule", "evict", "fail", "finish", "kill", "lost", "update_pending", "update_running"}[e]
}

// An event is one row in 32 bytes: rows come in any order, so all must be held before any can be paired.
type event struct {
	at           engine.Time
	cpus, memory float64 // cpus is negative if the row has no request
	instance     int32
	priority     int16
	kind         eventType
	inAlloc      bool
}

type instanceKey struct {
	collection int64
	index      int32 // -1 for the collection itself
}

type instance struct {
	instanceKey
	user int32
}

// An eventReader gathers the rows of Borg's task or job events.
type eventReader struct {
	trace    *Trace
	standing bool

	events    [][]event // in blocks, so that growing copies nothing
	instances []instance
	pages     map[[2]int64]*page
	page      *page // the last one used
	pageKey   [2]int64

	opens, closes engine.Time // the first and last real instants
	byType        [eventTypes]int
	before        int
	backward      int
	previous      engine.Time
	cpus          float64
}

func newEventReader(t *Trace, standing bool) *eventReader {
	return &eventReader{trace: t, standing: standing, pages: map[[2]int64]*page{}, opens: engine.Horizon}
}

func (r *eventReader) read(s shard) (count int) {
	t, rows := r.trace, s.borgRows()
	time, kind, collection := requiredColumn(rows, "time"), requiredColumn(rows, "type"), requiredColumn(rows, "collection_id")
	priority, user, alloc := rows.Column("priority"), rows.Column("user"), rows.Column("alloc_collection_id")
	index, request := text.Absent, resourceColumns{text.Absent, text.Absent, text.Absent}
	if s.table == taskEvents {
		index, request = rows.Column("instance_index"), findResources(rows, "resource_request")
	}
	if len(t.Files) > 0 && len(r.events) > 0 && t.fractions != request.exist() {
		rows.Fail("only some shards have resource requests; export them all with the same columns")
	}
	if t.fractions = request.exist(); !t.fractions {
		t.warn("the table has no resource requests, so every run takes one core; instance_events and task_events have them")
	}
	for ; rows.Next(); count++ {
		at, hasTime := borgTime(rows, time)
		code, hasType := rows.Int(kind)
		job, hasJob := rows.Int(collection)
		position, hasPosition := rows.Int(index)
		if s.format == Google2011 {
			code = eventOf2011(code)
		}
		switch {
		case !hasTime || !hasType || !hasJob || !hasPosition && index != text.Absent:
			t.Skipped["row without a time, type or id"]++
			continue
		case code < 0 || code >= int64(eventTypes) || position < 0 || position > math.MaxInt32:
			rows.Fail("type %s or index %d is not one of the %s format; mend or remove the row", rows.Text(kind), position, s.format)
			continue
		case !hasPosition:
			position = -1
		}
		e := event{at: at, kind: eventType(code), instance: r.number(instanceKey{job, int32(position)}, rows.Text(user))}
		var requested bool
		if e.cpus, e.memory, requested = request.read(rows); !requested {
			e.cpus = -1
		}
		e.priority = borgPriority(rows, priority)
		inside, _ := rows.Int(alloc)
		e.inAlloc = inside != 0
		r.add(e)
	}
	return count
}

// A page holds the numbers, plus 1, of neighbouring instances of a collection.
// Their rows tend to be neighbours too, so most need no look-up.
type page [8]int32

func (r *eventReader) number(key instanceKey, user string) int32 {
	if pageKey := [2]int64{key.collection, int64(key.index >> 3)}; r.page == nil || pageKey != r.pageKey {
		if r.page, r.pageKey = r.pages[pageKey], pageKey; r.page == nil {
			r.page = new(page)
			r.pages[pageKey] = r.page
		}
	}
	n := &r.page[key.index&7]
	if *n == 0 {
		r.instances = append(r.instances, instance{key, r.trace.users.number(user)})
		*n = int32(len(r.instances))
	}
	return *n - 1
}

func (r *eventReader) add(e event) {
	const block = 1 << 14
	if n := len(r.events); n == 0 || len(r.events[n-1]) == block {
		r.events = append(r.events, make([]event, 0, block))
	}
	last := &r.events[len(r.events)-1]
	*last = append(*last, e)

	r.byType[e.kind]++
	r.cpus += max(0, e.cpus)
	if e.at < r.previous {
		r.backward++
	}
	if r.previous = e.at; e.at == beforeWindow {
		r.before++
	} else if e.at != afterWindow {
		r.opens, r.closes = min(r.opens, e.at), max(r.closes, e.at)
	}
}

func (r *eventReader) finish() {
	facts := r.trace.Facts
	collections := map[int64]bool{}
	for _, in := range r.instances {
		collections[in.collection] = true
	}
	facts["collections"], facts["rows_at_time_0"], facts["backward_steps"] = float64(len(collections)), float64(r.before), float64(r.backward)
	if len(r.instances) > 0 && r.instances[0].index >= 0 {
		facts["instances"], facts["requested_cpus"] = float64(len(r.instances)), r.cpus
	}
	for kind, n := range r.byType {
		if n > 0 {
			facts["rows_"+eventType(kind).String()] = float64(n)
		}
	}
	r.pages = nil
	r.pairEvents()
}
