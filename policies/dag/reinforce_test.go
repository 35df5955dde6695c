package dag

import (
	"context"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/workloads"
)

// family gives workflows whose data takes about five times as long as their tasks.
func family(n int) *trial {
	tr := new(trial)
	for k, bandwidth := range []float64{40e6, 80e6, 80e6, 125e6} {
		tr.VMs = append(tr.VMs, cluster.VM{Hardware: cluster.Hardware{Cores: workloads.Core, MIPS: float64(int(1000) << k), Bandwidth: bandwidth}})
	}
	w := workloads.Layered{Tasks: 25, BytesPerMI: 125_000}.Workflow(workloads.Generator{Length: workloads.Uniform(10_000, 100_000)}, uint64(n), "")
	tr.series = workloads.Series{Count: 1, Workflow: func(int) *workloads.Workflow { return w }}
	return tr
}

func session() *training.Session {
	return &training.Session{
		Seed: 1, Machines: 4, Notes: map[string]string{"trained_on": "a family"}, Step: func(float64, func() []byte) error { return nil },
		Opening: func(ctx context.Context, n int, s cluster.Scheduler) (cluster.Result, error) {
			result, _, err := family(n).simulate(ctx, s)
			return result, err
		},
	}
}

func train(t *testing.T, o ReinforceOptions, s *training.Session) training.Result {
	t.Helper()
	result, err := Train(t.Context(), o, s)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// unseen gives the mean of the makespan over HEFT's.
func unseen(t *testing.T, o ReinforceOptions, model []byte) (mean float64) {
	const workflows = 40
	for n := range workflows {
		s, err := Reinforce(o, model)
		if err != nil {
			t.Fatal(err)
		}
		own, _, err := family(1e6+n).simulate(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		mean += float64(own.Makespan) / float64(heft(family(1e6+n).problem(t)).end) / workflows
	}
	return mean
}

func TestThePolicyLearnsToBeatHEFT(t *testing.T) {
	o := DefaultReinforce()
	o.Episodes = 4000
	result := train(t, o, session())
	untrained := unseen(t, o, newAgent(o, 4, engine.Stream(1, "")).encode(nil))
	greedy := unseen(t, o, result.Model)
	o.Samples = 16
	if sampled := unseen(t, o, result.Model); untrained < 2 || greedy > 0.85 || sampled > greedy-0.01 {
		t.Errorf("untrained %.3f, greedy %.3f, best of 16 %.3f", untrained, greedy, sampled)
	}
	if curve := result.Curves[learningCurve]; len(curve) != curvePoints || curve[curvePoints-1][0] != 4000 || curve[curvePoints-1][1] >= curve[0][1] {
		t.Errorf("the curve is %v", curve)
	}
}

func TestImitationCopiesHEFT(t *testing.T) {
	o := DefaultReinforce()
	o.State, o.Imitation, o.Episodes = sharedState, 500, 1
	if ratio := unseen(t, o, train(t, o, session()).Model); math.Abs(ratio-1) > 0.03 {
		t.Errorf("the ratio is %.3f", ratio)
	}
}

func TestAResumedTrainingGivesTheSameBytes(t *testing.T) {
	o := DefaultReinforce()
	o.Episodes, o.Imitation = 800, 10
	whole, s, stop := train(t, o, session()), session(), errors.New("stop")
	for _, at := range []float64{0.05, 0.5} {
		s.Step = func(done float64, checkpoint func() []byte) error {
			if done < at {
				return nil
			}
			s.Resume = checkpoint()
			return stop
		}
		if _, err := Train(t.Context(), o, s); err != stop {
			t.Fatal(err)
		}
	}
	steps := 0
	s.Step = func(float64, func() []byte) error { steps++; return nil }
	if resumed := train(t, o, s); !reflect.DeepEqual(resumed, whole) || steps != 55 {
		t.Errorf("after %d more steps, the model or the curve differs", steps)
	}
}

func TestAModelMustSuitThePolicy(t *testing.T) {
	flat := LiteralReinforce()
	small := newAgent(flat, 3, engine.Stream(1, "")).encode(nil)
	for want, model := range map[string][]byte{
		`trained with state = "raw", not "full"`: small, "damaged": small[:len(small)-1], "not a safetensors file": nil,
		`a model of "other"`: learn.Networks{}.Encode(map[string]string{"policy": "other"}),
	} {
		if _, err := Reinforce(DefaultReinforce(), model); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	s, _ := Reinforce(flat, small)
	if _, _, err := family(0).simulate(t.Context(), s); err == nil || !strings.Contains(err.Error(), "outputs for 3 machines, but there are 4") {
		t.Error(err)
	}
}

// The task in hand, b, passes 6 bytes to c, which a on machine 0 owes 2. A byte takes 1 s, and machine 1 is twice as fast.
func TestTheFullStateOfASmallCase(t *testing.T) {
	tr, w := new(trial), new(workloads.Workflow)
	for _, mips := range []float64{1, 2} {
		tr.VMs = append(tr.VMs, cluster.VM{Hardware: cluster.Hardware{Cores: workloads.Core, MIPS: mips, Bandwidth: 1}})
	}
	for _, length := range []float64{16, 4, 4} {
		w.Members = append(w.Members, workloads.Task{Length: length, Need: workloads.Resources{Cores: workloads.Core}})
	}
	w.Graph, _ = workloads.NewGraph(3, []workloads.Dependency{{Parent: 0, Child: 2, Data: 2}, {Parent: 1, Child: 2, Data: 6}})
	tr.series = workloads.Series{Count: 1, Workflow: func(int) *workloads.Workflow { return w }}
	p := tr.problem(t)
	var o observer
	o.begin(p, fullState)
	d, got := newDraft(p), learn.Matrix{Rows: 2, Cols: fullInputs, Data: make([]float32, 2*fullInputs)}
	d.place(0, d.slotOn(0, 0))
	o.observe(d, 1, fullState, got)

	// The mean run time is 6 s, and the upward ranks are 17, 12 and 3.
	s := func(x float64) float32 { return float32(x / (1 + math.Abs(x))) }
	want := []float32{
		2. / 3, 2 * s(16./6), 4. / 6, 2 * s(18./6), 2 * s(20./6), 2 * s(4./6), 0.5, 1. / 3, 2 * s(1), 1, 0, 12. / 17, s(4. / 6), 2 * s(8./3/12), 2 * s(4./6),
		2. / 3, 0, 2. / 6, 0, 0, 0, 1, 2. / 3, 2 * s(1), 0, 0, 12. / 17, s(-14. / 6), 2 * s(8./3/12), 2 * s(4./6),
	}
	for i := range want {
		if math.Abs(float64(got.Data[i]-want[i])) > 1e-6 {
			t.Errorf("input %d of machine %d is %v, want %v", i%fullInputs, i/fullInputs, got.Data[i], want[i])
		}
	}
}

func warmStep(t testing.TB, o ReinforceOptions) func() {
	a, r := newAgent(o, 4, engine.Stream(1, "")), engine.Stream(1, "")
	if err := a.begin(family(0).problem(t), a.Rollouts); err != nil {
		t.Fatal(err)
	}
	for range 50 {
		a.reinforce(r)
	}
	return func() { a.reinforce(r) }
}

func TestATrainingStepAllocatesNothing(t *testing.T) {
	for _, o := range []ReinforceOptions{DefaultReinforce(), LiteralReinforce()} {
		if n := testing.AllocsPerRun(20, warmStep(t, o)); n > 0 {
			t.Errorf("a step in the %s state allocates %v times", o.State, n)
		}
	}
}

func BenchmarkUpdateOf8RolloutsOf25TasksOn4Machines(b *testing.B) {
	step := warmStep(b, DefaultReinforce())
	for b.ReportAllocs(); b.Loop(); {
		step()
	}
}
