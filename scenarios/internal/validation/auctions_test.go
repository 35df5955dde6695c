package validation

import (
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/auction"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/scenarios/internal/testenv"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

func readCSV(t *testing.T, name string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(readData(t, name))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func readData(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Data(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func number(t testing.TB, text string) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestSolvedAuctionsMatchToTheCent(t *testing.T) {
	greedy := map[string][3]float64{"auction-8": {209.30, 193.90, 57.9877}, "auction-60": {1748.80, 1719.65, 825.0622}, "auction-500": {14910.10, 14910.10, 9310.7248}}
	for _, row := range readCSV(t, "auction/instances.csv") {
		name := row[0]
		o := runText(t, fmt.Sprintf(`
			[market]
			bids = %q
			capacity = { cpu = %s, memory = %s, storage = %s }
			unit_cost = { cpu = 0.5, memory = 0.1, storage = 0.05 }
			[policies]
			auction = ["vcg", "optimal", "g-vmpac-ii", { use = "g-vmpac-ii", misfit = "stop", label = "stop" }]`,
			testenv.Data(t, "auction/"+name+".csv"), row[2], row[3], row[4]), "")
		for result := range 2 {
			within(t, name+" welfare", o.metric(result, "welfare"), number(t, row[8]), 1e-9)
			within(t, name+" winners", o.metric(result, "winners"), number(t, row[10]), 0)
			within(t, name+" accuracy", o.metric(result, "accuracy"), 1, 0)
			within(t, name+" memory", o.metric(result, "utilization_memory")*number(t, row[3]), number(t, row[13]), 1e-9)
		}
		within(t, name+" revenue", o.metric(0, "revenue"), number(t, row[11]), 1e-9)
		got := o.rows(t, "bidders.csv", "won", "payment")
		for _, answer := range readCSV(t, "auction/"+name+".answer.csv") {
			if want := fmt.Sprint(answer[1], " ", number(t, answer[2])); got[answer[0]] != want {
				t.Errorf("%s, bidder %s: %s, not %s", name, answer[0], got[answer[0]], want)
			}
		}
		within(t, name+" greedy welfare", o.metric(2, "welfare"), greedy[name][0], 1e-9)
		within(t, name+" stopping welfare", o.metric(3, "welfare"), greedy[name][1], 1e-9)
		within(t, name+" greedy revenue", o.metric(2, "revenue"), greedy[name][2], 1e-4)
		within(t, name+" greedy share", o.metric(2, "welfare_share"), greedy[name][0]/number(t, row[8]), 1e-12)
	}
}

// knapsacks reads a file of the OR-Library as auctions without costs.
func knapsacks(t testing.TB, name string) (all []*market.Auction) {
	tokens := strings.Fields(readData(t, "knapsack/"+name))
	next := func() float64 {
		defer func() { tokens = tokens[1:] }()
		return number(t, tokens[0])
	}
	for range int(next()) {
		n, m, _ := int(next()), int(next()), next()
		a := &market.Auction{Supply: market.Supply{Resources: make([]string, m), UnitCost: make([]float64, m)}}
		for range n {
			a.Bids = append(a.Bids, workloads.Bid{Price: next()})
		}
		for i := range m * n {
			a.Bids[i%n].Bundle = append(a.Bids[i%n].Bundle, workloads.QuantityOf(next()))
		}
		for range m {
			a.Capacity = append(a.Capacity, workloads.QuantityOf(next()))
		}
		all = append(all, a)
	}
	return all
}

func TestPetersensKnapsacksAndTheirPayments(t *testing.T) {
	var expected struct {
		Mknap1 []struct {
			Optimum  float64
			Winners  []int
			Payments []float64 `json:"vcg_payments"`
		}
	}
	if err := json.Unmarshal([]byte(readData(t, "knapsack/expected.json")), &expected); err != nil || len(expected.Mknap1) != 7 {
		t.Fatal(err)
	}
	for i, a := range knapsacks(t, "mknap1.txt") {
		o, err := market.Hold(t.Context(), auction.VCG(auction.VCGOptions{ExactOptions: auction.DefaultExact()}), a)
		if err != nil || o.Gap+o.PaymentGap > 0 {
			t.Fatal(i, err, o.Gap, o.PaymentGap)
		}
		within(t, fmt.Sprint("optimum ", i+1), a.Welfare(o.Won), expected.Mknap1[i].Optimum, 1e-9)
		for j, winner := range expected.Mknap1[i].Winners {
			within(t, fmt.Sprint("payment ", winner, " of ", i+1), o.Payments[winner], expected.Mknap1[i].Payments[j], 1e-6)
		}
	}
}

func TestChuAndBeasleysKnapsacks(t *testing.T) {
	optima := []float64{
		24381, 24274, 23551, 23534, 23991, 24613, 25591, 23410, 24216, 24411, 42757, 42545, 41968, 45090, 42218, 42927, 42009, 45020, 43441, 44554,
		59822, 62081, 59802, 60479, 61091, 58959, 61538, 61520, 59453, 59965,
	}
	for i, a := range knapsacks(t, "mknapcb1.txt") {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			o, err := market.Hold(t.Context(), auction.Optimal(auction.DefaultExact()), a)
			if err != nil || o.Gap > 0 || a.Welfare(o.Won) != optima[i] {
				t.Errorf("%v with a gap of %v, not %v (%v)", a.Welfare(o.Won), o.Gap, optima[i], err)
			}
		})
	}
}

// The model's tensor is read here as any other program would.
func TestLinearPricesMatchTheReferenceFit(t *testing.T) {
	resources := []string{"cpu", "memory", "storage"}
	bids, err := trace.OpenBids(testenv.Data(t, "auction/auction-500.csv"), resources, false)
	if err != nil {
		t.Fatal(err)
	}
	// With each bid twice, the set that is trained on is the file.
	pool := &market.Auction{Supply: market.Supply{Resources: resources, Capacity: []workloads.Quantity{1000e6, 2000e6, 4000e6}, UnitCost: []float64{0.5, 0.1, 0.05}}}
	for _, b := range bids.All {
		pool.Bids = append(pool.Bids, b, b)
	}
	options := auction.DefaultLinear()
	options.Lambda, options.Sampling = []float64{3}, auction.Sampling{TrainingBidders: 1000, Sets: 2, Validation: 1}
	result, err := auction.Train(t.Context(), options, &training.Session{
		Auction: func(int) *market.Auction { return pool }, Step: func(float64, func() []byte) error { return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	theta := make([]float32, 7)
	if _, err := binary.Decode(result.Model[len(result.Model)-28:], binary.LittleEndian, theta); err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{-1.24535, 6.46755, 0.21445, 1.71740, 1.60547, -0.21930, 0.33085} {
		within(t, fmt.Sprint("theta ", i), float64(theta[i]), want, 1e-5)
	}
}
