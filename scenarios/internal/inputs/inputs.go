// Package inputs reads the files that a scenario names. It reads each file once, however many runs use it,
// keeps its SHA-256 for the study's provenance, and tells the user what was skipped or repaired.
package inputs

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/rs/zerolog"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// A Cache holds the files of one study, and the warnings about them.
type Cache struct {
	log     zerolog.Logger
	formats []trace.Reader // These are the formats that the program adds to the built-in ones.

	traces map[traceKey]*trace.Trace
	// logged has the traces whose content has been logged.
	logged map[traceKey]bool
	files  map[string][]byte
	// computed has the results of Once.
	computed map[any]any

	hashes map[string]string // by path
	warned map[string]bool
	muted  bool

	fullMachine workloads.Resources
}

// NewCache returns an empty cache that also reads traces in the given formats.
func NewCache(log zerolog.Logger, formats []trace.Reader) *Cache {
	return &Cache{
		log:      log,
		formats:  formats,
		traces:   map[traceKey]*trace.Trace{},
		logged:   map[traceKey]bool{},
		files:    map[string][]byte{},
		computed: map[any]any{},
		hashes:   map[string]string{},
		warned:   map[string]bool{},
	}
}

// FullMachine gives the machine of which Borg's requests are fractions. The first call settles it for the whole study,
// so that a case or a sweep that changes the hosts does not change the tasks with them.
func (c *Cache) FullMachine(largest func() workloads.Resources) workloads.Resources {
	if c.fullMachine.Cores == 0 {
		c.fullMachine = largest()
	}
	return c.fullMachine
}

// ModelFile is the name of a training's model in its folder.
const ModelFile = "model.safetensors"

// maxFileBytes limits a file that is read whole. It is far above the size of any built-in learner's model.
const maxFileBytes = 256 << 20

// Model reads a learner's model.
func (c *Cache) Model(path string) (model []byte, sha256Hex string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, "", fmt.Errorf(`%s: there is no such file; "virga train" lists the models that it writes`, path)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, "", fmt.Errorf("%s: is not a file of at most %d MiB; name the %s itself",
			path, maxFileBytes>>20, ModelFile)
	}
	return c.File(path)
}

// File reads a whole file.
func (c *Cache) File(path string) (data []byte, sha256Hex string, err error) {
	if c.files[path] != nil {
		return c.files[path], c.hashes[path], nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, "", fmt.Errorf("%s: there is no such file; check the path", path)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, "", fmt.Errorf("%s: is not a file of at most %d MiB", path, maxFileBytes>>20)
	}
	if data, err = os.ReadFile(path); err != nil {
		return nil, "", err
	}
	c.files[path] = data
	c.hashes[path] = fmt.Sprintf("%x", sha256.Sum256(data))
	return data, c.hashes[path], nil
}

// Digest gives the SHA-256 of a file that only a policy's program reads.
func (c *Cache) Digest(path string) (string, error) {
	if c.hashes[path] != "" {
		return c.hashes[path], nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: there is no such file; name each file, and no folder", path)
	}
	hash, err := study.HashFile(path)
	if err != nil {
		return "", err
	}
	c.hashes[path] = hash
	return hash, nil
}

// AddFile lists a file that a part has read by itself.
func (c *Cache) AddFile(path, sha256Hex string) { c.hashes[path] = sha256Hex }

// Files lists every file that has been read.
func (c *Cache) Files() []study.Input {
	files := []study.Input{}
	for _, path := range document.Keys(c.hashes) {
		files = append(files, study.Input{Path: path, SHA256: c.hashes[path]})
	}
	return files
}

// Warnings lists all the warnings that have been given.
func (c *Cache) Warnings() []string { return document.Keys(c.warned) }

// Warn gives a warning, unless the same one has been given before.
func (c *Cache) Warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	if !c.warned[warning] && !c.muted {
		c.warned[warning] = true
		c.log.Warn().Msg(warning)
	}
}

// Mute drops all warnings until the function that it returns is called.
func (c *Cache) Mute() (unmute func()) {
	c.muted = true
	return func() { c.muted = false }
}

func (c *Cache) warnAll(warnings []string) {
	for _, warning := range warnings {
		c.Warn("%s", warning)
	}
}
