package cli

import (
	"fmt"
	"io"
	"os"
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

// progress shows a bar with the time left, on a terminal, until finish is called.
func (a *app) progress() (show func(done float64), finish func()) {
	if a.quiet || !isTerminal(a.stderr) {
		return nil, func() {}
	}
	const steps = 10_000
	bar := progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription("simulating"), progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	var mutex sync.Mutex
	shown := 0
	return func(done float64) {
		mutex.Lock()
		defer mutex.Unlock()
		if step := int(done * steps); step > shown {
			shown = step
			_ = bar.Set(step) // a bar that cannot be drawn is no reason to stop
		}
	}, func() { _ = bar.Finish() }
}
