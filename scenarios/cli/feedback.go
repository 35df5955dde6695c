package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/report"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (a *app) startLog() error {
	i, err := document.Choose("log level", a.logLevel, []string{"debug", "info", "warn", "error"})
	if err != nil {
		return err
	}
	level := zerolog.DebugLevel + zerolog.Level(i)
	if a.quiet {
		level = zerolog.ErrorLevel
	}
	a.log = zerolog.New(zerolog.ConsoleWriter{
		Out: a.stderr, NoColor: !isTerminal(a.stderr), PartsExclude: []string{zerolog.TimestampFieldName},
		FormatMessage: func(message any) string { return report.Printable(fmt.Sprint(message)) },
	}).Level(level)
	return nil
}

// A logWriter logs each line written to it.
type logWriter struct{ log zerolog.Logger }

func (w logWriter) Write(line []byte) (int, error) {
	w.log.Info().Msg(strings.TrimSpace(string(line)))
	return len(line), nil
}

// progress shows how far each stage has come and the time left, until finish is called:
// as a bar on a terminal, and otherwise as a line in the log now and then.
func (a *app) progress() (show func(stage string, done float64), finish func()) {
	const steps, logEvery = 10_000, 15 * time.Second
	var (
		mutex           sync.Mutex
		current         string
		bar             *progressbar.ProgressBar
		started, logged time.Time
	)
	finish = func() {
		if bar != nil {
			_ = bar.Clear() // a bar that cannot be drawn is no reason to stop
		}
	}
	return func(stage string, done float64) {
		mutex.Lock()
		defer mutex.Unlock()
		if stage != current {
			finish()
			if current, started, logged = stage, time.Now(), time.Now(); !a.quiet && isTerminal(a.stderr) {
				bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetWidth(30),
					progressbar.OptionSetPredictTime(false),
					progressbar.OptionSetElapsedTime(false), progressbar.OptionClearOnFinish())
			}
		}
		if elapsed := time.Since(started); elapsed > 200*time.Millisecond && done > 0 {
			left := time.Duration(float64(elapsed) * (1 - done) / done).Round(time.Second)
			if bar != nil && time.Since(logged) > 100*time.Millisecond {
				bar.Describe(fmt.Sprintf("%s, %v left", stage, left))
				_ = bar.Set(min(int(done*steps), steps-1))
				logged = time.Now()
			} else if bar == nil && time.Since(logged) > logEvery {
				a.log.Info().Msgf("%s: %.0f%% done, about %v left", stage, 100*done, left)
				logged = time.Now()
			}
		}
	}, finish
}

// A checkedWriter keeps its first error, so that output that was lost is not taken for success.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}
