// Package cli is the virga command as a library, so that a program of your own can add to it.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/extend"
	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/memory"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

// The exit statuses.
const (
	exitDone      = 0
	exitRunFailed = 1
	exitBadInput  = 2
)

// Main runs the command line with the built-in policies and any others that are given, and exits.
func Main(extra ...policies.Policy) { MainWith(extend.Extensions{Policies: extra}) }

// MainWith runs the command line with all that a program adds, and exits.
func MainWith(extensions extend.Extensions) {
	ballast := delayCollection()
	status := execute(os.Args[1:], os.Stdout, memory.ExplainCrashes(crashMessage), extensions)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

// An app is one use of the command line.
type app struct {
	stdout, stderr io.Writer
	extensions     extend.Extensions
	log            zerolog.Logger

	// These are the flags that every command has.
	json, quiet, allowExec bool
	logLevel               string
	memorySize             string

	memory *memory.Monitor
	halt   halt
}

// A failure is an error that the user's input is not to blame for.
type failure struct{ error }

// execute carries out one command line, and gives its exit status.
func execute(args []string, stdout, stderr io.Writer, extensions extend.Extensions) int {
	out := &checkedWriter{Writer: stdout}
	a := &app{stdout: out, stderr: stderr, extensions: extensions}
	root := a.root()
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(stderr)
	err := commandError(root, root.Execute())
	a.memory.Close()
	a.halt.ending.Lock()
	if err == nil && out.err != nil {
		err = failure{fmt.Errorf("cannot print the result: %w", out.err)}
	}
	if err == nil {
		return exitDone
	}
	a.printError(err)
	if _, ok := errors.AsType[failure](err); ok {
		return exitRunFailed
	}
	return exitBadInput
}

func (a *app) printError(err error) { fmt.Fprintln(a.stderr, "virga:", report.Printable(err.Error())) }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "virga",
		Short: "Virga simulates cloud systems and compares their policies",
		Example: `  virga new quickstart && virga run quickstart.toml
  virga replay DAS2-fs1-2003-1.swf.gz --load 0.9`,
		Version:           study.Version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return cmp.Or(a.startLog(), a.watchMemory()) },
	}
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress and no log but errors")
	flags.BoolVar(&a.allowExec, "allow-exec", false, "let the scenario start the programs that it names as policies")
	flags.StringVar(&a.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&a.memorySize, "memory", "",
		"use at most this `SIZE`, like 8GB, or unlimited (default $VIRGA_MEMORY, or what the system allows)")
	root.AddCommand(
		a.runCommand(),
		a.tuneCommand(),
		a.replayCommand(),
		a.inspectCommand(),
		a.convertCommand(),
		a.newCommand(),
		a.checkCommand(),
		a.policiesCommand(),
		a.trainCommand(),
		a.explainCommand(),
		a.reportCommand(),
		a.submitCommand(),
		a.serveCommand(),
	)
	return root
}

// loadOptions are those with which every command loads a scenario.
func (a *app) loadOptions() experiment.Options {
	return experiment.Options{Extensions: a.extensions, Log: a.log, AllowExec: a.allowExec}
}

// printJSON prints a result for --json. The writer of standard output keeps any error.
func (a *app) printJSON(result any) { a.stdout.Write(study.JSON(result)) }

// println prints a line that may hold the user's text, with any control characters made harmless.
func (a *app) println(format string, args ...any) {
	fmt.Fprintln(a.stdout, report.Printable(fmt.Sprintf(format, args...)))
}

// A checkedWriter keeps its first error, so that a command whose output was lost does not pass for a success.
type checkedWriter struct {
	io.Writer
	err error
}

// Write passes the data on, and keeps the error if it is the first.
func (w *checkedWriter) Write(data []byte) (int, error) {
	written, err := w.Writer.Write(data)
	if w.err == nil {
		w.err = err
	}
	return written, err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
