package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/virga/virga/scenarios/internal/study"
)

// A halt is what the command needs in order to end at any moment, without waiting for the work in hand.
type halt struct {
	// ending is taken by whoever prints the last message, and is never released.
	ending sync.Mutex
	// cleanUp may be nil.
	cleanUp atomic.Pointer[func()]
	// started means that the inputs have been read, and a study is under way.
	started atomic.Bool
}

// cleanUpWith sets what must be done before a halt, in place of anything that was set earlier.
func (h *halt) cleanUpWith(cleanUp func()) { h.cleanUp.Store(&cleanUp) }

// protect has a halt leave a results folder whole.
func (h *halt) protect(folder *study.Folder) {
	h.started.Store(true)
	h.cleanUpWith(folder.Abandon)
}

// haltWith ends the process with an error, unless the command is ending by itself.
func (a *app) haltWith(err error) {
	if !a.halt.ending.TryLock() {
		return
	}
	if cleanUp := a.halt.cleanUp.Load(); cleanUp != nil {
		(*cleanUp)()
	}
	if isTerminal(a.stderr) {
		fmt.Fprintln(a.stderr) // The line may hold a progress bar.
	}
	a.printError(err)
	os.Exit(exitRunFailed)
}

var (
	errStudyInterrupted = errors.New("interrupted; " +
		"the finished runs and the trainings' checkpoints are stored, and the same command resumes")
	errReportInterrupted     = errors.New("interrupted; the stored runs are unchanged")
	errConversionInterrupted = errors.New("interrupted; nothing was written")
	errSubmitInterrupted     = errors.New("interrupted; any jobs that were submitted go on")
)

// gracePeriod is how long work gets to stop by itself after Ctrl-C. A training uses it to save a checkpoint.
const gracePeriod = 250 * time.Millisecond

// interruptible gives a context that Ctrl-C cancels. If the command has not ended soon afterwards, the process halts
// with the given error. A second Ctrl-C kills it at once, as the first does outside such work.
func (a *app) interruptible(interrupted error) (ctx context.Context, finish func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup a hang-up is ignored, and must stay so.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stopListening := signal.NotifyContext(context.Background(), signals...)
	disarm := context.AfterFunc(ctx, func() {
		stopListening()
		time.Sleep(gracePeriod)
		a.haltWith(interrupted)
	})
	return ctx, func() {
		disarm()
		stopListening()
	}
}
