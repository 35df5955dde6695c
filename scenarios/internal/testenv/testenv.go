// Package testenv finds the data and the programs that some tests need from outside the repository.
// A test that lacks them is skipped. With CI=true it fails instead, so that continuous integration cannot pass
// without running it.
package testenv

import (
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the top folder of the repository.
func Root() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..")
}

// Data returns the path of a file or folder of third-party data.
// Such data is kept beside the repository, in ../shared/data.
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		skipOrFail(t, "the third-party data ../shared/data/"+name)
	}
	return path
}

// Unzipped returns the text in a gzip file of third-party data.
func Unzipped(t testing.TB, name string) string {
	t.Helper()
	file, err := os.Open(Data(t, name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Program returns the path of a program on the PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		skipOrFail(t, "the program "+name)
	}
	return path
}

// Python returns a Python interpreter that has the given module.
// It also tries Debian's own interpreter, because another may come before that on the PATH.
func Python(t testing.TB, module string) string {
	t.Helper()
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+module).Run() == nil {
			return python
		}
	}
	skipOrFail(t, "Python with "+module)
	return ""
}

// Slurm lets a test go on only under the one-node cluster that .ci/slurm starts.
// A test therefore never submits jobs to a real cluster that happens to be at hand.
func Slurm(t testing.TB) {
	t.Helper()
	if os.Getenv("VIRGA_TEST_SLURM") == "" {
		skipOrFail(t, "Slurm; run the tests under .ci/slurm")
	}
}

// skipOrFail ends a test that lacks something which it needs.
func skipOrFail(t testing.TB, needed string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + needed)
	}
	t.Skip("needs " + needed)
}
