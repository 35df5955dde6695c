package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"regexp"
	"runtime/debug"
)

// A Binary identifies the program that made a run.
type Binary struct {
	Version string `json:"version"`
	Build   string `json:"build"`
}

// Version is Virga's, also in a program that only imports it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/virga/virga" {
				return cmp.Or(module.Version, "(devel)")
			}
		}
	}
	return "(devel)"
}

// ThisBinary identifies the running program by the digest of its content that the Go linker puts near its start.
// Hashing the whole file would take longer than many a simulation, and is done only if that is missing.
func ThisBinary() (Binary, error) {
	path, err := os.Executable()
	if err != nil {
		return Binary{}, err
	}
	f, err := os.Open(path)
	if err != nil {
		return Binary{}, err
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(f, 32<<10))
	if err != nil {
		return Binary{}, err
	}
	if id := regexp.MustCompile(`(?:Go\x00\x00|Go build ID: ")((?:[\w-]{20}/){3}[\w-]{20})`).FindSubmatch(head); id != nil {
		return Binary{Version(), string(id[1])}, nil
	}
	build, err := HashFile(path)
	return Binary{Version(), build}, err
}

// HashFile gives a file's SHA-256.
func HashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hex.EncodeToString(hash.Sum(nil)), err
}
