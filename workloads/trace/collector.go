package trace

import (
	"cmp"
	"iter"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads/internal/spill"
	"github.com/virga/virga/workloads/internal/text"
)

// A collector takes the records of a trace while its files are read, and then gives them back in order of arrival.
type collector struct {
	sorter *spill.Sorter[record]
	// ids has the ids that are not numbers.
	ids *spill.Texts

	latestArrival engine.Time
	outOfOrder    int
	// If repeatReason is set, a record with the id, the times and the cores of an earlier one is skipped.
	repeatReason string
}

func newCollector(budget budget) *collector {
	byArrival := func(r *record) spill.Key { return spill.Key{int64(r.arrival)} }
	return &collector{
		sorter: spill.NewSorter(byArrival, budget.records, budget.folder),
		ids:    spill.NewTexts(budget.textBytes, budget.folder),
	}
}

func (c *collector) err() error { return cmp.Or(c.sorter.Err(), c.ids.Err()) }

func (c *collector) close() {
	c.sorter.Close()
	c.ids.Close()
}

// addRecord adds a task. Tasks that arrive together keep the order in which they are added.
func (t *Trace) addRecord(task *record) {
	c := t.collector
	if task.arrival < c.latestArrival {
		c.outOfOrder++
	}
	c.latestArrival = task.arrival
	t.flagsUsed |= task.flags
	c.sorter.Add(task)
	if c.sorter.Len() == recordsToForecastBy {
		t.reserveForAllRecords()
	}
}

// recordsToForecastBy is how many records are read before their total number is forecast.
const recordsToForecastBy = 1 << 16

// reserveForAllRecords forecasts the number of records from the share of the files that has been read. A trace that
// is in order can then stay where it was read to. Memory that is reserved in vain is never touched, and costs little.
func (t *Trace) reserveForAllRecords() {
	const margin = 1.3
	if p := t.progress; p.bytesRead > 0 {
		t.collector.sorter.Reserve(int(margin * recordsToForecastBy * float64(p.totalBytes) / float64(p.bytesRead)))
	}
}

// recordsAdded counts the tasks so far.
func (t *Trace) recordsAdded() int { return t.collector.sorter.Len() }

// setID gives a task its id. The id is kept as a number if that loses nothing, which saves memory.
func (t *Trace) setID(task *record, id string) {
	if number, ok := idAsNumber(id); ok {
		task.id = number
		return
	}
	task.id = t.collector.ids.Add(id)
	task.flags |= hasTextID
}

func idAsNumber(id string) (number int64, ok bool) {
	// A sign or a leading zero would be lost in a number.
	startsLikeNumber := id == "0" || id != "" && id[0] >= '1' && id[0] <= '9'
	if !startsLikeNumber {
		return 0, false
	}
	number, err := strconv.ParseInt(id, 10, 64)
	return number, err == nil
}

// idOf gives the id of a record that is still in the collector.
func (t *Trace) idOf(task *record) string {
	if task.has(hasTextID) {
		return t.collector.ids.Get(task.id)
	}
	return strconv.FormatInt(task.id, 10)
}

// sortedBlocks empties the collector into blocks of about the given number of records.
func (t *Trace) sortedBlocks(size int) iter.Seq[*block] {
	return func(yield func(*block) bool) {
		c := t.collector
		// Some records are made instance by instance, or job by job, so their order says nothing about the files.
		if !t.Format.isBorg() && !t.HasJobs() {
			addCount(t.Repaired, "out of time order; sorted", c.outOfOrder)
		}
		newBlock := func() *block { return &block{records: make([]record, 0, min(size, c.sorter.Len()))} }
		current := new(block)
		if all := c.sorter.InPlace(); all != nil && len(all) <= size {
			// No record is written to a later place than it is read from.
			current.records = all[:0]
		} else {
			current = newBlock()
		}
		finish := func() bool {
			text.DecodeNames(current.ids)
			if t.HasJobs() {
				current.separateParents()
			}
			return yield(current)
		}
		for task := range t.distinctRecords {
			// The first block holds all of the standing load, since a selection may move that to its front.
			opensWindow := t.window.exists() && task.arrival == t.window.FirstEvent
			if len(current.records) >= size && !opensWindow {
				if !finish() {
					return
				}
				current = newBlock()
			}
			if task.has(hasTextID) {
				task.id = current.addID(c.ids.Get(task.id))
			}
			current.records = append(current.records, *task)
		}
		finish()
	}
}

// distinctRecords yields the records in order. It leaves out repeats if the reader has asked for that.
func (t *Trace) distinctRecords(yield func(*record) bool) {
	c := t.collector
	if c.repeatReason == "" {
		c.sorter.Sorted(yield)
		return
	}
	type identity struct {
		id                      string
		length, estimate, cores float64
	}
	// A repeat has the same arrival, so only the records of one instant need be remembered.
	var instant engine.Time
	seen := map[identity]bool{}
	for task := range c.sorter.Sorted {
		if task.arrival != instant && len(seen) > 0 {
			seen = map[identity]bool{}
		}
		instant = task.arrival
		key := identity{t.idOf(task), task.length, task.estimate, task.cores}
		if seen[key] {
			t.Skipped[c.repeatReason]++
			continue
		}
		seen[key] = true
		if !yield(task) {
			return
		}
	}
}
