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
	// urgency is what a wait has added to the bounded slowdown of the user's tasks, as a share of what it adds to that
	// of the shortest tasks. The latest task counts for at least a quarter.
	urgency    float64
	logUrgency float64
}

func newUserRecord() *userRecord {
	const urgencyOfANewUser = 0.1
	u := new(userRecord)
	u.setUrgency(urgencyOfANewUser)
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
	u.setUrgency(u.urgency + weight*(shortRun/max(run, shortRun)-u.urgency))
}

func (u *userRecord) setUrgency(urgency float64) {
	// Any task may fail at once, even if all its user's tasks have been long.
	const chanceOfAShortRun = 0.03
	u.urgency = urgency
	u.logUrgency = math.Log(chanceOfAShortRun + urgency)
}
