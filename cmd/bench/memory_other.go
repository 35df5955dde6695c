//go:build !linux

package main

import (
	"math"
	"os"
)

// peakMegabytes returns NaN, because memory is measured only on Linux.
func peakMegabytes(*os.ProcessState) float64 { return math.NaN() }

func forgetOwnPeak() {}
