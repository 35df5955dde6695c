package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

// The tutorial's files are the blocks that begin with their names. Its commands are run, except that the module comes from this checkout.
func TestTheGoTutorialInAModuleOfItsOwn(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(testenv.Root(), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	const virga = "github.com/virga/virga"
	page, folder := read("docs/tutorials/go.md"), t.TempDir()
	files := map[string]string{
		"go.sum": read("go.sum"),
		"go.mod": strings.Replace(read("go.mod"), virga, "example.com/mine", 1) + "require " + virga + " v0.0.0\nreplace " + virga + " => " + strconv.Quote(testenv.Root()),
	}
	for _, block := range regexp.MustCompile("(?s)```\\w+\n((?://|#) (\\S+\\.(?:go|toml))\n.*?)```").FindAllStringSubmatch(page, -1) {
		files[block[2]] = block[1]
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var all []byte
	for _, command := range regexp.MustCompile(`(?m)^go (?:run|test) .*`).FindAllString(page, -1) {
		cmd := exec.Command("go", strings.Fields(command)[1:]...)
		cmd.Dir = folder
		output, err := cmd.CombinedOutput()
		if all = append(all, output...); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	for _, want := range []string{`choices = 2: machines`, `(?m)^ *8 +few-choices `, `ok\s+example.com/mine`} {
		if !regexp.MustCompile(want).Match(all) {
			t.Errorf("%s\nlacks %s", all, want)
		}
	}
}
