package engine_test

import (
	"fmt"

	"github.com/virga/virga/engine"
)

// A watchdog barks three seconds after the last heartbeat.
func Example() {
	e := engine.New(1)
	watchdog := e.NewTimer(engine.Failure, func() { fmt.Println("silence at", e.Now()) })
	for _, at := range []engine.Time{0, 2 * engine.Second, 4500 * engine.Millisecond} {
		e.At(at, engine.Arrival, func() {
			fmt.Println("heartbeat at", e.Now())
			watchdog.Set(e.Now() + 3*engine.Second)
		})
	}
	e.Run()
	// Output:
	// heartbeat at 0 s
	// heartbeat at 2 s
	// heartbeat at 4.5 s
	// silence at 7.5 s
}
