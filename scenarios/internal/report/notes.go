package report

import (
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// method says in a sentence or two how to read the comparison table.
func (r *Report) method() string {
	replications, trainings := 0, 0
	for _, result := range r.Results {
		replications = max(replications, result.CountReplications())
		trainings = max(trainings, result.Trainings)
	}
	compared := r.anyResult(hasBaseline)
	var sentences []string
	if replications > 1 {
		sentences = append(sentences,
			fmt.Sprintf("Means of %d replications, ± half of the 95%% interval.", replications))
	}
	if trainings > 1 {
		sentences = append(sentences, fmt.Sprintf(
			"A learner's figures are means over %d trainings, whose luck its intervals and p cover too.", trainings))
	}
	sentences = append(sentences, r.describeBaselines())
	if compared && (replications > 1 || trainings > 1) {
		sentences = append(sentences, "Changes are paired by replication, with Fieller's 95% intervals; "+
			"p is from the paired t-test, with Holm's correction.")
	}
	if slices.ContainsFunc(r.allContenders(), contender.leftWorkUndone) {
		sentences = append(sentences,
			"A result that lacks runs, or left more work undone than its rivals, is never bold.")
	}
	return joinSentences(append(sentences, r.Plan.Method, r.describePublished())...)
}

// notes lists everything that qualifies the figures: the failed runs, the missing runs, and the runs' own notes.
func (r *Report) notes() []string {
	lines := r.failureNotes()
	if _, missing := r.Absent(); missing != nil {
		lines = append(lines, "MISSING: "+study.Count(len(missing), "run")+": "+study.List(missing))
	}
	return slices.Concat(lines, r.searchNotes(), r.runNotes())
}

// failureNotes has a line for each different error, which names the contenders that failed with it.
func (r *Report) failureNotes() (lines []string) {
	const maxErrors = 20
	var messages []string
	affected := map[string][]string{} // the names of the contenders, by error
	for _, s := range r.settings {
		for _, c := range s.contenders {
			for _, id := range c.Failed {
				message := c.Errors[id]
				if affected[message] == nil {
					messages = append(messages, message)
				}
				affected[message] = appendIfNew(affected[message], c.name)
			}
		}
	}
	for _, message := range firstN(messages, maxErrors) {
		lines = append(lines, "FAILED: "+message+" ("+study.List(affected[message])+")")
	}
	return lines
}

// runNotes has a line for each note that the runs recorded, with its count. The most frequent note is first.
// If only some of the contenders have a note, its line names them.
func (r *Report) runNotes() (lines []string) {
	counts := map[string]int{}
	affected := map[string][]string{} // the names of the contenders, by note
	for _, s := range r.settings {
		for _, c := range s.contenders {
			for note, count := range c.Notes {
				counts[note] += count
				affected[note] = appendIfNew(affected[note], c.name)
			}
		}
	}
	severalRuns := len(r.Results) > 1 || len(r.Results[0].Runs) > 1
	for _, note := range study.ByCount(counts) {
		where := ""
		if len(affected[note]) < len(r.settings[0].contenders) {
			where = " under " + study.List(affected[note])
		} else if severalRuns {
			where = " over all the runs"
		}
		lines = append(lines, fmt.Sprintf("%s (%s%s)", note, study.Figure(float64(counts[note])), where))
	}
	return lines
}
