package dispatch

import "math"

// A userKey names a user. It includes the source of the tasks, because each source numbers its own users.
type userKey struct {
	source uint16
	user   int32
}

// A userRecord has moving averages over a user's completed tasks.
type userRecord struct {
	completed int
	// In these two averages, the latest task counts for half.
	logAccuracy, logRun float64
	// shortness averages shortRun / max(run time, shortRun), which is in proportion to what a wait adds to a task's
	// bounded slowdown. The latest task counts for at least a quarter.
	shortness float64
	// logUrgency follows from the shortness. It is kept because every pass over the queue needs it.
	logUrgency float64
}

func newUserRecord() *userRecord {
	const shortnessOfANewUser = 0.1
	u := new(userRecord)
	u.setShortness(shortnessOfANewUser)
	return u
}

// noteRun takes the seconds for which a task ran.
func (u *userRecord) noteRun(run, logEstimate float64) {
	u.completed++
	shareInPlainMean := 1 / float64(u.completed)

	weight := max(0.5, shareInPlainMean)
	u.logRun += weight * (logSeconds(run) - u.logRun)
	u.logAccuracy += weight * (logSeconds(run) - logEstimate - u.logAccuracy)

	weight = max(0.25, shareInPlainMean)
	u.setShortness(u.shortness + weight*(shortRun/max(run, shortRun)-u.shortness))
}

func (u *userRecord) setShortness(shortness float64) {
	// Any task may fail at once, even if all its user's tasks have been long.
	const chanceOfAShortRun = 0.03
	u.shortness = shortness
	u.logUrgency = math.Log(chanceOfAShortRun + shortness)
}
