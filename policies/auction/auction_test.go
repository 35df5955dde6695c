package auction

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/workloads"
)

// synthetic has twins and ties, bids below cost, bundles beyond the capacity and, now and then, an empty one.
func synthetic(r *rand.Rand, bidders int, scarcity float64) *market.Auction {
	a := &market.Auction{Supply: market.Supply{Resources: []string{"cpu", "memory", "storage"}, UnitCost: []float64{0.5, 0.1, 0.05}}}
	for _, each := range []float64{1, 2, 4} {
		a.Capacity = append(a.Capacity, workloads.QuantityOf(math.Ceil(each*float64(bidders)/scarcity)))
	}
	for range bidders {
		cpu := float64(int(1) << min(r.IntN(7), r.IntN(7), r.IntN(7)))
		b := workloads.Bid{Price: float64(1 + r.IntN(100)), Bundle: []workloads.Quantity{
			workloads.QuantityOf(cpu), workloads.QuantityOf(math.Ceil(cpu * (0.25 + 2*r.Float64()))), workloads.QuantityOf(min(200, math.Ceil(8*math.Exp(r.NormFloat64())))),
		}}
		if n := len(a.Bids); n > 0 && r.IntN(4) == 0 {
			b.Bundle = a.Bids[r.IntN(n)].Bundle
		} else if r.IntN(100) == 0 {
			b.Bundle = make([]workloads.Quantity, 3)
		}
		a.Bids = append(a.Bids, b)
	}
	return a
}

func train[M Method](t testing.TB, m M, pool *market.Auction) ([]byte, error) {
	result, err := Train(t.Context(), m, &training.Session{Auction: func(int) *market.Auction { return pool }, Warn: func(string) {}, Step: func(float64, func() []byte) error { return nil }})
	return result.Model, err
}

func trained[M Method](t testing.TB, m M) market.Mechanism {
	t.Helper()
	model, err := train(t, m, synthetic(engine.Stream(1, "pool"), 1000, 1))
	if err != nil {
		t.Fatal(err)
	}
	mechanism, err := New(m, model)
	if err != nil {
		t.Fatal(err)
	}
	return mechanism
}

func truthfulRules(t *testing.T) map[string]rule {
	return map[string]rule{
		"g-vmpac-ii": vmpac{}, "ln-alloc": trained(t, DefaultLinear()).(*learned).rule, "lg-alloc": trained(t, DefaultLogistic()).(*learned).rule,
		"dual-price": trained(t, DefaultDualPrice()).(*learned).rule, "no dual price": dualPrices{0, 0, 0},
	}
}

func papersSVM() SVMOptions {
	o := DefaultSVM()
	o.C, o.Sigma = []float64{10}, []float64{8}
	return o
}

