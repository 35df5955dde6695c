package study

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The files of a results folder.
const (
	PlanFile     = "study.json"
	ScenarioFile = "scenario.toml"
	SummaryFile  = "summary.json"
	TimingsFile  = "timings.json"
	CSVFile      = "summary.csv"
	MarkdownFile = "summary.md"
	LaTeXFile    = "summary.tex"
	ReportFile   = "report.html"
	CaptionsFile = "figures/captions.txt"
)

func standardFiles() []string {
	return []string{PlanFile, ScenarioFile, SummaryFile, TimingsFile, CSVFile, MarkdownFile, LaTeXFile, ReportFile}
}

func isDerived(name string) bool {
	return slices.Contains(standardFiles(), name) && name != PlanFile && name != ScenarioFile || strings.HasPrefix(name, "figures/")
}

// Files are contents by slash-separated name.
type Files map[string][]byte

// A ledger has a line, "SHA-256 name", for all that Virga has written outside the runs' folders.
// A file that is not in it is the user's, or has been edited, and is never replaced.
type ledger map[string]bool

func (f *Folder) ledgerPath() string { return filepath.Join(f.Path, bookkeeping, "written") }

func (f *Folder) ledger() ledger {
	data, _ := os.ReadFile(f.ledgerPath())
	l := ledger{}
	for line := range strings.SplitSeq(string(data), "\n") {
		l[line] = true
	}
	return l
}

func (l ledger) lists(folder, name string) bool {
	hash, err := HashFile(filepath.Join(folder, name))
	return err == nil && l[hash+" "+name]
}

func (f *Folder) refuseForeign(names []string) error {
	l := f.ledger()
	for _, name := range names {
		// An empty file, such as a failure of power may leave, has nothing to lose.
		path := filepath.Join(f.Path, name)
		if info, err := os.Lstat(path); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) && !l.lists(f.Path, name) {
			return &FolderError{fmt.Errorf("%s was not written by Virga, or has been edited since; move it away, or choose another folder with --out", path)}
		}
	}
	return nil
}

func (f *Folder) holds(name string, data []byte) bool {
	stored, err := os.ReadFile(filepath.Join(f.Path, name))
	return err == nil && bytes.Equal(stored, data)
}

// put replaces files. All are written before any is moved into place, so a full disk leaves the old ones as they were.
func (f *Folder) put(files Files) error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return f.holds(name, files[name]) })
	if err := f.refuseForeign(names); err != nil || len(names) == 0 {
		return err
	}
	staged := func(i int) string { return filepath.Join(f.scratch, fmt.Sprint("file-", i)) }
	lines, _ := os.ReadFile(f.ledgerPath())
	l := f.ledger()
	for i, name := range names {
		mode := os.FileMode(0o666)
		if filepath.Ext(name) == "" {
			mode = 0o777 // a program
		}
		write := writeDurably
		if isDerived(name) && name != SummaryFile {
			write = os.WriteFile // if the power fails, "virga report" draws it again
		}
		if err := write(staged(i), files[name], mode); err != nil {
			return err
		}
		if line := sum(files[name]) + " " + name; !l[line] {
			lines = append(lines, line+"\n"...)
		}
	}
	if err := writeDurably(staged(-1), lines, 0o666); err != nil {
		return err
	}
	err := os.Rename(staged(-1), f.ledgerPath())
	for i := 0; err == nil && i < len(names); i++ {
		err = moveInto(staged(i), filepath.Join(f.Path, names[i]))
	}
	return err
}

func moveInto(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// HasFigures reports whether figures have been exported here, and so should follow the results.
func (f *Folder) HasFigures() bool { return exists(filepath.Join(f.Path, CaptionsFile)) }

// Put stores files that stand apart from the summary, such as job scripts.
func (f *Folder) Put(files Files) error { return f.locked(func() error { return f.put(files) }) }

// Adopt makes the folder that of a plan. The plan, scenario and summary of another go to earlier/,
// and its runs stay where they are.
func (f *Folder) Adopt(p *Plan) error { return f.locked(func() error { return f.adopt(p) }) }

func (f *Folder) adopt(p *Plan) error {
	files := Files{PlanFile: JSON(p), ScenarioFile: p.Scenario}
	if f.holds(PlanFile, files[PlanFile]) && f.holds(ScenarioFile, p.Scenario) {
		return nil
	}
	if old, err := ReadPlan(f.Path); err == nil && exists(filepath.Join(f.Path, "runs")) {
		kept, folder := Files{}, earlier+"/"+Digest(old, old.Scenario)+"/"
		for _, name := range []string{PlanFile, ScenarioFile, SummaryFile} {
			if data, err := os.ReadFile(filepath.Join(f.Path, name)); err == nil {
				kept[folder+name] = data
			}
		}
		if err := f.put(kept); err != nil {
			return err
		}
		// Its report waits there for the new one, which a full disk or an interruption may prevent.
		for _, name := range f.derivedIn(".", nil) {
			if err := moveInto(filepath.Join(f.Path, name), filepath.Join(f.Path, folder, name)); err != nil {
				return err
			}
		}
	}
	f.removeDerived(".", nil)
	return f.put(files)
}

// derivedIn lists the summaries, reports and figures in a folder that are as Virga wrote them, but for those to keep.
func (f *Folder) derivedIn(folder string, keep Files) (names []string) {
	l, seen := f.ledger(), map[string]bool{}
	for line := range l {
		_, name, _ := strings.Cut(line, " ")
		if isDerived(name) && keep[name] == nil && !seen[name] && filepath.IsLocal(name) && l.lists(filepath.Join(f.Path, folder), name) {
			names = append(names, name)
		}
		seen[name] = true
	}
	return names
}

// removeDerived removes those that are not to be kept, so that none outlives its results.
func (f *Folder) removeDerived(folder string, keep Files) {
	for _, name := range f.derivedIn(folder, keep) {
		os.Remove(filepath.Join(f.Path, folder, name))
	}
	os.Remove(filepath.Join(f.Path, folder, "figures")) // if it is empty
}

// Publish stores a study's summary, and the other files derived from it.
func (f *Folder) Publish(s *Summary, derived Files) error {
	files := Files{SummaryFile: JSON(s), TimingsFile: JSON(map[string]any{"runs_s": s.timings})}
	maps.Copy(files, derived)
	return f.locked(func() error { return f.adopt(s.Plan) }, func() error {
		changed := !f.holds(SummaryFile, files[SummaryFile])
		err := f.put(files)
		if err == nil && changed {
			f.removeDerived(".", files)
			plans, _ := os.ReadDir(filepath.Join(f.Path, earlier))
			for _, plan := range plans {
				f.removeDerived(filepath.Join(earlier, plan.Name()), Files{SummaryFile: {}})
			}
		}
		return err
	})
}
