package study

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
)

// These are the permissions of what a study creates. The user's umask narrows them.
const (
	fileMode    os.FileMode = 0o666
	programMode os.FileMode = 0o777
	folderMode  os.FileMode = 0o777
)

const jsonIndent = "  "

// JSON encodes a value in the way that Virga writes it to files and to standard output.
func JSON(value any) []byte {
	data, err := json.MarshalIndent(value, "", jsonIndent)
	if err != nil {
		panic(err) // Only NaN or infinity cannot be encoded, and a run with such a metric fails.
	}
	return append(data, '\n')
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// moveInto renames a file or a folder, and first makes the folder that it goes to.
func moveInto(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), folderMode); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// writeDurably returns only once the data is on the disk, so that a rename after it never shows an empty file.
func writeDurably(path string, data []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// syncFile waits until a file is on the disk, and returns its size.
func syncFile(path string) (size int64, err error) {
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

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	defer target.Close()
	if _, err := io.Copy(target, source); err != nil {
		return err
	}
	return target.Close()
}
