package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

// Each page's commands run in a folder of their own, which has the files that they name. The papers' studies take minutes, so they are only checked.
func TestTheManualsCommandsWork(t *testing.T) {
	shell := testenv.Program(t, "sh")
	files := map[string]string{
		"DAS2-fs1-2003-1.swf.gz": "traces/swf/DAS2-fs1-2003-1.swf.gz", "clusterdata-2011-2": "traces/google2011", "20110303.tar.gz": "traces/planetlab/20110303.tar.gz",
		"jobs.txt": "traces/slurm/sacct-no-header.txt", "Montage_25.xml": "workflows/dax/Montage_25.xml", "dax": "workflows/dax",
	}
	first := func(name, language string) string {
		_, text := page(t, name)
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(text)[1]
	}
	shown := map[string]string{
		"study.toml": first("studies.md", "toml"), "dispatch.toml": first("tutorials/training.md", "toml"), "market.toml": first("auctions.md", "toml"), "bids.csv": first("auctions.md", "csv"),
		"tasks.csv": first("traces.md", "csv"),
	}
	before := map[string]string{"studies.md": "virga new quickstart; virga run quickstart.toml", "auctions.md": "virga run market.toml", "traces.md": "virga replay tasks.csv"}
	slow := strings.NewReplacer("run hgt.toml", "check hgt.toml", "run auctions.toml", "check auctions.toml", "run dag-rl.toml", "check dag-rl.toml", "--wait", "--dry-run")
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	for _, path := range append(pages, "README.md") {
		name := strings.Replace(filepath.Base(path), "README", "../README", 1)
		_, text := page(t, name)
		commands := regexp.MustCompile(`(?m)^virga .*`).FindAllString(text, -1)
		if commands == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			for name, data := range files {
				if err := os.Symlink(testenv.Data(t, data), filepath.Join(folder, name)); err != nil {
					t.Fatal(err)
				}
			}
			for name, text := range shown {
				if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.Command(shell, "-exc", before[name]+"\n"+slow.Replace(strings.Join(commands, "\n")))
			cmd.Dir = folder
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
