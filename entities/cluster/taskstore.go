package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster/internal/hugepage"
	"github.com/virga/virga/workloads"
)

// A taskStore reuses the slots of ended tasks, so memory follows the live tasks. It grows by blocks.
type taskStore struct {
	// Each block has its tasks either in full or in a bag. Its entry in the other list is nil.
	full   []*[tasksPerBlock]task
	packed [][]packedTask // These are slices, because the nil check on a pointer to an array would read the array.

	size      TaskID
	firstFree TaskID // heads a list of the free slots, which runs through their links

	supply blockSupply[task]
	spare  []task // is left from packing a block, or nil
	bags   bagStore
	peeked workloads.Task
}

const (
	blockBits     = 11
	tasksPerBlock = 1 << blockBits
	placeMask     = tasksPerBlock - 1 // picks a task's place in its block out of its id
)

// isInBag reports whether a task's block is a bag.
func (s *taskStore) isInBag(id TaskID) bool { return s.full[id>>blockBits] == nil }

// bagEntry gives the entry of a task whose block is a bag.
func (s *taskStore) bagEntry(id TaskID) *packedTask { return &s.packed[id>>blockBits][id&placeMask] }

// at gives a task, and unpacks it if need be. The pointer is valid until the task is given to rest or recycle.
func (s *taskStore) at(id TaskID) *task { return s.inFullOr(id, (*taskStore).unpack) }

// inFullOr gives a task whose block is not a bag, and otherwise calls unpack. The compiler counts the call of an
// argument as cheaper than any other call, and that lets it inline taskStore.at.
func (s *taskStore) inFullOr(id TaskID, unpack func(*taskStore, TaskID) *task) *task {
	if block := s.full[id>>blockBits]; block != nil {
		return &block[id&placeMask]
	}
	return unpack(s, id)
}

// asStored gives a task without unpacking it. The description of a packed task is that of its kind, so its ID and its
// lengths mean nothing. This repeats bagEntry and isUnpacked, since calling them would keep it from being inlined.
func (s *taskStore) asStored(id TaskID) (*workloads.Task, *whereabouts) {
	if block := s.full[id>>blockBits]; block != nil {
		t := &block[id&placeMask]
		return &t.Task, &t.whereabouts
	}
	p := &s.packed[id>>blockBits][id&placeMask]
	if p.form < unpackedForm {
		return &s.bags.kinds[p.form], &p.whereabouts
	}
	t := s.bags.unpacked[p.link]
	return &t.Task, &t.whereabouts
}

// peek gives a task's description, which is valid until the next call. It leaves a packed task packed.
func (s *taskStore) peek(id TaskID) *workloads.Task {
	if !s.isInBag(id) || s.bagEntry(id).isUnpacked() {
		return &s.at(id).Task
	}
	s.bags.expand(id, s.bagEntry(id), &s.peeked)
	return &s.peeked
}

// rest says that a task will not be needed for a while, and that no pointer to it is in use.
func (s *taskStore) rest(id TaskID) {
	if s.isInBag(id) {
		s.repack(id)
	}
}

// prefetch starts to bring a task into the cache.
func (s *taskStore) prefetch(id TaskID) {
	if block := s.full[id>>blockBits]; block != nil {
		engine.Prefetch(&block[id&placeMask])
	} else {
		engine.Prefetch(s.bagEntry(id))
	}
}

// has reports whether an id, which may come from a policy, names a slot.
func (s *taskStore) has(id TaskID) bool { return id >= 0 && id < s.size }

// add gives a free slot. The caller fills in its Task and its stage.
func (s *taskStore) add() (TaskID, *task) {
	if id := s.firstFree; id != noTask {
		t := s.at(id)
		s.firstFree = TaskID(t.link)
		if s.isInBag(id) {
			s.bagEntry(id).form = noKind + unpackedForm // The slot's new task may be of any kind.
		}
		return id, t
	}
	id := s.size
	if int(id) == len(s.full)*tasksPerBlock {
		s.grow()
	}
	s.size++
	return id, s.at(id)
}

func (s *taskStore) grow() {
	if s.spare == nil {
		s.spare = s.supply.next()
	}
	s.full = append(s.full, (*[tasksPerBlock]task)(s.spare))
	s.packed = append(s.packed, nil)
	s.spare = nil
}

// packNewest packs the newest block, if that is filled and all its tasks are waiting and alike.
// No pointer to a waiting task may be in use.
func (s *taskStore) packNewest() {
	newest := len(s.full) - 1
	block := s.full[newest]
	if s.size%tasksPerBlock != 0 || block == nil {
		return
	}
	if packed := s.bags.pack(s.size-tasksPerBlock, block[:]); packed != nil {
		s.spare = block[:]
		s.full[newest] = nil
		s.packed[newest] = packed[:]
	}
}

// recycle frees a task's slot, and so its id.
func (s *taskStore) recycle(id TaskID) {
	_, where := s.asStored(id)
	where.link = int32(s.firstFree)
	where.stage = ended
	where.holdsResources = false
	where.marks = 0
	s.firstFree = id
	s.rest(id)
}

// A blockSupply allocates ever more blocks at a time, so that a large store can use huge pages.
type blockSupply[T any] struct {
	unused []T
	given  int // blocks
}

func (b *blockSupply[T]) next() []T {
	const mostAtOnce = 256 // blocks, which is 32 MiB of tasks
	if len(b.unused) == 0 {
		b.unused = hugepage.Make[T](max(1, min(3*b.given, mostAtOnce)) * tasksPerBlock)
	}
	block := b.unused[:tasksPerBlock:tasksPerBlock]
	b.unused = b.unused[tasksPerBlock:]
	b.given++
	return block
}
