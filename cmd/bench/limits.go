package main

import (
	"cmp"
	"errors"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A limit is a stated limit, with a scenario that goes up to it.
type limit struct {
	name  string
	value float64
	// scenario has $ in the place of the value.
	scenario string
	// write makes the input files for a value. It may be nil.
	write func(folder string, value int) error
	// seconds is the CPU time after which the run gets Ctrl-C. If it is 0, that is briefSeconds.
	seconds float64
	// isLeast says that the values beyond the limit are the lower ones.
	isLeast bool
	// isFaulty says that the input may be refused even at the limit, because it has some other fault.
	isFaulty bool
}

const (
	briefSeconds = 1
	// buildingSeconds are enough to make the largest platform, market or swarm that fits under the cap.
	buildingSeconds = 8
	// fillingSeconds are enough to read the largest input, or to fill the memory.
	fillingSeconds = 90
)

// limits tries every stated limit at its value and beyond it, with 4 GiB of address space.
//
// At its limit a scenario must finish, end with an error about memory, or run until it gets Ctrl-C after some seconds
// of CPU time. Beyond its limit it must end with an error. The part then tries inputs that have no end, Ctrl-C in each
// kind of work, and the estimates of memory.
func (b *bench) limits() error {
	if runtime.GOOS != "linux" {
		return errors.New("the part limits needs Linux")
	}
	// A job that a script starts in the background ignores Ctrl-C. Virga would inherit that unless it is handled here.
	if signal.Ignored(os.Interrupt) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	for _, l := range slices.Concat(sizeLimits(), keyLimits(), periodLimits(), optionLimits(), fileLimits(),
		structureLimits()) {
		if err := b.tryLimit(l); err != nil {
			return err
		}
	}
	for _, try := range []func() error{b.tryEndlessInputs, b.tryInterruptions, b.checkEstimates, b.measureGroups} {
		if err := try(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) isChosen(name string) bool { return b.only.MatchString(name) }

func (b *bench) tryLimit(l limit) error {
	if !b.isChosen(l.name) {
		return nil
	}
	at, err := b.runAt(l, l.value)
	if err != nil {
		return err
	}
	isAccepted := at.ending != refused || l.isFaulty
	b.report(target{"no dump", at.isClean() && isAccepted}, "%s at %v %v", l.name, plain(l.value), at)

	beyond, err := b.runAt(l, l.justBeyond())
	if err != nil {
		return err
	}
	b.report(beyond.hasError(), "    and beyond it %v", beyond)
	return nil
}

func (l limit) justBeyond() float64 {
	if l.isLeast {
		return l.value * 0.99
	}
	return max(l.value+1, math.Nextafter(l.value, math.Inf(1)))
}

func plain(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func (b *bench) runAt(l limit, value float64) (cappedRun, error) {
	folder, err := b.folderFor(l, value)
	defer os.RemoveAll(folder)
	if err != nil {
		return cappedRun{}, err
	}
	command := "run"
	if strings.Contains(l.scenario, "tune.") {
		command = "tune"
	}
	return b.runCapped(folder, after(cmp.Or(l.seconds, briefSeconds)), command, "s.toml", "--allow-exec")
}

// folderFor makes a folder with the scenario s.toml and its inputs.
func (b *bench) folderFor(l limit, value float64) (string, error) {
	folder, err := os.MkdirTemp(b.scratch, "limit")
	if err != nil {
		return "", err
	}
	scenario := strings.ReplaceAll(l.scenario, "$", plain(value))
	err = os.WriteFile(filepath.Join(folder, "s.toml"), []byte(scenario), 0o666)
	if err == nil && l.write != nil {
		err = l.write(folder, int(value))
	}
	return folder, err
}
