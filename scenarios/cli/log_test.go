package cli

import (
	"strings"
	"testing"
)

func TestTheLogPrintsFieldsOnlyAtTheDebugLevel(t *testing.T) {
	for level, want := range map[string]string{
		"info":  "INF my?policy: ready\n",
		"debug": "INF my?policy: ready run=r0\n",
	} {
		var stderr strings.Builder
		a := &app{stderr: &stderr, logLevel: level}
		if err := a.startLog(); err != nil {
			t.Fatal(err)
		}
		// The label has a control character, which must not reach the terminal.
		a.log.Info().Str("run", "r0").Str("policy", "my\x1bpolicy").Msg("ready")
		if got := stderr.String(); got != want {
			t.Errorf("at the level %s the log has %q, want %q", level, got, want)
		}
	}
}
