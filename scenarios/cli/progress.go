package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"github.com/schollz/progressbar/v3"
)

// progress returns a function that shows how far a stage has come, and another that ends the display.
func (a *app) progress() (show func(stage string, done float64), finish func()) {
	display := &progressDisplay{log: a.log}
	if !a.quiet && isTerminal(a.stderr) {
		display.terminal = a.stderr
	}
	return display.show, display.clearBar
}

const (
	progressDelay       = 200 * time.Millisecond // A stage that ends sooner shows no progress.
	progressBarInterval = 100 * time.Millisecond
	progressLogInterval = 15 * time.Second
	progressBarSteps    = 10_000
	progressBarColumns  = 30
)

// A progressDisplay shows how far each stage of a study has come, and how much time is left.
// It draws a bar on a terminal. Elsewhere it writes a line to the log now and then.
type progressDisplay struct {
	log      zerolog.Logger
	terminal io.Writer // This is nil if no bar is to be drawn.

	mutex        sync.Mutex
	stage        string
	stageStarted time.Time
	lastShown    time.Time
	bar          *progressbar.ProgressBar
}

// show takes the share of a stage that is done. It may be called from any goroutine.
func (d *progressDisplay) show(stage string, done float64) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if stage != d.stage {
		d.startStage(stage)
	}
	interval := progressLogInterval
	if d.bar != nil {
		interval = progressBarInterval
	}
	elapsed := time.Since(d.stageStarted)
	isDue := done > 0 && elapsed > progressDelay && time.Since(d.lastShown) > interval
	if !isDue {
		return
	}
	left := time.Duration(float64(elapsed) * (1 - done) / done).Round(time.Second)
	if d.bar != nil {
		d.bar.Describe(fmt.Sprintf("%s, %v left", stage, left))
		_ = d.bar.Set(min(int(done*progressBarSteps), progressBarSteps-1))
	} else {
		d.log.Info().Str("stage", stage).Float64("done", done).Float64("left_s", left.Seconds()).
			Msgf("%s: %.0f%% done, about %v left", stage, 100*done, left)
	}
	d.lastShown = time.Now()
}

func (d *progressDisplay) startStage(stage string) {
	d.clearBar()
	d.stage = stage
	d.stageStarted = time.Now()
	d.lastShown = d.stageStarted
	if d.terminal != nil {
		d.bar = progressbar.NewOptions(progressBarSteps,
			progressbar.OptionSetWriter(d.terminal),
			progressbar.OptionSetWidth(progressBarColumns),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionClearOnFinish())
	}
}

func (d *progressDisplay) clearBar() {
	if d.bar != nil {
		_ = d.bar.Clear() // A bar that cannot be drawn is no reason to stop.
	}
}
