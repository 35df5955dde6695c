// Bench measures Virga's speed, as whole processes, against its targets. Run it from the repository:
//
//	go run ./cmd/bench [-rounds N] [-traces FOLDER] [PART...]
//
// The part "peer" needs g++ and SimGrid (Debian's libsimgrid-dev and libboost-dev), "markets" the program highs,
// "swarms" a python3 with PyTorch, "python" one with Gymnasium, and "replay", "study", "markets" and "consolidation" real traces.
// It exits with status 1 if an answer is wrong or a target is missed.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

type bench struct {
	scratch, virga, traces string
	rounds                 int
	missed                 bool
}

func main() {
	log.SetFlags(0)
	b := new(bench)
	flag.IntVar(&b.rounds, "rounds", 5, "runs of each program, in turn; the median counts")
	flag.StringVar(&b.traces, "traces", "../shared/data/traces", "folder with swf, google2011 and planetlab")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		log.Fatal("bench: ", err)
	}
	if b.missed {
		log.Fatal("bench: a target was missed")
	}
}

func (b *bench) run(names []string) (err error) {
	parts := map[string]func() error{
		"peer": b.peer, "scale": b.scale, "replay": b.replay, "study": b.study, "workflows": b.workflows, "markets": b.markets, "swarms": b.swarms, "consolidation": b.consolidation,
		"python": b.python, "readers": b.readers, "growth": b.growth,
	}
	known := slices.Sorted(maps.Keys(parts))
	if len(names) == 0 {
		names = known
	}
	if slices.ContainsFunc(names, func(name string) bool { return parts[name] == nil }) || b.rounds < 1 {
		return fmt.Errorf("usage: bench [-rounds N] [-traces FOLDER] [PART...], where the parts are %v", known)
	}
	if b.scratch, err = os.MkdirTemp("", "virga-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.virga = filepath.Join(b.scratch, "virga")
	if _, err := measure("go", "build", "-o", b.virga, "./cmd/virga"); err != nil {
		return err
	}
	for _, name := range names {
		if err := parts[name](); err != nil {
			return err
		}
	}
	return nil
}

// report prints a figure beside its target.
func (b *bench) report(met bool, target, format string, args ...any) {
	verdict := "met"
	if !met {
		verdict, b.missed = "MISSED", true
	}
	fmt.Printf("%s  [target %s: %s]\n", fmt.Sprintf(format, args...), target, verdict)
}
