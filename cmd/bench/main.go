// Bench measures the speed of Virga, by timing whole processes. Run it from the top folder of the repository:
//
//	go run ./cmd/bench [-rounds N] [-traces FOLDER] [-events N] [-only REGEXP] [PART...]
//
// It runs all the parts unless some are named. They are cell, consolidation, fairness, functions, gpus, growth, limits,
// markets, peer, python, queueing, readers, release, replay, scale, sites, study, swarms and workflows.
// Some need more than Go:
//
//   - "peer" needs g++ and SimGrid (Debian's libsimgrid-dev and libboost-dev).
//   - "release" needs git and tar, and a clone that has the history.
//   - "limits" needs Linux.
//   - "markets" needs the program highs.
//   - "swarms" needs a python3 with PyTorch.
//   - "python" needs a python3 with Gymnasium.
//   - "cell", "replay", "study", "markets", "consolidation", "functions", "gpus", "queueing" and "python" need
//     real traces.
//
// Bench prints each figure beside its target. It exits with status 1 if an answer is wrong or a target is missed.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// A bench is one use of this command.
type bench struct {
	rounds      int           // how often each program is run
	traces      string        // the folder of real traces
	events      int           // the number of task events in the generated cell
	only        regexp.Regexp // matches the names of the limits to try
	scratch     string        // a temporary folder
	virgaBinary string        // the path of the virga command, which is built in the scratch folder
	anyMissed   bool          // Some figure has missed its target.
}

func main() {
	log.SetFlags(0)
	b := new(bench)
	flag.IntVar(&b.rounds, "rounds", 5, "runs of each program, in turn; the median counts")
	flag.StringVar(&b.traces, "traces", "../shared/data/traces", "folder with swf, google2011 and planetlab")
	flag.IntVar(&b.events, "events", 100_000_000, "size of the generated cell, which takes 60 bytes of disk for each")
	flag.TextVar(&b.only, "only", regexp.MustCompile(""), "of the limits, try only those whose names match this")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		log.Fatal("bench: ", err)
	}
	if b.anyMissed {
		log.Fatal("bench: a target was missed")
	}
}

// parts returns the parts of the benchmark, by name.
func (b *bench) parts() map[string]func() error {
	return map[string]func() error{
		"cell":          b.cell,
		"consolidation": b.consolidation,
		"fairness":      b.fairness,
		"gpus":          b.gpus,
		"functions":     b.functions,
		"growth":        b.growth,
		"limits":        b.limits,
		"markets":       b.markets,
		"peer":          b.againstSimGrid,
		"python":        b.python,
		"queueing":      b.queueing,
		"readers":       b.readers,
		"release":       b.againstRelease,
		"replay":        b.replay,
		"scale":         b.scale,
		"sites":         b.sites,
		"study":         b.studies,
		"swarms":        b.swarms,
		"workflows":     b.workflows,
	}
}

// run builds Virga, and runs the named parts, or all the parts if none is named.
func (b *bench) run(names []string) error {
	parts := b.parts()
	allNames := slices.Sorted(maps.Keys(parts))
	if len(names) == 0 {
		names = allNames
	}
	anyUnknown := slices.ContainsFunc(names, func(name string) bool { return parts[name] == nil })
	if anyUnknown || b.rounds < 1 {
		return fmt.Errorf("usage: bench [-rounds N] [-traces FOLDER] [-events N] [PART...], where the parts are %v",
			allNames)
	}

	scratch, err := os.MkdirTemp("", "virga-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b.scratch = scratch
	b.virgaBinary = filepath.Join(scratch, "virga")
	if _, err := measure("go", "build", "-o", b.virgaBinary, "./cmd/virga"); err != nil {
		return err
	}
	for _, name := range names {
		if err := parts[name](); err != nil {
			return err
		}
	}
	return nil
}

// A target is what a figure should reach, and whether it did.
type target struct {
	text string
	met  bool
}

// atLeast is the target of a rate or a speed-up.
func atLeast(value, limit float64) target {
	return target{strconv.FormatFloat(limit, 'f', -1, 64), value >= limit}
}

// atMost is the target of a ratio of costs.
func atMost(value, limit float64) target { return target{fmt.Sprint(limit), value <= limit} }

// under is the target of a time or a size. It counts as met if the value is NaN, which means that it was not measured.
func under(value, limit float64, unit string) target {
	missed := value >= limit
	return target{fmt.Sprint(limit, " ", unit), !missed}
}

// report prints a figure, as Printf does, beside its target.
func (b *bench) report(t target, format string, args ...any) {
	verdict := "met"
	if !t.met {
		verdict = "MISSED"
		b.anyMissed = true
	}
	fmt.Printf("%s  [target %s: %s]\n", fmt.Sprintf(format, args...), t.text, verdict)
}
