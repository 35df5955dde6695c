// Package text reads the files that users bring: compressed or not, as lines or as tables,
// in the forms that people and spreadsheets save. Every reader in Virga goes through it.
package text

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the length in bytes of the longest line that is read.
const MaxLine = 1 << 20

// headSize is how much of a file is looked at to tell its format.
const headSize = 64 << 10

// A File is an open text file that knows which line it is at.
type File struct {
	Path string
	Line int // of what was read last, from 1

	raw     io.Reader
	hash    hash.Hash
	reader  *bufio.Reader
	lines   *bufio.Scanner
	closers []io.Closer
	head    []string
	returns bool // lines end with a carriage return alone
	err     error
}

// Open opens a file, undoing gzip or zstd compression and dropping a byte-order mark.
func Open(path string) (*File, error) {
	raw, err := os.Open(path)
	if err != nil {
		return nil, PathError(path, err)
	}
	return read(path, raw)
}

func read(path string, raw io.ReadCloser) (*File, error) {
	f := &File{Path: path, closers: []io.Closer{raw}, hash: sha256.New()}
	f.raw = io.TeeReader(raw, f.hash)
	plain, err := f.decompress(bufio.NewReaderSize(f.raw, headSize))
	if err == nil {
		f.reader = bufio.NewReaderSize(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), headSize)
		err = f.readHead()
	}
	if err != nil {
		f.Close()
		return nil, f.damaged(err)
	}
	return f, nil
}

// PathError says why a file or folder cannot be opened.
func PathError(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(path, "\b\t\n\f\r") {
		return fmt.Errorf("%q: no such file or folder; write a path with / or in 'single quotes'", path)
	} else if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file or folder; check the path", path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (f *File) decompress(r *bufio.Reader) (io.Reader, error) {
	switch magic, _ := r.Peek(4); {
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		return gzip.NewReader(r)
	case bytes.Equal(magic, []byte{0x28, 0xb5, 0x2f, 0xfd}):
		z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err == nil {
			f.closers = append(f.closers, z.IOReadCloser())
		}
		return z, err
	}
	return r, nil
}

func (f *File) readHead() error {
	head, err := f.reader.Peek(headSize)
	if err != nil && err != io.EOF {
		return err
	}
	// Excel's "CSV (Macintosh)" ends lines with a carriage return alone.
	first, _, _ := bytes.Cut(head, []byte{'\n'})
	f.returns = bytes.Contains(bytes.TrimRight(first, "\r"), []byte{'\r'})
	for len(head) > 0 && len(f.head) < 200 {
		n, line, _ := f.splitLine(head, err == io.EOF || f.head == nil)
		if n == 0 {
			break
		}
		f.head, head = append(f.head, string(line)), head[n:]
	}
	return nil
}

func (f *File) splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if f.returns {
		if i := bytes.IndexByte(data, '\r'); i >= 0 {
			return i + 1, data[:i], nil
		}
	}
	return bufio.ScanLines(data, atEOF)
}

// Head gives the file's first lines, without reading past them.
func (f *File) Head() []string { return f.head }

// SHA256 gives the digest of the file as it is stored, once its rows have been read.
func (f *File) SHA256() string {
	if _, err := io.Copy(io.Discard, f.raw); err != nil && f.err == nil {
		f.err = f.damaged(err)
	}
	return hex.EncodeToString(f.hash.Sum(nil))
}

// Close releases the file.
func (f *File) Close() {
	for _, c := range f.closers {
		c.Close()
	}
}

// NextLine gives the next line that is not blank, trimmed, and valid until the next call.
// When there is none, Err tells whether the file was whole.
func (f *File) NextLine() (line []byte, ok bool) {
	for f.scan() {
		if line = bytes.TrimSpace(f.lines.Bytes()); len(line) > 0 {
			return line, true
		}
	}
	return nil, false
}

// NextWholeLine is NextLine for any line, as it stands.
func (f *File) NextWholeLine() (line string, ok bool) {
	if !f.scan() {
		return "", false
	}
	return f.lines.Text(), true
}

func (f *File) scan() bool {
	if f.lines == nil {
		f.lines = bufio.NewScanner(f.reader)
		f.lines.Split(f.splitLine)
		f.lines.Buffer(make([]byte, headSize), MaxLine)
	}
	if f.err != nil {
		return false
	}
	more := f.lines.Scan()
	// The scanner hands over the half line before a failure, which must not be taken for a row.
	switch err := f.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		f.Line++
		f.Fail("the line is longer than the limit of 1 MiB; is this the right file?")
	case err != nil:
		f.err = f.damaged(err)
	case more:
		f.Line++
	}
	return more && f.err == nil
}

func (f *File) damaged(err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return PathError(f.Path, err)
	}
	return fmt.Errorf("%s: the archive is cut short or damaged (%w); download or copy it again", f.Path, err)
}

// Fail records a fault at the current line, unless there is an earlier one, and ends the reading.
func (f *File) Fail(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf("%s:%d: %s", f.Path, f.Line, fmt.Sprintf(format, args...))
	}
}

// FailFile is Fail for a fault that has no one line.
func (f *File) FailFile(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf("%s: %s", f.Path, fmt.Sprintf(format, args...))
	}
}

// maxWhole is the size in bytes of the largest file that is read in one piece.
const maxWhole = 1 << 30

// Rest gives the whole text, for a format that does not go by lines.
func (f *File) Rest() string {
	var all strings.Builder
	if n, err := io.Copy(&all, io.LimitReader(f.reader, maxWhole+1)); err != nil {
		f.err = f.damaged(err)
	} else if n > maxWhole {
		f.FailFile("the file is larger than the limit of 1 GiB; save its tasks as a task CSV")
	}
	if f.err != nil {
		return ""
	}
	return all.String()
}

// Start gives the beginning of the text, whatever its lines.
func (f *File) Start() []byte {
	start, _ := f.reader.Peek(headSize)
	return start
}

// Err is the first fault in the file.
func (f *File) Err() error { return f.err }
