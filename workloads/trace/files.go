package trace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/virga/virga/workloads/internal/text"
)

// A traceFile is a file whose kind is known.
type traceFile struct {
	path string
	fileKind
}

// chooseFiles finds the files that give the tasks and those that give the machines, and warns of any others.
func (t *Trace) chooseFiles(
	paths []string, options Options, added []Reader,
) (taskFiles, machineFiles []traceFile, err error) {
	files, unused, err := identifyAll(paths, options.Format, added)
	if err != nil {
		return nil, nil, err
	}
	preferred := slices.MinFunc(files, func(a, b traceFile) int { return cmp.Compare(a.content, b.content) })
	for _, file := range files {
		switch {
		case !file.format.mixesWith(preferred.format) && preferred.content != convertedTasks:
			return nil, nil, fmt.Errorf(
				"%s is %s but %s is %s; name the files of one trace, or give each its own [workload.sources.NAME]",
				preferred.path, preferred.format, file.path, file.format)
		case file.content == convertedTasks && len(files) > 1:
			return nil, nil, fmt.Errorf("%s: a converted file is a whole trace; give it alone, "+
				"or convert all the original files together", file.path)
		case file.content == convertedTasks:
			taskFiles = append(taskFiles, file)
		case file.content == machineEvents:
			machineFiles = append(machineFiles, file)
		case file.content == preferred.content && !options.MachinesOnly:
			taskFiles = append(taskFiles, file)
		default:
			unused = append(unused, file.path)
		}
	}
	t.warnOfMissingParts(taskFiles)
	if len(unused) > 0 && !options.MachinesOnly {
		t.warnOfUnusedFiles(unused)
	}
	return taskFiles, machineFiles, nil
}

// identifyAll identifies the files at paths. In a folder it passes over files that are not traces, such as a README.
// If such a file is named like a shard, however, it is an error: the shard is damaged, and its tasks would go missing.
func identifyAll(paths []string, wanted Format, added []Reader) (files []traceFile, unused []string, err error) {
	found, err := Files(paths...)
	if err != nil {
		return nil, nil, err
	}
	if err := refuseCompressedCopies(found); err != nil {
		return nil, nil, err
	}
	shardPatterns := map[string]bool{}
	refusals := map[string]error{}
	for _, path := range found {
		file, err := text.Open(path)
		if err != nil {
			return nil, nil, err
		}
		kind, err := identify(file, wanted, added)
		file.Close()
		switch {
		case err == nil:
			files = append(files, traceFile{path, kind})
			shardPatterns[shardPattern(path)] = true
		case slices.Contains(paths, path): // The user named this very file.
			return nil, nil, err
		default:
			unused = append(unused, path)
			refusals[path] = err
		}
	}
	for _, path := range unused {
		if len(files) == 0 || shardPatterns[shardPattern(path)] {
			return nil, nil, refusals[path]
		}
	}
	if len(files) == 0 {
		return nil, nil, fmt.Errorf("%s: there is no trace file here; check the path", strings.Join(paths, ", "))
	}
	return files, unused, nil
}

// refuseCompressedCopies gives an error if a file is there both plain and compressed.
func refuseCompressedCopies(paths []string) error {
	sorted := slices.Sorted(slices.Values(paths))
	for _, path := range paths {
		plain := uncompressedName(path)
		if _, hasPlain := slices.BinarySearch(sorted, plain); hasPlain && plain != path {
			return fmt.Errorf("%s and %s would give their tasks twice; remove one, or name the files with a pattern",
				plain, path)
		}
	}
	return nil
}

func uncompressedName(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
}

// shardPattern gives a path without its numbers, which is the same for all shards of a table.
func shardPattern(path string) string {
	return strings.Join(strings.FieldsFunc(uncompressedName(path), unicode.IsDigit), "#")
}

func (t *Trace) warnOfUnusedFiles(paths []string) {
	const mostShown = 3
	var shown []string
	for _, path := range paths[:min(len(paths), mostShown)] {
		shown = append(shown, filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)))
	}
	if len(paths) > mostShown {
		shown = append(shown, fmt.Sprintf("and %d more", len(paths)-mostShown))
	}
	t.warn("files not used: %s", strings.Join(shown, ", "))
}
