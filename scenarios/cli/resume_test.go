package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/virga/virga/scenarios/internal/testenv"
)

const sweep = `
replications = 5
hosts = [{ count = 20, cores = 2, mips = { uniform = [500, 2000] }, power = { idle = 50, peak = 150 } }]
workload = { count = 8000, length = { exponential = 9000 }, warmup = 0.1 }
policies.scheduler = ["fcfs", "easy", "mct"]
output.group_by = "source"
[sweep]
"workload.load" = [0.5, 0.9]
"workload.cores" = [1, { choice = [1, 2] }]
`

// A desk is a folder with a scenario, s.toml, in which virga is run.
type desk struct {
	*testing.T
	dir string
}

func newDesk(t *testing.T, scenario string) desk {
	d := desk{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(d.dir, "s.toml"), []byte(scenario), 0o666); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d desk) command(args ...string) *exec.Cmd {
	cmd := exec.Command("virga", args...)
	cmd.Dir = d.dir
	return cmd
}

func (d desk) virga(args ...string) string {
	d.Helper()
	output, err := d.command(args...).CombinedOutput()
	if err != nil {
		d.Fatalf("virga %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func (d desk) read(path ...string) string {
	d.Helper()
	data, err := os.ReadFile(filepath.Join(d.dir, filepath.Join(path...)))
	if err != nil {
		d.Fatal(err)
	}
	return string(data)
}

func (d desk) glob(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(d.dir, pattern))
	return paths
}

func (d desk) wantSame(folder, as string) {
	d.Helper()
	for _, name := range []string{"summary.json", "summary.csv", "summary.tex", "report.html"} {
		if d.read(folder, name) != d.read(as, name) {
			d.Errorf("%s differs between %s and %s", name, folder, as)
		}
	}
}

func TestResultsAreTheSameHoweverTheStudyIsRun(t *testing.T) {
	d := newDesk(t, sweep)
	d.virga("run", "s.toml", "--jobs", "1", "--out", "one")
	d.virga("run", "s.toml", "--jobs", "2", "--out", "two")
	d.wantSame("two", "one")

	var together []*exec.Cmd
	for i := range 3 {
		shard := strconv.Itoa(i)
		d.virga("run", "s.toml", "--shard", shard+"/3", "--out", "shard"+shard)
		together = append(together, d.command("run", "s.toml", "--shard", shard+"/3", "--out", "together"))
	}
	if output, err := d.command("report", "shard0", "shard2", "--out", "part").CombinedOutput(); err == nil ||
		!strings.Contains(string(output), "20 of 60 runs are missing") || !strings.Contains(string(output), "missing run fcfs-r1-") {
		t.Errorf("a merge without one shard gave %v: %s", err, output)
	}
	d.virga("report", "shard0", "shard1", "shard2", "--out", "merged")
	d.wantSame("merged", "one")

	for _, step := range []func(*exec.Cmd) error{(*exec.Cmd).Start, (*exec.Cmd).Wait} {
		for _, cmd := range together {
			if err := step(cmd); err != nil {
				t.Fatal(err)
			}
		}
	}
	d.virga("report", "together")
	d.wantSame("together", "one")

	for i, signal := range []os.Signal{os.Kill, os.Interrupt, os.Kill} {
		cmd := d.command("run", "s.toml", "--jobs", "1", "--out", "killed")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); len(d.glob("killed/runs/*")) < 3*(i+1) && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		if cmd.Process.Signal(signal) != nil {
			cmd.Process.Kill() // Windows has no other signal
		}
		if cmd.Wait() == nil || d.glob("killed/summary.json") != nil {
			t.Fatal("the study ended before it was stopped")
		}
	}
	if output := d.virga("run", "s.toml", "--out", "killed"); !strings.Contains(output, "reusing") || d.glob("killed/.virga/scratch*") != nil {
		t.Errorf("the study did not resume cleanly: %s", output)
	}
	d.wantSame("killed", "one")
}

func TestSlurmGivesTheSameResults(t *testing.T) {
	testenv.Slurm(t)
	const out = `on slurm's $(touch oops) 5%j`
	d := newDesk(t, "name = '`touch oops`; %j'\n"+sweep)
	d.virga("run", "s.toml", "--out", "here")
	if output := d.virga("submit", "s.toml", "--out", out, "--shards", "4", "--wait", "--", "--time=5", "--mem=500"); !strings.Contains(output, "against baseline") {
		t.Errorf("no comparison was printed: %s", output)
	}
	d.wantSame(out, "here")
	if d.glob("*/slurm/*/oops") != nil || d.glob("oops") != nil {
		t.Error("a name was run as a command")
	}

	os.RemoveAll(d.glob("on*/runs/fcfs-r0-*")[0])
	if plan := d.virga("submit", "s.toml", "--out", out, "--shards", "5", "--dry-run"); !strings.Contains(plan, "--array=0 ") {
		t.Errorf("more than the missing run would be submitted: %s", plan)
	}
	d.virga("submit", "s.toml", "--out", out, "--shards", "5", "--wait")
	d.wantSame(out, "here")
	if output := d.virga("submit", "s.toml", "--out", out); !strings.Contains(output, "nothing to submit") {
		t.Errorf("got %s", output)
	}
	if output, err := d.command("submit", "s.toml", "--", "--partition=none").CombinedOutput(); err == nil || !strings.Contains(string(output), "sbatch refused") {
		t.Errorf("got %v: %s", err, output)
	}
}

func TestEarlierResultsAndFiguresOutliveAChange(t *testing.T) {
	d := newDesk(t, "replications = 11\nhosts = [{}]\nworkload = { count = 20, runtime.exponential = 1 }")
	d.virga("run", "s.toml", "--out", "o", "--figures")
	before := d.read("o", "summary.json")
	page := d.read("o", "report.html")
	d.virga("run", "s.toml", "--out", "o", "--seed", "2", "--shard", "0/2", "--figures")
	earlier := d.glob("o/earlier/*")[0]
	if d.read("o", "earlier", filepath.Base(earlier), "report.html") != page || d.glob("o/report.html") != nil {
		t.Error("the earlier report was not set aside while the new one is unfinished")
	}
	if d.virga("run", "s.toml", "--out", "o", "--seed", "2", "--figures"); len(d.glob("o/earlier/*/*")) != 3 {
		t.Error("more is kept than the plan, the scenario and the summary")
	}
	d.virga("run", "s.toml", "--out", "o", "--seed", "3")
	d.virga("report", earlier, "--out", "old")
	if d.read("old", "summary.json") != before || d.glob("o/figures/*.pdf") == nil {
		t.Error("the earlier study's report differs, or the figures were not drawn again")
	}
	d.virga("explain", earlier, "--run", "fcfs-r1", "--task", "5")
}

func TestSlurmTrainsBeforeItsShards(t *testing.T) {
	testenv.Slurm(t)
	d := newDesk(t, "replications = 4\n[[vms]]\ncount = 3\n[workload.workflows]\ntasks = 10\n[policies]\nscheduler = ['heft', { use = 'reinforce', episodes = 80 }]\n")
	d.virga("run", "s.toml", "--out", "here")
	d.virga("submit", "s.toml", "--out", "there", "--shards", "2", "--wait", "--", "--time=5", "--mem=500")
	if d.wantSame("there", "here"); len(d.glob("there/models/*/model.safetensors")) != 1 {
		t.Error("there is not one model")
	}
}
