package study

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"testing"
)

// groupedSummary has a result for each label, with three runs. Each group of a run has one metric, x.
func groupedSummary(labels []string, groups func(result, replication int) map[string]float64) *Summary {
	x := newExecution(&Plan{}, "", Options{})
	for i, label := range labels {
		combination := Combination{Label: label}
		if i > 0 {
			combination.Baseline = new(0)
		}
		for replication := range 3 {
			run := &storedRun{Run: &Run{ID: fmt.Sprint(label, replication)}}
			run.Groups = map[string]map[string]float64{}
			for name, value := range groups(i, replication) {
				run.Groups[name] = map[string]float64{"x": value}
			}
			x.done[run.Run.ID] = run
			combination.Runs = append(combination.Runs, run.Run.ID)
		}
		x.plan.Combinations = append(x.plan.Combinations, combination)
	}
	return x.Derive()
}

func TestTheTestsOfAllGroupsAreCorrectedTogether(t *testing.T) {
	s := groupedSummary([]string{"base", "rival"}, func(result, replication int) map[string]float64 {
		return map[string]float64{"far": float64(result * (10 + replication)), "near": float64(result * replication)}
	})
	far, near := s.Results[1].Groups.Of("far")["x"].Versus, s.Results[1].Groups.Of("near")["x"].Versus
	// The differences 0, 1 and 2 have t = √3 with 2 degrees of freedom, so p = 1 - √(3/5).
	if math.Abs(*near.P-(1-math.Sqrt(0.6))) > 1e-12 || *far.P != 2**far.Uncorrected || far.Difference != 11 {
		t.Errorf("got %s and %s", JSON(near), JSON(far))
	}
}

func TestEachGroupIsOneLineOfTheSummary(t *testing.T) {
	const awkward = "\n      \"groups\": {}"
	s := groupedSummary([]string{awkward, "none", "last"}, func(result, replication int) map[string]float64 {
		if result == 1 {
			return nil
		}
		return map[string]float64{awkward: 1, "b": float64(result + replication)}
	})
	var text bytes.Buffer
	var read struct {
		Results []struct{ Groups map[string]Estimates }
	}
	if err := s.WriteJSON(&text); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &read); err != nil {
		t.Fatal(err)
	}
	first, last := read.Results[0].Groups, read.Results[2].Groups
	none := read.Results[1].Groups
	isOneLine := bytes.Contains(text.Bytes(), []byte("\n        \"b\":{\"x\":{\"mean\":3,"))
	if first[awkward]["x"].Mean != 1 || none != nil || last["b"]["x"].Versus.Difference != 2 || !isOneLine {
		t.Errorf("got %s", &text)
	}
}

func TestASummaryWithoutGroupsIsWrittenLikeAnyJSON(t *testing.T) {
	s := groupedSummary([]string{"a", "b"}, func(int, int) map[string]float64 { return nil })
	s.Results[0].MissedBounds = []Bound{{Metric: "x", Relation: "<", Limit: 1}}
	s.Sensitivity = s.Results[:1]
	var text bytes.Buffer
	if err := s.WriteJSON(&text); err != nil || !bytes.Equal(text.Bytes(), JSON(s)) {
		t.Errorf("got %s and the error %v, want %s", &text, err, JSON(s))
	}
}
