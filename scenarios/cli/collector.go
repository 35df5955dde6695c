package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayCollection spares a small heap the collector, which would start at 4 MB. The caller keeps the ballast alive.
func delayCollection() (ballast *[]byte) {
	if ballast = new([]byte); os.Getenv("GOGC") != "" {
		return ballast
	}
	const first = 800 // percent of those 4 MB
	runtime.AddCleanup(new([4]*int), func(usual int) {
		// From then on it starts when the heap has doubled. This block is never touched, so it takes no memory, but it counts.
		*ballast = make([]byte, 12<<20)
		debug.SetGCPercent(usual)
	}, debug.SetGCPercent(first))
	return ballast
}
