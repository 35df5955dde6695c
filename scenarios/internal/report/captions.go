package report

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// These sentences are used in the captions of several kinds of chart.
const (
	whiskersCaption         = "Whiskers are 95% intervals."
	firstReplicationCaption = "The first replication."
)

// atCaption returns the sentence of a caption that names a point of the sweep, or "" if the point has no name.
func atCaption(pointName string) string {
	if pointName == "" {
		return ""
	}
	return "At " + pointName + "."
}

// intervalCaption explains the whiskers if any of the estimates has an interval, and is otherwise empty.
func intervalCaption(estimates []*study.Estimate) string {
	hasInterval := func(estimate *study.Estimate) bool { return estimate != nil && estimate.CI95 != nil }
	if slices.ContainsFunc(estimates, hasInterval) {
		return whiskersCaption
	}
	return ""
}

// directionCaption is empty for a metric that only describes a run.
func directionCaption(metric study.Metric) string {
	if metric.Better == "" {
		return ""
	}
	return capitalize(string(metric.Better)) + " is better."
}

// notShown names the contenders that a chart leaves out, with a clause that says why. It is empty if there are none.
func notShown(absent []contender, why string) string {
	if len(absent) == 0 {
		return ""
	}
	return "Not shown: " + study.List(namesOf(absent)) + ", " + why + "."
}

// forLackOfRoom ends a caption that names the contenders which a limit leaves out.
const forLackOfRoom = "for lack of room"

func (s *setting) beyondLimitCaption() string { return notShown(s.beyondLimit, forLackOfRoom) }

// undoneCaption warns of the contenders whose figures cover less work than their rivals'.
func undoneCaption(contenders []contender) string {
	names := namesOf(filter(contenders, contender.leftWorkUndone))
	if names == nil {
		return ""
	}
	return "Work was left undone under " + study.List(names) + "."
}

// absentFrom accounts for all the contenders of a setting that have no series in a chart.
func (s *setting) absentFrom(c *chart, why string) string {
	absent := filter(s.contenders, func(owner contender) bool {
		return !slices.ContainsFunc(c.Series, func(line series) bool { return line.Name == owner.name })
	})
	return joinSentences(notShown(absent, why), s.beyondLimitCaption())
}

func namesOf(contenders []contender) (names []string) {
	for _, c := range contenders {
		names = append(names, c.name)
	}
	return names
}

// without gives the contenders that are not among some others.
func without(contenders, others []contender) []contender {
	return filter(contenders, func(c contender) bool {
		return !slices.ContainsFunc(others, func(other contender) bool { return other.Result == c.Result })
	})
}
