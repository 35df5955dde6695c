package study

import (
	"bytes"
	"os"
	"path/filepath"
)

// A Checkpoint keeps the state of a training that is under way, so that the same binary can go on from there.
type Checkpoint struct {
	path, staged string
	ignored      bool
}

func (f *Folder) checkpoint(id string, by Binary, ignored bool) Checkpoint {
	name := id + "-" + Digest(by)
	return Checkpoint{filepath.Join(f.Path, bookkeeping, "checkpoints", name), filepath.Join(f.scratch, name), ignored}
}

// Load gives what was saved last, or nil if there is nothing whole.
func (c Checkpoint) Load() []byte {
	file, _ := os.ReadFile(c.path)
	if hash, data, ok := bytes.Cut(file, []byte("\n")); ok && string(hash) == sum(data) && !c.ignored {
		return data
	}
	return nil
}

// Save replaces it in one step.
func (c Checkpoint) Save(data []byte) error {
	if err := writeDurably(c.staged, append([]byte(sum(data)+"\n"), data...), 0o666); err != nil {
		return err
	}
	return moveInto(c.staged, c.path)
}

func (c Checkpoint) remove() { os.Remove(c.path) }

// ModelFolders gives the folders of a plan's trainings in a results folder.
func (p *Plan) ModelFolders(folder string) map[string]string {
	folders := map[string]string{}
	for _, training := range p.Trainings {
		folders[training.ID] = filepath.Join(runsOf(folder), trainings, training.ID)
	}
	return folders
}
