package text

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"path"
	"strings"
)

func (f *File) isZip() bool { return bytes.HasPrefix(f.Start(), []byte("PK\x03\x04")) }

// IsArchive reports whether the file is a tar or zip archive.
func (f *File) IsArchive() bool {
	const magic = 257
	return f.isZip() || len(f.Start()) > magic && bytes.HasPrefix(f.Start()[magic:], []byte("ustar"))
}

// Members yields an archive's files, except hidden ones. A fault in one becomes the archive's.
func (f *File) Members(yield func(*File) bool) {
	visit := func(name string, r io.Reader) bool {
		if strings.HasPrefix(path.Base(name), ".") {
			return true
		}
		member, err := read(f.Path+"/"+name, io.NopCloser(r))
		if f.err = err; err != nil {
			return false
		}
		defer member.Close()
		more := yield(member)
		f.err = member.err
		return more && f.err == nil
	}
	each := f.eachInTar
	if f.isZip() {
		each = f.eachInZip
	}
	if err := each(visit); err != nil {
		f.err = f.damaged(err)
	}
}

func (f *File) eachInTar(visit func(string, io.Reader) bool) error {
	for r := tar.NewReader(f.reader); ; {
		switch header, err := r.Next(); {
		case err == io.EOF:
			return nil
		case err != nil || header.Typeflag == tar.TypeReg && !visit(header.Name, r):
			return err
		}
	}
}

func (f *File) eachInZip(visit func(string, io.Reader) bool) error {
	archive, err := zip.OpenReader(f.Path)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, entry := range archive.File {
		r, err := entry.Open()
		if err != nil {
			return err
		}
		more := entry.FileInfo().IsDir() || visit(entry.Name, r)
		if r.Close(); !more {
			break
		}
	}
	return nil
}
