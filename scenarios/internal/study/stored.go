package study

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
)

// A storedRun is a training or a simulation that has ended. Its exported fields are the content of run.json.
type storedRun struct {
	Version int    `json:"version"`
	Run     *Run   `json:"run"`
	Virga   Binary `json:"virga"`
	Audited bool   `json:"audited"`
	// ModelDigests has a digest of the files of each training that the run read, by the training's id.
	ModelDigests map[string]string `json:"model_digests,omitempty"`
	// FileSizes has the size of each file that the run itself wrote, by the file's name.
	FileSizes map[string]int64 `json:"files"`
	// Error is empty if the run succeeded.
	Error string `json:"error,omitempty"`
	Record

	wallSeconds float64
	folder      string // where the run's files are at present
}

// StoredMetrics returns the metrics of a run in a results folder, or nil if the run is not there.
func (p *Plan) StoredMetrics(folder, run string) map[string]float64 {
	stored := loadRun(resultsRoot(folder), runsFolder, run, p.Virga)
	if stored == nil {
		return nil
	}
	return stored.Metrics
}

// loadRun reads a training or a simulation from a results folder.
// It returns nil if the run is absent, damaged or incomplete, or was made by another binary.
func loadRun(results, stageFolder, id string, binary Binary) *storedRun {
	s := &storedRun{folder: filepath.Join(results, stageFolder, id)}
	if err := readJSON(filepath.Join(s.folder, runFile), s); err != nil {
		return nil
	}
	isWantedRun := s.Run != nil && s.Run.ID == id
	if s.Version != FormatVersion || !isWantedRun || s.Virga != binary || !s.hasAllFiles() {
		return nil
	}
	var timing RunTiming
	if err := readJSON(filepath.Join(s.folder, TimingsFile), &timing); err == nil {
		s.wallSeconds = timing.WallSeconds
		s.Decisions = timing.Decisions
	}
	return s
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// hasAllFiles reports whether every file that the run wrote is still in its folder, with the same size.
func (s *storedRun) hasAllFiles() bool {
	for name, size := range s.FileSizes {
		if !filepath.IsLocal(name) {
			return false
		}
		if info, err := os.Stat(filepath.Join(s.folder, name)); err != nil || info.Size() != size {
			return false
		}
	}
	return true
}

func (s *storedRun) succeeded() bool { return s.Error == "" }

// isReusable reports whether the stored run can stand in for a new run that would read the given models.
func (s *storedRun) isReusable(needsAudit bool, modelDigests map[string]string) bool {
	if needsAudit && !s.Audited {
		return false
	}
	return s.succeeded() && maps.Equal(s.ModelDigests, modelDigests)
}

// digestFiles returns a digest of the content of the files that the run wrote.
func (s *storedRun) digestFiles() (string, error) {
	hashes := map[string]string{}
	for name := range s.FileSizes {
		hash, err := HashFile(filepath.Join(s.folder, name))
		if err != nil {
			return "", err
		}
		hashes[name] = hash
	}
	return Digest(hashes), nil
}
