package study

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
)

// A Folder is a results folder, open for writing. Files appear in it whole or not at all: they are made in
// a scratch folder and renamed into place, under a lock that other processes respect.
type Folder struct {
	Path string

	mutex   sync.Mutex
	lock    *flock.Flock
	scratch string
	alive   *flock.Flock // held while the scratch folder is in use
}

const bookkeeping = ".virga"

// OpenFolder makes the folder if need be. It refuses one where a file of the user's is in the way.
func OpenFolder(path string) (*Folder, error) {
	f := &Folder{Path: path, lock: flock.New(filepath.Join(path, bookkeeping, "lock"))}
	if _, err := os.Stat(filepath.Join(path, bookkeeping)); err != nil {
		// Leave no trace in a folder that is about to be refused, unless another process has just made it ours.
		if err := f.refuseForeign(standardFiles()); err != nil && !exists(filepath.Join(path, bookkeeping)) {
			return nil, err
		}
	}
	if err := os.MkdirAll(filepath.Join(path, bookkeeping), 0o777); err != nil {
		return nil, unwritable(err)
	}
	return f, f.locked(func() error { return f.refuseForeign(standardFiles()) }, f.makeScratch)
}

// A FolderError says that the results folder cannot be used, which is for the user to mend.
type FolderError struct{ error }

func unwritable(err error) error {
	return &FolderError{fmt.Errorf("cannot write the results: %w; choose another folder with --out", err)}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// locked takes the steps in turn, until one fails, while no other goroutine or process changes the folder.
func (f *Folder) locked(steps ...func() error) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	// Some cluster file systems have no locks. Renaming still keeps every file whole there.
	if err := f.lock.Lock(); err != nil && !lacksLocks(err) {
		return unwritable(err)
	}
	defer f.lock.Unlock()
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func lacksLocks(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK)
}

// makeScratch also clears away what killed processes on this computer left behind.
func (f *Folder) makeScratch() (err error) {
	host, _ := os.Hostname()
	books, prefix := filepath.Join(f.Path, bookkeeping), "scratch-"+Digest(host)+"-"
	entries, _ := os.ReadDir(books)
	for _, entry := range entries {
		if old := filepath.Join(books, entry.Name()); strings.HasPrefix(entry.Name(), prefix) {
			owner := flock.New(filepath.Join(old, "alive"))
			if dead, _ := owner.TryLock(); dead {
				owner.Close()
				os.RemoveAll(old)
			}
		}
	}
	if f.scratch, err = os.MkdirTemp(books, prefix); err != nil {
		return unwritable(err)
	}
	f.alive = flock.New(filepath.Join(f.scratch, "alive"))
	if err := f.alive.Lock(); !lacksLocks(err) {
		return err
	}
	return nil
}

// Close removes the scratch folder.
func (f *Folder) Close() {
	f.alive.Close()
	os.RemoveAll(f.scratch)
}

// writeDurably returns once the data is on the disk, so that a rename after it never shows an empty file.
func writeDurably(path string, data []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Sync(), file.Close())
}
