package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/virga/virga/workloads/internal/text"
)

// Files lists the files that some paths name, each once. A path may be a file, a folder or a glob pattern, as in a
// scenario's trace.
func Files(paths ...string) ([]string, error) {
	list := fileList{seen: map[string]bool{}}
	for _, path := range paths {
		matches, err := expandPattern(path)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			if err := list.add(match); err != nil {
				return nil, err
			}
		}
	}
	return list.files, nil
}

// expandPattern gives the path itself if it exists, and otherwise what it matches as a pattern.
func expandPattern(path string) ([]string, error) {
	_, err := os.Stat(path)
	if err == nil {
		return []string{path}, nil
	}
	matches, _ := filepath.Glob(path)
	if len(matches) == 0 {
		return nil, text.PathError(path, err)
	}
	return matches, nil
}

type fileList struct {
	files []string
	// seen has absolute paths without symbolic links, so a link can neither repeat a file nor lead in a circle.
	seen map[string]bool
}

// add adds a file, or all that is in a folder and is not hidden.
func (l *fileList) add(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return text.PathError(path, err)
	}
	resolved, _ := filepath.EvalSymlinks(path)
	resolved, _ = filepath.Abs(resolved)
	if l.seen[resolved] {
		return nil
	}
	l.seen[resolved] = true
	if info.IsDir() {
		return l.addFolder(path)
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s: a trace must be an ordinary file, not a pipe or a device; save it first", path)
	}
	l.files = append(l.files, path)
	return nil
}

func (l *fileList) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return text.PathError(folder, err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if err := l.add(filepath.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
