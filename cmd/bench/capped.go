package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// capBytes limits the address space of a capped process. Go and the C library reserve about 1.5 GB of it.
const capBytes = 4 << 30

// An ending is the way in which a capped process ended.
type ending string

const (
	finished    ending = "finishes"
	refused     ending = "is refused"
	outOfMemory ending = "ends for want of memory"
	interrupted ending = "runs until Ctrl-C"
	crashed     ending = "CRASHES"
)

// A cappedRun is the outcome of one command under the cap.
type cappedRun struct {
	ending     ending
	message    string // the last line of the standard error, or the first line of a dump
	cpuSeconds float64
	megabytes  float64
	// latency is the wall time from Ctrl-C to the end.
	latency time.Duration
	// leftOver lists the scratch folders and partial files that were not removed.
	leftOver []string
}

// isClean reports whether the process ended by itself or within a second of Ctrl-C, and left nothing half written.
func (r cappedRun) isClean() bool {
	return r.ending != crashed && r.latency < time.Second && r.leftOver == nil
}

// hasError is the target of a run that cannot succeed.
func (r cappedRun) hasError() target {
	return target{"an error", r.isClean() && (r.ending == refused || r.ending == outOfMemory)}
}

func (r cappedRun) String() string {
	text := fmt.Sprintf("%s (%.1f s, %.0f MB)", r.ending, r.cpuSeconds, r.megabytes)
	if r.ending == interrupted {
		text += fmt.Sprintf(", and stops in %.2f s", r.latency.Seconds())
	} else if r.ending != finished {
		text += fmt.Sprintf(": %.130s", r.message)
	}
	if r.leftOver != nil {
		text += fmt.Sprint(", and leaves ", r.leftOver)
	}
	return text
}

// runCapped runs Virga in a folder. It sends Ctrl-C as soon as isDue says so, which is given the CPU time so far.
func (b *bench) runCapped(folder string, isDue func(cpuSeconds float64) bool, args ...string) (cappedRun, error) {
	const pollingInterval = 20 * time.Millisecond
	script := fmt.Sprintf(`ulimit -v %d && exec "$0" "$@"`, capBytes>>10)
	cmd := exec.Command("sh", append([]string{"-c", script, b.virgaBinary}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir = folder
	cmd.Stderr = &stderr
	forgetOwnPeak()
	if err := cmd.Start(); err != nil {
		return cappedRun{}, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	var signalled time.Time
	for {
		select {
		case <-exited:
			return describeEnd(cmd.ProcessState, stderr.String(), signalled, folder), nil
		case <-time.After(pollingInterval):
		}
		if signalled.IsZero() && isDue(cpuSecondsOf(cmd.Process.Pid)) {
			signalled = time.Now()
			if err := cmd.Process.Signal(os.Interrupt); err != nil && !errors.Is(err, os.ErrProcessDone) {
				return cappedRun{}, err
			}
		}
	}
}

// after is due once a process has had so much CPU time.
func after(cpuSeconds float64) func(float64) bool {
	return func(used float64) bool { return used >= cpuSeconds }
}

// cpuSecondsOf reads Linux's account of a running process.
func cpuSecondsOf(pid int) float64 {
	const userTimeField, ticksPerSecond = 13, 100
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var user, system float64
	if fields := strings.Fields(string(status)); len(fields) > userTimeField+1 {
		fmt.Sscan(fields[userTimeField]+" "+fields[userTimeField+1], &user, &system)
	}
	return (user + system) / ticksPerSecond
}

func describeEnd(state *os.ProcessState, stderr string, signalled time.Time, folder string) cappedRun {
	r := cappedRun{cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds(), megabytes: peakMegabytes(state)}
	if !signalled.IsZero() {
		r.latency = time.Since(signalled)
	}
	for _, pattern := range []string{"results/*/.virga/scratch*", ".*.partial"} {
		paths, _ := filepath.Glob(filepath.Join(folder, pattern))
		r.leftOver = append(r.leftOver, paths...)
	}
	_, r.message, _ = strings.Cut(stderr, "virga: ")
	r.message, _, _ = strings.Cut(strings.ReplaceAll(r.message, folder+"/", ""), "\n")
	dump := regexp.MustCompile(`(?m)^fatal error.*|panic: .*|^runtime.*|^goroutine \d+.*`).FindString(stderr)
	switch {
	case dump != "":
		r.ending, r.message = crashed, dump
	case state.Success():
		r.ending = finished
	case strings.Contains(r.message, "memory that"):
		r.ending = outOfMemory
	case !signalled.IsZero():
		r.ending = interrupted
	case r.message != "":
		r.ending = refused
	default:
		r.ending, r.message = crashed, state.String()
	}
	return r
}
