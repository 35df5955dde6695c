package trace

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/virga/virga/workloads/internal/text"
)

type file struct {
	path string
	kind
}

// A shard is an open file of a known kind.
type shard struct {
	*text.File
	kind
}

func (f file) open() (shard, error) {
	opened, err := text.Open(f.path)
	return shard{opened, f.kind}, err
}

// choose finds the files that give the tasks and those that give the machines, and warns of any others.
func (t *Trace) choose(paths []string, options Options) (tasks, machines []file, err error) {
	files, unused, err := survey(paths, options.Format)
	if err != nil {
		return nil, nil, err
	}
	best := slices.MinFunc(files, func(a, b file) int { return cmp.Compare(a.table, b.table) })
	for _, f := range files {
		switch {
		case f.format != best.format && !(f.format.isBorg2019() && best.format.isBorg2019()):
			return nil, nil, fmt.Errorf("%s is %s but %s is %s; name the files of one trace, or give each its own [workload.sources.NAME]",
				best.path, best.format, f.path, f.format)
		case f.table == machineEvents:
			machines = append(machines, f)
		case f.table == best.table && !options.MachinesOnly:
			tasks = append(tasks, f)
		default:
			unused = append(unused, f.path)
		}
	}
	t.warnOfGaps(tasks)
	if len(unused) > 0 && !options.MachinesOnly {
		for i, path := range unused {
			unused[i] = filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
		}
		if len(unused) > 3 {
			unused = append(unused[:3], fmt.Sprintf("and %d more", len(unused)-3))
		}
		t.warn("files not used: %s", strings.Join(unused, ", "))
	}
	return tasks, machines, nil
}

// survey identifies the files at paths. In a folder it passes over those that are no traces, such as a README,
// unless one is named like a shard: that one is damaged, and its tasks would go missing.
func survey(paths []string, want Format) (files []file, unused []string, err error) {
	found, err := expand(paths)
	if err != nil {
		return nil, nil, err
	}
	sorted := slices.Sorted(slices.Values(found))
	for _, path := range found {
		plain := uncompressedName(path)
		if _, both := slices.BinarySearch(sorted, plain); both && plain != path {
			return nil, nil, fmt.Errorf("%s and %s would give their tasks twice; remove one, or name the files with a pattern", plain, path)
		}
	}
	shards, refusals := map[string]bool{}, map[string]error{}
	for _, path := range found {
		f, err := text.Open(path)
		if err != nil {
			return nil, nil, err
		}
		k, err := identify(f, want)
		f.Close()
		switch {
		case err == nil:
			files, shards[shardPattern(path)] = append(files, file{path, k}), true
		case slices.Contains(paths, path):
			return nil, nil, err
		default:
			unused, refusals[path] = append(unused, path), err
		}
	}
	for _, path := range unused {
		if err := refusals[path]; err != nil && (shards[shardPattern(path)] || len(files) == 0) {
			return nil, nil, err
		}
	}
	if len(files) == 0 {
		return nil, nil, fmt.Errorf("%s: there is no trace file here; check the path", strings.Join(paths, ", "))
	}
	return files, unused, nil
}

// warnOfGaps looks for a hole in the numbers of shards named as Google's are.
func (t *Trace) warnOfGaps(files []file) {
	numbered, previous := regexp.MustCompile(`^(?:part-(\d{5})-of-|\w+-(\d{12})\.)`), -1
	for i, f := range files {
		if match := numbered.FindStringSubmatch(filepath.Base(f.path)); match != nil {
			n, _ := strconv.Atoi(match[1] + match[2])
			if previous >= 0 && n > previous+1 {
				t.warn("shards are missing between %s and %s, and so are their tasks", filepath.Base(files[i-1].path), filepath.Base(f.path))
			}
			previous = n
		}
	}
}

func shardPattern(path string) string {
	return strings.Join(strings.FieldsFunc(uncompressedName(path), unicode.IsDigit), "#")
}

// expand lists the files under paths, each once.
func expand(paths []string) (files []string, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		matches := []string{path}
		if _, err := os.Stat(path); err != nil {
			if matches, _ = filepath.Glob(path); len(matches) == 0 {
				return nil, text.PathError(path, err)
			}
		}
		for _, match := range matches {
			if files, err = walk(match, files, seen); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func walk(path string, files []string, seen map[string]bool) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, text.PathError(path, err)
	}
	real, _ := filepath.EvalSymlinks(path)
	real, _ = filepath.Abs(real)
	if seen[real] {
		return files, nil
	}
	seen[real] = true
	if info.Mode().IsRegular() {
		return append(files, path), nil
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s: a trace must be an ordinary file, not a pipe or a device; save it first", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, text.PathError(path, err)
	}
	for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") }) {
		if files, err = walk(filepath.Join(path, entry.Name()), files, seen); err != nil {
			return nil, err
		}
	}
	return files, nil
}
