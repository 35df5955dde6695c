// Package testenv finds what some tests need from outside the repository. Where that is absent
// the test is skipped, unless CI=true: then it fails, so that continuous integration cannot pass without it.
package testenv

import (
	"os"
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

func lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}
