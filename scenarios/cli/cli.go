// Package cli is the virga command, as a library, so that a program of your own can add policies to it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

// Exit statuses.
const (
	done      = 0
	runFailed = 1
	badInput  = 2
)

// Main runs the command line with the built-in policies and any others given, and exits.
func Main(extra ...policies.Policy) {
	ballast := delayCollection()
	status := execute(os.Args[1:], os.Stdout, os.Stderr, extra)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

// An app is one use of the command line.
type app struct {
	stdout, stderr io.Writer
	extra          []policies.Policy
	log            zerolog.Logger

	json, quiet, allowExec bool
	logLevel               string
}

// A failure is an error that the user's input is not to blame for.
type failure struct{ error }

func execute(args []string, stdout, stderr io.Writer, extra []policies.Policy) int {
	out := &checkedWriter{Writer: stdout}
	a := &app{stdout: out, stderr: stderr, extra: extra}
	root := a.root()
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(stderr)
	err := root.Execute()
	if err == nil && out.err != nil {
		err = failure{fmt.Errorf("cannot print the result: %w", out.err)}
	}
	if err == nil {
		return done
	}
	fmt.Fprintln(stderr, "virga:", report.Printable(err.Error()))
	if _, ok := errors.AsType[failure](err); ok {
		return runFailed
	}
	return badInput
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "virga",
		Short: "Virga simulates cloud systems and compares their policies",
		Example: `  virga new quickstart && virga run quickstart.toml
  virga replay DAS2-fs1-2003-1.swf.gz --load 0.9`,
		Version:           study.Version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.startLog() },
	}
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress and no log but errors")
	flags.BoolVar(&a.allowExec, "allow-exec", false, "let the scenario start the programs that it names as policies")
	flags.StringVar(&a.logLevel, "log-level", "info", "debug, info, warn or error")
	root.AddCommand(a.runCommand(), a.replayCommand(), a.inspectCommand(), a.newCommand(), a.checkCommand(), a.policiesCommand(),
		a.trainCommand(), a.explainCommand(), a.reportCommand(), a.submitCommand(), a.serveCommand())
	return root
}

// interruptible ends at the first Ctrl-C, and lets a second one kill the process.
func interruptible() (context.Context, func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
