package cluster

import "github.com/virga/virga/workloads"

// A bagStore serves tasks that arrive together in large numbers, and that differ in little but their lengths. Such a
// task is packed into a quarter of its usual memory, and is unpacked only while it is in use. That changes no result.
type bagStore struct {
	// kinds has what packed tasks have in common. The lengths of a kind mean nothing. A task's ID is its kind's ID plus
	// its own TaskID.
	kinds []workloads.Task

	unpacked   []*task
	freePlaces []int32 // in unpacked

	supply blockSupply[packedTask]
	spare  *bag // is left from a block that could not be packed, or nil
}

// A bag is a block of packed tasks.
type bag [tasksPerBlock]packedTask

// A packedTask has the task's whereabouts. While the task is unpacked, it has only its form and, as the link, its place
// in bagStore.unpacked.
type packedTask struct {
	length float64
	whereabouts
}

// A form is the number of a task's kind, plus unpackedForm while the task is unpacked.
type form uint8

const (
	mostKinds         = 32 // This keeps the search for a task's kind short.
	noKind       form = mostKinds
	unpackedForm form = 0x80
)

// pack makes a bag of the block that begins with the given id.
// It gives nil unless all the block's tasks are waiting, and are of a few kinds.
func (s *bagStore) pack(first TaskID, block []task) *bag {
	if s.spare == nil {
		s.spare = (*bag)(s.supply.next())
	}
	packed := s.spare
	kinds := s.kinds // The kinds of a block that is refused are not kept.
	kind := 0
	for i := range packed {
		t, id := &block[i], first+TaskID(i)
		if t.stage != waiting || t.marks != 0 || t.Linked || t.Estimate != t.Length {
			return nil
		}
		if kind == len(kinds) || !isOfKind(&t.Task, id, &kinds[kind]) {
			if kinds, kind = findKind(kinds, &t.Task, id); kind == mostKinds {
				return nil
			}
		}
		packed[i].length = t.Length
		packed[i].whereabouts = whereabouts{stage: waiting, form: form(kind)}
	}
	s.kinds = kinds
	s.spare = nil
	return packed
}

// findKind gives the number of a task's kind, which it adds to the kinds if it is new.
func findKind(kinds []workloads.Task, t *workloads.Task, id TaskID) ([]workloads.Task, int) {
	for i := range kinds {
		if isOfKind(t, id, &kinds[i]) {
			return kinds, i
		}
	}
	kind := *t
	kind.ID -= int32(id)
	return append(kinds, kind), len(kinds)
}

// isOfKind reports whether a task differs from a kind in nothing but its lengths. It takes neither to be Linked.
func isOfKind(t *workloads.Task, id TaskID, kind *workloads.Task) bool {
	return t.ID == kind.ID+int32(id) && t.Arrival == kind.Arrival && t.Need == kind.Need &&
		t.User == kind.User && t.Priority == kind.Priority && t.Source == kind.Source &&
		t.Spans == kind.Spans && t.Standing == kind.Standing && t.Unmeasured == kind.Unmeasured
}

func (p *packedTask) isUnpacked() bool { return p.form >= unpackedForm }

// expand writes out the description of a task that is packed.
func (s *bagStore) expand(id TaskID, p *packedTask, t *workloads.Task) {
	kind := &s.kinds[p.form]
	*t = *kind
	t.ID = kind.ID + int32(id)
	t.Length = p.length
	t.Estimate = p.length
}

// unpack gives in full a task whose block is a bag, whether or not the task was packed.
func (s *taskStore) unpack(id TaskID) *task {
	bags, p := &s.bags, s.bagEntry(id)
	if p.isUnpacked() {
		return bags.unpacked[p.link]
	}
	if len(bags.freePlaces) == 0 {
		bags.addPlaces()
	}
	last := len(bags.freePlaces) - 1
	place := bags.freePlaces[last]
	bags.freePlaces = bags.freePlaces[:last]
	t := bags.unpacked[place]
	bags.expand(id, p, &t.Task)
	t.whereabouts = p.whereabouts
	p.link = place
	p.form += unpackedForm
	return t
}

func (s *bagStore) addPlaces() {
	tasks := make([]task, tasksPerBlock)
	for i := range tasks {
		s.freePlaces = append(s.freePlaces, int32(len(s.unpacked)))
		s.unpacked = append(s.unpacked, &tasks[i])
	}
}

// repack packs a task again, unless its description has changed or the attempt log knows it by its address.
func (s *taskStore) repack(id TaskID) {
	bags, p := &s.bags, s.bagEntry(id)
	kind := p.form - unpackedForm
	if !p.isUnpacked() || kind == noKind {
		return
	}
	t := bags.unpacked[p.link]
	if t.wasInterrupted() || t.Length != p.length || t.Estimate != p.length {
		return
	}
	bags.freePlaces = append(bags.freePlaces, p.link)
	p.link = t.link
	p.stage = t.stage
	p.form = kind
	p.holdsResources = t.holdsResources
	p.marks = t.marks
}
