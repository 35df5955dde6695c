package study

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// The folders of the two stages that store something.
const (
	trainings = "models"
	runs      = "runs"
)

const (
	runFile = "run.json"
	earlier = "earlier" // the folder of plans that others have replaced
)

// A stored run is what run.json holds.
type stored struct {
	Version int               `json:"version"`
	Run     *Run              `json:"run"`
	Virga   Binary            `json:"virga"`
	Audited bool              `json:"audited"`
	Models  map[string]string `json:"model_digests,omitempty"`
	Files   map[string]int64  `json:"files"` // sizes of the others in its folder
	Error   string            `json:"error,omitempty"`
	Record

	seconds float64
	folder  string
}

// runsOf gives the folder that holds the runs of a plan in the given one. Those of an earlier plan have not moved with it.
func runsOf(folder string) string {
	if absolute, _ := filepath.Abs(folder); filepath.Base(filepath.Dir(absolute)) == earlier && !exists(filepath.Join(folder, bookkeeping)) {
		return filepath.Join(folder, "..", "..")
	}
	return folder
}

type timing struct {
	Seconds float64 `json:"wall_s"`
}

// load gives a stored run, or nil if it is absent, damaged or incomplete, or was made by another binary.
func load(folder, stage, id string, by Binary) *stored {
	s := &stored{folder: filepath.Join(folder, stage, id)}
	data, err := os.ReadFile(filepath.Join(s.folder, runFile))
	if err != nil || json.Unmarshal(data, s) != nil || s.Version != FormatVersion || s.Run == nil || s.Run.ID != id || s.Virga != by {
		return nil
	}
	for name, size := range s.Files {
		if info, err := os.Stat(filepath.Join(s.folder, name)); err != nil || info.Size() != size || !filepath.IsLocal(name) {
			return nil
		}
	}
	var t timing
	if data, err = os.ReadFile(filepath.Join(s.folder, TimingsFile)); err == nil && json.Unmarshal(data, &t) == nil {
		s.seconds = t.Seconds
	}
	return s
}

// digest stands for the content of a training's files.
func (s *stored) digest() (string, error) {
	hashes := map[string]string{}
	for name := range s.Files {
		hash, err := HashFile(filepath.Join(s.folder, name))
		if err != nil {
			return "", err
		}
		hashes[name] = hash
	}
	return Digest(hashes), nil
}

func (s *stored) reusable(audit bool, models map[string]string) bool {
	return s != nil && s.Error == "" && (s.Audited || !audit) && maps.Equal(s.Models, models)
}

// stage makes an empty folder for a run to write in.
func (f *Folder) stage(stage, id string) (string, error) {
	path := filepath.Join(f.scratch, stage, id)
	return path, cmp.Or(os.RemoveAll(path), os.MkdirAll(path, 0o777))
}

// commit completes a staged run, and moves it into place in one step.
func (f *Folder) commit(stage string, s *stored) error {
	entries, err := os.ReadDir(s.folder)
	if err != nil {
		return err
	}
	s.Files = map[string]int64{}
	for _, entry := range entries {
		if s.Files[entry.Name()], err = flush(filepath.Join(s.folder, entry.Name())); err != nil {
			return err
		}
	}
	data, err := json.Marshal(s)
	if err = cmp.Or(err, writeDurably(filepath.Join(s.folder, runFile), append(data, '\n'), 0o666),
		os.WriteFile(filepath.Join(s.folder, TimingsFile), JSON(timing{s.seconds}), 0o666)); err != nil {
		return err
	}
	staged := s.folder
	s.folder = filepath.Join(f.Path, stage, s.Run.ID)
	return f.locked(func() error { return replace(staged, s.folder) })
}

func flush(path string) (size int64, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), file.Sync()
}

// replace moves a run into place. Over an earlier one it goes file by file, with run.json removed first and put
// back last. What a user has added there stays, and a file that has changed in size is set aside.
func replace(staged, final string) error {
	if !exists(final) {
		return moveInto(staged, final)
	}
	var old stored
	data, _ := os.ReadFile(filepath.Join(final, runFile))
	_ = json.Unmarshal(data, &old) // if it is damaged, the new files still take the place of their namesakes
	entries, err := os.ReadDir(staged)
	if err = cmp.Or(err, os.RemoveAll(filepath.Join(final, runFile))); err != nil {
		return err
	}
	for name, size := range old.Files {
		path := filepath.Join(final, filepath.Base(name))
		if info, missing := os.Stat(path); missing == nil && info.Size() != size {
			aside := path
			for exists(aside) {
				aside = filepath.Join(final, "edited-"+filepath.Base(aside))
			}
			err = cmp.Or(err, os.Rename(path, aside))
		} else if !exists(filepath.Join(staged, filepath.Base(name))) { // another process may be reading a model
			os.Remove(path)
		}
	}
	for _, entry := range entries {
		if name := entry.Name(); name != runFile && err == nil {
			err = os.Rename(filepath.Join(staged, name), filepath.Join(final, name))
		}
	}
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(staged, runFile), filepath.Join(final, runFile))
}

// ReadPlan reads the plan of a results folder.
func ReadPlan(folder string) (*Plan, error) {
	path := filepath.Join(folder, PlanFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(`%s holds no study; give the folder that "virga run" wrote its results to`, folder)
	} else if err != nil {
		return nil, err
	}
	p := new(Plan)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // a swept value must be written back digit for digit
	err = decoder.Decode(p)
	if p.Version > FormatVersion {
		return nil, fmt.Errorf("%s: this Virga reads format %d, not %d; install a newer one", path, FormatVersion, p.Version)
	}
	if err = cmp.Or(err, p.check()); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); remove it and run the scenario again, which reuses the stored runs", path, err)
	}
	path = filepath.Join(folder, ScenarioFile)
	if p.Scenario, err = os.ReadFile(path); err == nil && sum(p.Scenario) != p.ScenarioSHA256 {
		err = fmt.Errorf("%s has been edited, and no longer says what was run; undo that, or move it away and run the original again", path)
	}
	return p, err
}

func (p *Plan) check() error {
	known := map[string]bool{}
	for _, run := range slices.Concat(p.Trainings, p.Runs) {
		if run == nil || !filepath.IsLocal(run.ID) || filepath.Base(run.ID) != run.ID {
			return errors.New("a run has no usable id")
		}
		known[run.ID] = true
	}
	for i, c := range p.Combinations {
		for _, id := range c.Runs {
			if !known[id] {
				return fmt.Errorf("run %q is not listed", id)
			}
		}
		if len(c.Runs) == 0 || c.Baseline != nil && (*c.Baseline < 0 || *c.Baseline >= i) {
			return fmt.Errorf("combination %d has no runs, or an impossible baseline", i)
		}
	}
	if len(p.Combinations) == 0 {
		return errors.New("it lists no combination")
	}
	return nil
}
