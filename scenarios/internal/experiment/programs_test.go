//go:build unix

package experiment

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// withScript loads a study whose scheduler is a shell script, which first starts a child that would outlive it.
func withScript(t *testing.T, folder, script, keys string, options Options) *Scenario {
	t.Helper()
	for name, text := range map[string]string{
		"mine.sh": "sleep 100 & echo $! $$ >> pids; read hello; echo \"$1 $hello\" > heard\n" + script,
		"s.toml": `hosts = [{}]
			workload = { count = 1, runtime = 5 }
			policies.scheduler = { use = "external", command = ["sh", "mine.sh", "$HOME; x"], options.model = "m"` + keys + " }",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	s, err := Load(filepath.Join(folder, "s.toml"), options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const (
	greeting = `echo '{"protocol": 1}'; read call; `
	obliging = greeting + `echo '{"do": "start", "task": 0, "on": [{"machine": 0}]}'; echo '{"do": "done"}'; read end`
)

func started(folder string) []string {
	pids, _ := os.ReadFile(filepath.Join(folder, "pids"))
	return strings.Fields(string(pids))
}

func alive(pid string) bool {
	n, _ := strconv.Atoi(pid)
	state, _ := os.ReadFile("/proc/" + pid + "/stat")
	return syscall.Kill(n, 0) == nil && !strings.Contains(string(state), ") Z ")
}

func TestAProgramThatMisbehavesFailsItsRunAndLeavesNothing(t *testing.T) {
	for script, want := range map[string]string{
		obliging:                                  "",
		greeting + "echo broken >&2; exit 3":      "ended before the run did (exit status 3). Its error output ends:\nbroken",
		greeting + "echo thinking >&2; sleep 100": "no answer within its timeout of 2s. Its error output ends:\nthinking",
		greeting + `while echo '{"ask": "machines"}'; do :; done`:                                             "no answer within",
		greeting + "echo hello; sleep 100":                                                                    `answered "hello", which is not in the protocol`,
		greeting + `echo '{"do": "start", "task": 7}'; read x`:                                                "names no task",
		greeting + `echo '{"do": "start", "task": 0, "on": [{"machine": 4}]}'; echo '{"do": "done"}'; read x`: `"external" started task 0 on machine 4, which does not exist`,
		greeting + `echo '{"do": "wake", "at": 0}'; echo '{"do": "done"}'; read x`:                            "not in the future",
		`echo '{"protocol": 2}'; read x`:                                                                      "speaks protocol 2",
		`echo '{"protocol": 1, "environment": "dispatch"}'; read x; echo '{"action": [0.5]}'; read x`:         "the action 0.5",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			summary, err := withScript(t, folder, script, ", timeout = 2", Options{AllowExec: true}).Run(t.Context(), RunOptions{Out: t.TempDir()})
			if err != nil {
				t.Fatal(err)
			}
			if r := summary.Results[0]; !strings.Contains(r.Errors[r.Runs[0]], want) || (want == "") != (len(r.Failed) == 0) {
				t.Errorf("%v lacks %q", r.Errors, want)
			}
			for _, pid := range started(folder) {
				for tries := 0; alive(pid); tries++ { // a kill takes a moment
					if time.Sleep(10 * time.Millisecond); tries == 500 {
						t.Fatalf("process %s is left", pid)
					}
				}
			}
			if heard, _ := os.ReadFile(filepath.Join(folder, "heard")); !strings.HasPrefix(string(heard), `$HOME; x {"options":{"model":"m"},"protocol":1,"seed":1,`) {
				t.Errorf("it heard %s", heard)
			}
		})
	}
}

func TestAProgramNeedsLeaveAndIsReusedOnlyByItsInputs(t *testing.T) {
	folder, out := t.TempDir(), RunOptions{Out: t.TempDir()}
	_, err := withScript(t, folder, obliging, "", Options{}).Run(t.Context(), out)
	if _, ok := errors.AsType[*ExecError](err); !ok || len(started(folder)) > 0 {
		t.Fatal(err, started(folder))
	}
	const inputs = `, inputs = ["mine.sh"]`
	for i, step := range []struct {
		script, keys string
		starts       int
	}{{obliging, "", 1}, {obliging, "", 2}, {obliging, inputs, 3}, {obliging, inputs, 3}, {obliging + "\n", inputs, 4}} {
		if _, err := withScript(t, folder, step.script, step.keys, Options{AllowExec: true}).Run(t.Context(), out); err != nil || len(started(folder)) != 2*step.starts {
			t.Fatal(i, err, started(folder))
		}
	}
	if _, err := Explain(t.Context(), out.Out, Question{Task: "0"}, Options{AllowExec: true}); err != nil {
		t.Error("from the stored scenario: ", err)
	}
}

func TestAProgramsFolderAndInputsTellRunsAndTrainingsApart(t *testing.T) {
	input := filepath.Join(t.TempDir(), "placer.py")
	load := func(text string) *Scenario {
		os.WriteFile(input, []byte(text), 0o666)
		s, err := Parse(`hosts = [{}]
			workload.workflows.tasks = 5
			policies = { scheduler = "reinforce", placement = { use = "external", command = "x", inputs = '`+input+`' } }
			sweep = { "policies.placement.folder" = ["v1", "v2"] }`, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	if a, b := load("a").plan, load("b").plan; len(a.Runs) != 2 || a.Trainings[0].ID == b.Trainings[0].ID {
		t.Error(len(a.Runs), a.Trainings[0].ID)
	}
}