// hold also checks that nothing is oversold, and that no payment is above its bid.
func hold(t testing.TB, m market.Mechanism, a *market.Auction) market.Outcome {
	t.Helper()
	o, err := market.Hold(t.Context(), m, a)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestNoFalseBidPaysUnderATruthfulMechanism(t *testing.T) {
	mechanisms := map[string]market.Mechanism{
		"vcg": VCG(VCGOptions{ExactOptions: DefaultExact()}), "vcg with a reserve": VCG(VCGOptions{DefaultExact(), ReserveOptions{3}}),
		"posted-price": PostedPrice(PostedOptions{Markup: 6, Prices: map[string]float64{"storage": 0.01}}),
	}
	for name, r := range truthfulRules(t) {
		mechanisms[name] = &greedy{DefaultGreedy(), r}
		mechanisms[name+", stopping, with a reserve"] = &greedy{GreedyOptions{"stop", "critical", ReserveOptions{2}}, r}
	}
	for name, m := range mechanisms {
		for seed := range uint64(60) {
			r := engine.Stream(seed, "")
			a := synthetic(r, 1+r.IntN(40), 0.3+2*r.Float64())
			o := hold(t, m, a)
			for i := range a.Bids {
				if o.Won[i] && o.Payments[i] < a.Cost(a.Bids[i].Bundle) {
					t.Fatalf("%s, seed %d: bidder %d pays less than its cost", name, seed, i)
				}
			}
			probes, err := market.Audit(t.Context(), m, a, 6, r)
			if i := slices.IndexFunc(probes, func(p market.Probe) bool { return p.Any.Gain > 0 }); err != nil || i >= 0 {
				t.Fatalf("%s, seed %d: %+v (%v)", name, seed, probes, err)
			}
			// The same without the audit, and so with every payment worked out.
			i, lying := r.IntN(len(a.Bids)), a.Among(slices.Clone(a.Bids))
			lying.Bids[i].Price = 120 * r.Float64()
			utility := func(o market.Outcome) float64 {
				return map[bool]float64{true: a.Bids[i].Price - o.Payments[i]}[o.Won[i]]
			}
			if gain := utility(hold(t, m, lying)) - utility(o); gain > 1e-6 {
				t.Fatalf("%s, seed %d: bidder %d gains %v by bidding %v", name, seed, i, gain, lying.Bids[i].Price)
			}
		}
	}
}

func TestTheAuditCatchesUntruthfulMechanisms(t *testing.T) {
	for name, m := range map[string]market.Mechanism{"svm-alloc": trained(t, papersSVM()), "pay your bid": GVMPAC(GreedyOptions{Misfit: "skip", Payment: "bid"})} {
		// Only some auctions have a bidder whose own value lies where the SVM's score falls.
		var a *market.Auction
		var worst market.Probe
		for r, tries := engine.Stream(2, ""), 0; worst.Own.Gain < 1 && tries < 20; tries++ {
			a = synthetic(r, 30, 1)
			probes, err := market.Audit(t.Context(), m, a, 30, r)
			if err != nil {
				t.Fatal(err)
			}
			worst = slices.MaxFunc(probes, func(a, b market.Probe) int { return cmp.Compare(a.Own.Gain, b.Own.Gain) })
		}
		utility := func(bid float64) float64 {
			a.Bids[worst.Bidder].Price = bid
			o := hold(t, m, a)
			return map[bool]float64{true: worst.Own.Value - o.Payments[worst.Bidder]}[o.Won[worst.Bidder]]
		}
		if gain := utility(worst.Own.Bid) - utility(worst.Own.Value); gain < 1 || math.Abs(gain-worst.Own.Gain) > 1e-9 {
			t.Errorf("%s: the audit found %+v, which gains %v", name, worst, gain)
		}
	}
	if _, err := market.Audit(t.Context(), Optimal(DefaultExact()), synthetic(engine.Stream(1, ""), 5, 1), 1, engine.Stream(1, "")); !errors.Is(err, market.ErrNoPayments) {
		t.Error(err)
	}
}

func TestClosedFormPaymentsEqualBisection(t *testing.T) {
	rules := truthfulRules(t)
	rules["svm-alloc"] = trained(t, papersSVM()).(*learned).rule
	for name, r := range rules {
		for seed, misfit := range []string{"skip", "stop", "skip", "skip"} {
			a := synthetic(engine.Stream(uint64(seed), ""), []int{300, 300, 30, 10}[seed], 1)
			closed := hold(t, &greedy{GreedyOptions{Misfit: misfit, Payment: "critical"}, r}, a)
			bisected := hold(t, &greedy{GreedyOptions{Misfit: misfit, Payment: "bisection"}, r}, a)
			for i, p := range closed.Payments {
				if math.Abs(p-bisected.Payments[i]) > 1.1e-6 {
					t.Fatalf("%s, %s: bidder %d pays %v, but %v by bisection", name, misfit, i, p, bisected.Payments[i])
				}
			}
		}
	}
}

func TestVCGFollowsItsDefinitionAmongTwins(t *testing.T) {
	for seed := range uint64(300) {
		r := engine.Stream(seed, "")
		a := synthetic(r, 2+r.IntN(25), 1)
		for i := range a.Bids {
			a.Bids[i].Bundle = a.Bids[r.IntN(min(4, i+1))].Bundle
		}
		o := hold(t, VCG(VCGOptions{ExactOptions: DefaultExact()}), a)
		for i, b := range a.Bids {
			others := &market.Auction{Supply: a.Supply, Bids: slices.Delete(slices.Clone(a.Bids), i, i+1)}
			if want := b.Price - a.Welfare(o.Won) + others.Welfare(hold(t, Optimal(DefaultExact()), others).Won); o.Won[i] && math.Abs(o.Payments[i]-want) > 1e-9 {
				t.Fatalf("seed %d: bidder %d pays %v, not %v", seed, i, o.Payments[i], want)
			}
		}
	}
}

func TestAnUnfinishedSearchSaysSo(t *testing.T) {
	a := synthetic(engine.Stream(3, ""), 500, 1)
	cut, whole := hold(t, VCG(VCGOptions{ExactOptions: ExactOptions{1}}), a), hold(t, Optimal(DefaultExact()), a)
	if short := a.Welfare(whole.Won) - a.Welfare(cut.Won); cut.Gap <= 0 || cut.PaymentGap <= 0 || short > cut.Gap+1e-9 || whole.Gap != 0 {
		t.Errorf("%v short of the optimum, with gaps of %v and %v", short, cut.Gap, cut.PaymentGap)
	}
}

// At the optimum the primal objective of eq. 11 meets the dual's.
func TestTheSVMSolverClosesTheDualityGap(t *testing.T) {
	const n, c = 80, 6.875
	r, features, won := engine.Stream(4, ""), mat.NewDense(n, 3, nil), make([]bool, n)
	for i := range n {
		features.SetRow(i, []float64{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()})
		won[i] = features.At(i, 0)+0.5*r.NormFloat64() > 0.4
	}
	var kernel mat.Dense
	kernel.Mul(features, features.T())
	d := newDual(&kernel, won)
	_, _ = d.solve(t.Context(), 1)
	bias, _ := d.solve(t.Context(), c)
	var weights mat.VecDense
	weights.MulVec(features.T(), mat.NewVecDense(n, d.beta))
	primal, dual := mat.Dot(&weights, &weights)/2, -mat.Dot(&weights, &weights)/2
	for i := range n {
		side := map[bool]float64{true: 1, false: -1}[won[i]]
		primal, dual = primal+c*max(0, 1-side*(bias+mat.Dot(&weights, features.RowView(i)))), dual+side*d.beta[i]
	}
	if gap := (primal - dual) / primal; !(gap >= 0 && gap < 1e-3) {
		t.Errorf("the primal is %v, and the dual %v", primal, dual)
	}
}

func TestLogisticRegressionFindsTheTrueOdds(t *testing.T) {
	const n = 20_000
	r, features, won := engine.Stream(5, ""), mat.NewDense(n, 2, nil), make([]bool, n)
	for i := range n {
		features.SetRow(i, []float64{1, r.NormFloat64()})
		won[i] = r.Float64() < 1/(1+math.Exp(1-2*features.At(i, 1)))
	}
	if free, held := regress(features, won, 0.01), regress(features, won, 1e9); math.Abs(free[0]+1) > 0.06 || math.Abs(free[1]-2) > 0.08 || held[1] > 1e-4 || held[0] > -0.5 {
		t.Errorf("%v, and %v under a penalty that should spare the constant", free, held)
	}
}

func TestDealingGivesEverySetTheSameMix(t *testing.T) {
	pool := synthetic(engine.Stream(6, ""), 5000, 1)
	train, validate := defaultLearner().deal(pool)
	if len(train) != 8 || len(validate) != 2 {
		t.Fatal(len(train), len(validate))
	}
	for _, a := range append(train, validate...) {
		middle, first := vmpac{}.score(&a.Supply, &a.Bids[250]), vmpac{}.score(&a.Supply, &train[0].Bids[250])
		if fmt.Sprint(len(a.Bids), a.Capacity) != "500 [500000000 1000000000 2000000000]" || middle > 1.0001*first || middle < 0.98*first {
			t.Error(len(a.Bids), a.Capacity, middle, first)
		}
	}
}

func TestModelsThatDoNotSuitAreRefused(t *testing.T) {
	pool := synthetic(engine.Stream(7, ""), 200, 1)
	linear, _ := train(t, DefaultLinear(), pool)
	notes := map[string]string{"policy": "lg-alloc", "resources": "cpu"}
	_, other := New(DefaultLogistic(), linear)
	_, falling := New(DefaultLogistic(), learn.Tensors{"theta": tensor(1, []float64{0, -1, -1}), "power": tensor(1, []float64{2})}.Encode(notes))
	_, short := New(DefaultLogistic(), learn.Tensors{"theta": tensor(1, []float64{1})}.Encode(notes))
	m, _ := New(DefaultLinear(), linear)
	_, resources := m.Clear(t.Context(), &market.Auction{Supply: market.Supply{Resources: []string{"cpu", "gpu", "memory"}}})
	plenty := &market.Auction{Supply: market.Supply{Resources: pool.Resources, Capacity: []workloads.Quantity{1e15, 1e15, 1e15}, UnitCost: make([]float64, 3)}, Bids: pool.Bids}
	_, unscarce := train(t, DefaultLogistic(), plenty)
	for want, err := range map[string]error{`a model of "ln-alloc"`: other, "does not rise": falling, "damaged": short, "not on cpu, gpu": resources, "need winners and losers": unscarce} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, not %q", err, want)
		}
	}
}

func TestARefitFollowsANewScarcity(t *testing.T) {
	m, r := trained(t, DefaultLinear()).(*learned), engine.Stream(8, "")
	tight := synthetic(r, 2000, 5)
	before := tight.Welfare(hold(t, m, tight).Won)
	if err := cmp.Or(m.Learn(t.Context(), synthetic(r, 2, 1)), m.Learn(t.Context(), synthetic(r, 3000, 5))); err != nil || m.refits != 1 {
		t.Fatal(err, m.refits)
	}
	if after := tight.Welfare(hold(t, m, tight).Won); after < 1.03*before {
		t.Errorf("the welfare goes from %v to %v", before, after)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	if cancel(); m.Learn(cancelled, tight) == nil {
		t.Error("it went on learning")
	}
}
