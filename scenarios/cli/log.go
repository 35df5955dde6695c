package cli

import (
	"fmt"
	"maps"
	"strings"

	"github.com/rs/zerolog"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/report"
)

// startLog sets up the log on standard error, at the level that the flags ask for.
//
// A log entry has a message, which is a whole sentence for people, and fields such as "run" and "policy", which are
// for programs. The fields mostly repeat the message, so they are printed only at the debug level.
func (a *app) startLog() error {
	index, err := document.Choose("log level", a.logLevel, []string{"debug", "info", "warn", "error"})
	if err != nil {
		return err
	}
	level := zerolog.DebugLevel + zerolog.Level(index) // The names are in the order of zerolog's levels.
	if a.quiet {
		level = zerolog.ErrorLevel
	}
	console := zerolog.ConsoleWriter{
		Out:           a.stderr,
		NoColor:       !isTerminal(a.stderr),
		PartsExclude:  []string{zerolog.TimestampFieldName},
		FormatMessage: func(message any) string { return report.Printable(fmt.Sprint(message)) },
		FormatPrepare: func(entry map[string]any) error {
			prefixPolicy(entry)
			if level > zerolog.DebugLevel {
				dropFields(entry)
			}
			return nil
		},
	}
	a.log = zerolog.New(console).Level(level)
	return nil
}

// prefixPolicy moves the field "policy" of a log entry to the front of its message, as in "label: message".
func prefixPolicy(entry map[string]any) {
	const policyField = "policy"
	label, ok := entry[policyField].(string)
	if !ok {
		return
	}
	message, _ := entry[zerolog.MessageFieldName].(string) // An entry with an empty message has no such field.
	entry[zerolog.MessageFieldName] = label + ": " + message
	delete(entry, policyField)
}

// dropFields leaves only the level and the message of a log entry.
func dropFields(entry map[string]any) {
	maps.DeleteFunc(entry, func(field string, _ any) bool {
		return field != zerolog.LevelFieldName && field != zerolog.MessageFieldName
	})
}

// A logWriter logs each line that is written to it.
type logWriter struct{ log zerolog.Logger }

// Write logs one line.
func (w logWriter) Write(line []byte) (int, error) {
	w.log.Info().Msg(strings.TrimSpace(string(line)))
	return len(line), nil
}
