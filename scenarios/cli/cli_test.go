package cli

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
)

type faulty struct {
	Panic bool `key:"panic" doc:"panic instead"`
}

func (f faulty) Schedule(v *cluster.View) {
	if f.Panic {
		panic("on purpose")
	}
	v.Start(v.Arrived()[0], cluster.Share{Machine: 999})
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"virga": func() {
		Main(policies.Scheduler("faulty", "Names a machine that does not exist.", faulty{}, func(f faulty) cluster.Scheduler { return f }))
	}})
}

// exits runs virga and wants the given exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec("virga", args[1:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits}})
}
