package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

// peakMegabytes returns the most resident memory that a process used.
func peakMegabytes(state *os.ProcessState) float64 {
	kibibytes := state.SysUsage().(*syscall.Rusage).Maxrss
	return float64(kibibytes) * 1024 / 1e6
}

// forgetOwnPeak must come before the start of a process, since Linux counts the parent's peak as the child's too.
func forgetOwnPeak() {
	const resetPeak = "5"
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0) // If this fails, a figure can only be too high.
}
