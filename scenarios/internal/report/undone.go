package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// undoneTolerance is the share of all the work by which a contender may fall behind its rivals, if they all left some
// undone. A run with a fixed end cuts off whatever is running then, and a few tasks more or less are no fault.
const undoneTolerance = 0.01

// A workKind names the metrics that count one kind of work. They are known by their names, and not by a mark in the
// plan, so that the rule also holds for results that were stored by an earlier version.
type workKind struct {
	thing  string   // what is counted, such as "task"
	done   string   // the count of those that were done. It is empty if there is no such metric.
	lost   []string // the counts of those that will never be done
	cutOff []string // the counts of those that were still under way at the end
}

func taskWork() workKind {
	return workKind{"task", "tasks_completed", []string{"tasks_rejected", "tasks_failed"}, []string{"tasks_unfinished"}}
}

func workKinds() []workKind {
	return []workKind{
		taskWork(),
		{thing: "peer", done: "peers_finished", lost: []string{"peers_left"}, cutOff: []string{"peers_unfinished"}},
		{thing: "VM", lost: []string{"vms_rejected"}},
		{thing: "trial", lost: []string{"trials_unfinished"}},
	}
}

// A shortfall says why a contender cannot be the winner. It is the zero value for a contender that can.
type shortfall struct {
	// Both are phrases that follow the contender's name. The reason has no numbers, so that it fits several settings.
	reason, detail string
}

// leftWorkUndone reports whether a contender did less of the work than its rivals at the setting, or lacks some of its
// runs. Its figures then cover an easier job than theirs, so it is never the winner.
func (c contender) leftWorkUndone() bool { return c.shortfall.reason != "" }

// canWin reports whether a contender may be named the best, or be set in bold.
func (c contender) canWin() bool {
	return !c.isReference() && !c.leftWorkUndone() && !isRuledOut(c.Result)
}

// findShortfalls gives each contender that left work undone its shortfall.
func (s *setting) findShortfalls() {
	for i, c := range s.contenders {
		s.contenders[i].shortfall = shortfall{}
		if absent := len(c.Failed) + len(c.Missing); absent > 0 {
			s.contenders[i].shortfall = shortfall{
				reason: "had failed or missing runs",
				detail: describeFinishedRuns(len(c.Runs)-absent, len(c.Runs)),
			}
		}
	}
	// The contender that did the most is never marked, so some contender is left after each kind of work.
	for _, kind := range workKinds() {
		rivals := filter(s.contenders, contender.canWin)
		if len(rivals) < 2 {
			return
		}
		mostComplete := slices.MinFunc(rivals, kind.compareUndone)
		for i, c := range s.contenders {
			if c.canWin() && kind.fallsShort(c, mostComplete) {
				s.contenders[i].shortfall = kind.describeShortfall(c, mostComplete)
			}
		}
	}
}

func describeFinishedRuns(finished, runs int) string {
	if finished == 0 {
		return "finished no run"
	}
	return fmt.Sprintf("finished only %d of its %d runs", finished, runs)
}

// sumOfMeans adds up the means of some metrics. A metric that is absent counts as 0.
func sumOfMeans(estimates study.Estimates, metrics ...string) (sum float64) {
	for _, name := range metrics {
		if estimate := estimates[name]; estimate != nil {
			sum += estimate.Mean
		}
	}
	return sum
}

func (k workKind) undone(estimates study.Estimates) float64 {
	return sumOfMeans(estimates, k.lost...) + sumOfMeans(estimates, k.cutOff...)
}

func (k workKind) total(estimates study.Estimates) float64 {
	return k.undone(estimates) + sumOfMeans(estimates, k.done)
}

// undoneShare is the share of the work that was not done, since cases may differ in how much work there is.
// If the whole is not known, it is the count itself.
func (k workKind) undoneShare(c contender) float64 {
	undone := k.undone(c.Metrics)
	if k.done == "" || undone == 0 {
		return undone
	}
	return undone / k.total(c.Metrics)
}

func (k workKind) compareUndone(a, b contender) int {
	return cmp.Compare(k.undoneShare(a), k.undoneShare(b))
}

// fallsShort reports whether a contender left more undone than its most complete rival, by enough to matter.
func (k workKind) fallsShort(c, mostComplete contender) bool {
	least := k.undoneShare(mostComplete)
	excess := k.undoneShare(c) - least
	switch {
	case excess <= relativeRounding:
		return false
	case least == 0:
		return true
	case k.done != "" && excess > undoneTolerance:
		return true
	default:
		return k.clearlyLostMore(c, mostComplete)
	}
}

// clearlyLostMore reports whether a contender lost more work than another, beyond what chance would explain.
// The p-value is not corrected, since here the cautious choice is to withhold a win.
func (k workKind) clearlyLostMore(c, other contender) bool {
	for _, name := range k.lost {
		own, others := c.Metrics[name], other.Metrics[name]
		if own == nil || others == nil {
			continue
		}
		d := own.Minus(others)
		if d != nil && d.Difference > 0 && (d.Uncorrected == nil || *d.Uncorrected < study.Alpha) {
			return true
		}
	}
	return false
}

func (k workKind) describeShortfall(c, mostComplete contender) shortfall {
	least := "none"
	if k.undone(mostComplete.Metrics) > 0 {
		least = k.describeUndone(mostComplete)
	}
	perRun := ""
	if len(c.Runs) > 1 {
		perRun = " in an average run"
	}
	return shortfall{
		reason: fmt.Sprintf("left more %ss undone than a rival did", k.thing),
		detail: fmt.Sprintf("left %s undone%s, where %s left %s",
			k.describeUndone(c), perRun, quoted(mostComplete.name), least),
	}
}

// describeUndone writes how much a contender left undone, as in "12 of 400 tasks".
func (k workKind) describeUndone(c contender) string {
	undone := k.undone(c.Metrics)
	switch {
	case k.done != "":
		return fmt.Sprintf("%s of %s %ss", formatCount(undone), formatCount(k.total(c.Metrics)), k.thing)
	case undone == 1:
		return "1 " + k.thing
	default:
		return formatCount(undone) + " " + k.thing + "s"
	}
}
