package dispatch

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/policies/training"
)

// randomPriority returns the scheduler with weights that are large enough for every input to matter.
func randomPriority(overdueAfter engine.Time) *learnedPriority {
	random := engine.Stream(1, "weights")
	network := newPriorityNetwork(random)
	for i := range network.Weights {
		network.Weights[i] = float32(random.NormFloat64())
	}
	return newLearnedPriority(LearnedPriorityOptions{OverdueAfter: overdueAfter}, network)
}

func TestOverdueTasksGoInOrderOfArrival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t, true)
		got, _ := s.run(t, randomPriority(0))
		want, _ := s.run(t, EASY(QueueOptions{}))
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAWideTaskStartsSoonAfterItIsOverdue(t *testing.T) {
	// Narrow jobs overlap for 1,000 s, so the wide one starts only if it gets the reservation.
	s := scenario{Platform: hosts(2, 1000)}
	for i := range 200 {
		s.tasks = append(s.tasks, job(float64(5*i), 8, 8, 1))
	}
	s.tasks = slices.Insert(s.tasks, 4, job(16, 100, 100, 2))
	startOfWide := func(overdueAfter engine.Time) string {
		network := newPriorityNetwork(engine.Stream(1, ""))
		lines, _ := s.run(t, newLearnedPriority(LearnedPriorityOptions{OverdueAfter: overdueAfter}, network))
		return lines[4]
	}
	// It is overdue at 66 s. The last narrow job that has started by then ends at 73 s.
	if got := startOfWide(50 * engine.Second); got != "[{0 2}] 73-173" {
		t.Errorf("with the guard, the wide job ran %s", got)
	}
	if got := startOfWide(engine.Hour); got != "[{0 2}] 1003-1103" {
		t.Errorf("without the guard, the wide job ran %s", got)
	}
}

func TestARunTimeEndsAtTheCompletionEvenIfNoTaskWaitsThen(t *testing.T) {
	s := scenario{Platform: hosts(1, 1000)}
	s.tasks = append(s.tasks, job(0, 20, 50, 1), job(1000, 20, 50, 1))
	p := randomPriority(engine.Hour)
	s.run(t, p)
	if got, want := p.observer.users[userKey{}].logRun, logSeconds(20); got != want {
		t.Errorf("the logarithm of the user's run time is %v, want %v", got, want)
	}
}

func TestTheStartingRuleFavoursAUserWhoseTasksEndAtOnce(t *testing.T) {
	// User 1's urgency is 1.03 after a run of 5 s, and that of the new user 0 is 0.13. Their ratio is 7.92.
	for estimate, want := range map[float64]string{780: "[{0 1}] 110-115", 820: "[{0 1}] 210-215"} {
		s := scenario{Platform: hosts(1, 1000)}
		s.tasks = append(s.tasks, job(0, 5, 5, 1), job(10, 100, 100, 1), job(20, 100, 100, 1), job(30, 5, estimate, 1))
		s.tasks[0].User, s.tasks[3].User = 1, 1
		lines, _ := s.run(t, newLearnedPriority(DefaultLearnedPriority(), newPriorityNetwork(engine.Stream(1, ""))))
		if lines[3] != want {
			t.Errorf("with an estimate of %v s, the last task ran %s, want %s", estimate, lines[3], want)
		}
	}
}

// If a task's true length is changed, nothing may change before the task would have ended with the shorter length.
func TestTheLearntOrderKnowsNoTrueLength(t *testing.T) {
	s := misleadingEstimates(1)
	before, _ := s.run(t, randomPriority(engine.Hour))
	for i := range s.tasks {
		changed := scenario{Platform: s.Platform, tasks: slices.Clone(s.tasks)}
		changed.tasks[i].Length /= 2
		after, _ := changed.run(t, randomPriority(engine.Hour))
		startBefore, _, _ := strings.Cut(before[i], "-")
		startAfter, _, _ := strings.Cut(after[i], "-")
		if startBefore != startAfter {
			t.Fatalf("task %d ran %s, but %s with half the length", i, before[i], after[i])
		}
	}
}

// misleadingEstimates has two users. The one with the longer estimates has by far the shorter tasks,
// but they are too long for the starting rule to put them first.
func misleadingEstimates(episode int) scenario {
	random := engine.Stream(uint64(episode), "tasks")
	s := scenario{Platform: hosts(1, 1000)}
	arrival := 0.0
	for range 60 {
		arrival += 1500 * random.ExpFloat64()
		task := job(arrival, 3000, 3000, 1)
		if random.IntN(2) == 0 {
			task = job(arrival, 100, 15_000, 1)
			task.User = 1
		}
		s.tasks = append(s.tasks, task)
	}
	return s
}

func misleadingSession(t *testing.T) *training.Session {
	return &training.Session{
		Seed: 1,
		Step: func(float64, func() []byte) error { return nil },
		Episode: func(_ context.Context, episode int, scheduler cluster.Scheduler) (cluster.Result, error) {
			_, result := misleadingEstimates(episode).run(t, scheduler)
			return result, nil
		},
	}
}

func briefTraining() LearnedPriorityOptions {
	o := DefaultLearnedPriority()
	o.Episodes = 320
	return o
}

func TestTrainingLearnsWhoseTasksAreShort(t *testing.T) {
	result, err := TrainPriority(t.Context(), briefTraining(), misleadingSession(t))
	if err != nil {
		t.Fatal(err)
	}
	trained, err := LearnedPriority(briefTraining(), result.Model)
	if err != nil {
		t.Fatal(err)
	}
	untrained := newLearnedPriority(briefTraining(), newPriorityNetwork(engine.Stream(1, "")))
	const unseen = 1_000_000
	misleadingEstimates(unseen).run(t, trained)
	misleadingEstimates(unseen).run(t, untrained)
	got, before := trained.(*learnedPriority).observer.totalSlowdown, untrained.observer.totalSlowdown
	if got > before/2 {
		t.Errorf("the slowdowns add up to %v after the training, and to %v before it", got, before)
	}
}

func TestAnInterruptedTrainingGivesTheSameModel(t *testing.T) {
	whole, _ := TrainPriority(t.Context(), briefTraining(), misleadingSession(t))
	interrupted, resumed := misleadingSession(t), misleadingSession(t)
	interrupted.Step = func(done float64, checkpoint func() []byte) error {
		if done < 0.5 {
			return nil
		}
		resumed.Resume = checkpoint()
		return context.Canceled
	}
	if _, err := TrainPriority(t.Context(), briefTraining(), interrupted); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted training gave %v", err)
	}
	got, err := TrainPriority(t.Context(), briefTraining(), resumed)
	if err != nil || !bytes.Equal(got.Model, whole.Model) {
		t.Errorf("the resumed training gave another model, and the error %v", err)
	}
}

func TestAnotherPolicysModelIsRefused(t *testing.T) {
	networks := learn.Networks{"score": newPriorityNetwork(engine.Stream(1, ""))}
	_, err := LearnedPriority(briefTraining(), networks.Encode(map[string]string{"policy": "reinforce"}))
	if err == nil || !strings.Contains(err.Error(), `a model of "reinforce"`) {
		t.Errorf("got the error %v", err)
	}
}
