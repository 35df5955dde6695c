// Package testenv finds what some tests need from outside the repository. Where that is absent
// the test is skipped, unless CI=true: then it fails, so that continuous integration cannot pass without it.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Data gives the path of third-party data, which is kept beside the repository, in ../shared/data.
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		lack(t, "the third-party data ../shared/data/"+name)
	}
	return path
}

// Program gives the path of a program on the PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		lack(t, "the program "+name)
	}
	return path
}

// Python gives an interpreter that has the given module. Debian's is tried too, since another may hide it.
func Python(t testing.TB, module string) string {
	t.Helper()
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+module).Run() == nil {
			return python
		}
	}
	lack(t, "Python with "+module)
	return ""
}

// Slurm wants the one-node cluster of .ci/slurm, and so never submits to a cluster that happens to be at hand.
func Slurm(t testing.TB) {
	t.Helper()
	if os.Getenv("VIRGA_TEST_SLURM") == "" {
		lack(t, "Slurm; run the tests under .ci/slurm")
	}
}

func lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}
