// Fit writes the synthetic presets, given a folder with the real traces and one to write to.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/copula"
	"github.com/virga/virga/workloads/trace"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: fit TRACES PRESETS")
	}
	for _, preset := range []struct{ name, path, credit string }{
		{"das2-like", "swf/DAS2-fs1-2003-1.swf.gz", "Fitted to DAS2-fs1-2003-1 of the Parallel Workloads Archive, by Hui Li, David Groep and Lex Wolters"},
		{"borg-like", "google2011/task_events", "Fitted to parts 0 to 2 of task_events in Google's ClusterData 2011 (CC BY 4.0)"},
	} {
		if err := write(filepath.Join(os.Args[1], preset.path), filepath.Join(os.Args[2], preset.name+".json"), preset.credit); err != nil {
			log.Fatal(err)
		}
	}
}

func write(from, to, credit string) error {
	t, err := trace.Open([]string{from}, trace.Options{})
	if err != nil {
		return err
	}
	model, err := fit(attributes(t))
	if err != nil {
		return err
	}
	model.Credit = credit
	data, err := json.Marshal(model)
	if err != nil {
		return err
	}
	return os.WriteFile(to, append(data, '\n'), 0o644)
}

func attributes(t *trace.Trace) (columns [copula.Attributes][]float64) {
	scale := workloads.Scale{MIPS: 1, Full: workloads.Resources{Cores: 1000 * workloads.Core, Memory: 1 << 40}}
	previous := 0.0
	for task := range t.Workload(scale, 0, t.Tasks).All {
		v := copula.Vector{task.Arrival.Seconds() - previous, task.Length, task.Need.Cores.Float(), task.Estimate}
		if previous = task.Arrival.Seconds(); t.Relative() {
			v[copula.Cores], v[copula.Other] = v[copula.Cores]/scale.Full.Cores.Float(), float64(task.Need.Memory)/float64(scale.Full.Memory)
		}
		for i := range columns {
			columns[i] = append(columns[i], v[i])
		}
	}
	return columns
}

func fit(columns [copula.Attributes][]float64) (m copula.Model, err error) {
	const k = copula.Attributes
	n := len(columns[0])
	scores := mat.NewDense(n, k, nil)
	for i, column := range columns {
		sorted := slices.Sorted(slices.Values(column))
		for step := range int(2*copula.Reach/copula.Step) + 1 {
			p := distuv.UnitNormal.CDF(float64(step)*copula.Step - copula.Reach)
			m.Quantiles[i] = append(m.Quantiles[i], shorten(stat.Quantile(p, stat.Empirical, sorted, nil), 4))
		}
		scores.SetCol(i, normalScores(column, sorted))
	}

	// Least squares of each task's scores on those of the task before; the noise is what that leaves.
	before, after := scores.Slice(0, n-1, 0, k), scores.Slice(1, n, 0, k)
	var carry, residuals mat.Dense
	if err := carry.Solve(before, after); err != nil {
		return m, err
	}
	residuals.Mul(before, &carry)
	residuals.Sub(after, &residuals)
	var covariance mat.SymDense
	var cholesky mat.Cholesky
	var noise mat.TriDense
	if stat.CovarianceMatrix(&covariance, &residuals, nil); !cholesky.Factorize(&covariance) {
		return m, errors.New("an attribute follows exactly from the others")
	}
	cholesky.LTo(&noise)
	for i := range k {
		for j := range k {
			m.Carry[i][j], m.Noise[i][j] = shorten(carry.At(j, i), 5), shorten(noise.At(i, j), 5)
		}
	}
	return m, nil
}

// normalScores replaces each value by the normal quantile of its mean rank, scaled to mean 0 and variance 1.
func normalScores(values, sorted []float64) []float64 {
	scores := make([]float64, len(values))
	for i, v := range values {
		ranks := sort.SearchFloat64s(sorted, v) + sort.SearchFloat64s(sorted, math.Nextafter(v, math.Inf(1)))
		scores[i] = distuv.UnitNormal.Quantile(float64(ranks) / float64(2*len(values)))
	}
	mean, sd := stat.MeanStdDev(scores, nil)
	for i := range scores {
		scores[i] = stat.StdScore(scores[i], mean, sd)
	}
	return scores
}

func shorten(v float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return short
}
