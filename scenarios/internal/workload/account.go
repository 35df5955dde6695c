package workload

import (
	"fmt"

	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// Accounts says, for each source that is a trace, what was read and what the first replication makes of it.
func (w *Workload) Accounts(setting Setting) (accounts []inputs.Account) {
	var site *platform.Site
	for _, source := range w.sources {
		if !source.IsTrace() {
			continue
		}
		account := inputs.AccountOf(source.Trace, source.trace, source.describeContent())
		if gpus := DescribeGPUs(source.trace); gpus != "" {
			account.Details = append(account.Details, "It has "+gpus+".")
		}
		if source.isCell() {
			account.Use = source.describeCellPeriod()
		} else {
			if site == nil {
				site = setting.Platform.Draw(draws.Instance{Seed: setting.Seed})
			}
			account.Use = append(account.Use, source.describeSelection(setting.Replications)...)
			account.Use = append(account.Use, source.describeRescaling()...)
			account.Use = append(account.Use, w.describeArrivals(source, site, setting)...)
			account.Use = append(account.Use, source.describeOtherMachine(site)...)
			account.Use = append(account.Use, source.describeUseOfGPUs()...)
			if clause := w.emptiness(func() *platform.Site { return site }, setting); clause != "" {
				account.Use = append(account.Use, "Replayed in time, "+clause+".")
			}
		}
		account.Use = append(account.Use, source.describeAttributes()...)
		if w.keys.hasNamedSources() && w.keys.Warmup > 0 {
			account.Use = append(account.Use, describeWarmup(w.keys.Warmup, "the tasks of all the sources"))
		}
		accounts = append(accounts, account)
	}
	return accounts
}

// describeContent says what the whole trace holds, and over what time.
func (s *Source) describeContent() string {
	t := s.trace
	content := study.Count(t.Tasks, "task")
	if t.HasJobs() {
		content += " in " + study.Count(int(t.Facts["jobs"]), "job")
	} else if t.Edges != nil && *t.Edges == 1 {
		content += " with 1 dependency"
	} else if t.Edges != nil && *t.Edges > 1 {
		content += " with " + study.Figure(float64(*t.Edges)) + " dependencies"
	}
	if span := s.arrivalSpan(); span > 0 {
		return content + ", which arrive over " + inputs.Span(span)
	}
	if t.Tasks > 1 && !t.Linked() {
		return content + ", which all arrive at once"
	}
	return content
}

func (s *Source) describeCellPeriod() []string {
	from, to := s.CellPeriod()
	_, length := s.trace.Window()
	if to-from == length {
		return []string{"The cell is replayed as it was, for all " + inputs.Span(length.Seconds()) + "."}
	}
	period := inputs.Span((to - from).Seconds())
	if from == 0 {
		period = "the first " + period
	} else {
		period += ", beginning " + inputs.Span(from.Seconds()) + " in,"
	}
	return []string{"The cell is replayed for " + period + " of the trace's " + inputs.Span(length.Seconds()) + "."}
}

// describeSelection says which of the trace's tasks a run has.
func (s *Source) describeSelection(replications int) (sentences []string) {
	if window := s.Window; window.limitsTime() {
		end := "the end"
		if window.To > 0 {
			end = inputs.Span(window.To.Seconds())
		}
		sentences = append(sentences, fmt.Sprintf("A window from %s to %s keeps %s.",
			inputs.Span(window.From.Seconds()), end, study.Count(s.rows.Len()+s.trainingRows.Len(), "task")))
	}
	if kept := s.trainingRows.Len(); kept > 0 {
		sentences = append(sentences, fmt.Sprintf("Training takes %s, and leaves %s for the runs.",
			study.Count(kept, "task"), study.Figure(float64(s.rows.Len()))))
	}
	tasks := study.Count(s.Window.Tasks, "task")
	if s.Window.Tasks > 0 && replications > 1 {
		sentences = append(sentences, "Each replication takes the next "+tasks+".")
	} else if s.Window.Tasks > 0 {
		sentences = append(sentences, "A run takes only the first "+tasks+".")
	}
	if s.hasSeveralWorkflows() {
		sentences = append(sentences, "The workflow is run "+study.Count(s.workflowCount(), "time")+".")
	}
	return sentences
}

func (s *Source) describeRescaling() []string {
	if s.Rescale == nil {
		return nil
	}
	var ranges []string
	if r := s.Rescale.Length.Range; r != nil {
		ranges = append(ranges, fmt.Sprintf("lengths of %s to %s MI", study.Figure(r.Low), study.Figure(r.High)))
	}
	if r := s.Rescale.Cores.Range; r != nil {
		ranges = append(ranges, fmt.Sprintf("%s to %s cores", study.Precise(r.Low), study.Precise(r.High)))
	}
	if r := s.Rescale.Memory.Range; r != nil {
		ranges = append(ranges, fmt.Sprintf("%v to %v of memory", workloads.Bytes(r.Low), workloads.Bytes(r.High)))
	}
	return []string{"The tasks were rescaled to " + study.List(ranges) + "."}
}

// describeOtherMachine gives a sentence if a job log is run on another number of cores than it was recorded on.
func (s *Source) describeOtherMachine(site *platform.Site) []string {
	var cores float64
	for i := range site.Machines() {
		cores += site.Machine(i).Cores.Float()
	}
	recorded := s.trace.Processors
	if recorded == 0 || cores == 0 || cores == float64(recorded) {
		return nil
	}
	return []string{fmt.Sprintf("The trace was recorded on %s, and is run on %s.",
		study.Count(recorded, "processor"), study.Figure(cores))}
}

// describeAttributes says what the scenario adds to the recorded tasks, and which of them it does not measure.
func (s *Source) describeAttributes() (sentences []string) {
	if s.Priority.Given() {
		sentences = append(sentences, "The priorities come from the scenario.")
	}
	if s.setsDeadlines() {
		sentences = append(sentences, "The deadlines come from the scenario.")
	}
	sentences = append(sentences, s.describeReplacedColumns()...)
	if s.Noise > 0 {
		sentences = append(sentences, "Run times have random noise, with a standard deviation of "+percent(s.Noise)+".")
	}
	if s.Warmup > 0 {
		sentences = append(sentences, describeWarmup(s.Warmup, "the tasks"))
	}
	return sentences
}

func describeWarmup(share float64, whose string) string {
	return "The first " + percent(share) + " of " + whose + " are a warm-up."
}

// percent writes a share that the scenario gives, with all its digits.
func percent(share float64) string { return study.Precise(100*share) + "%" }
