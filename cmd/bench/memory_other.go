//go:build !linux

package main

import (
	"math"
	"os"
)

// peakMegabytes is measured only on Linux.
func peakMegabytes(*os.ProcessState) float64 { return math.NaN() }
