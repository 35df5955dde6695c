package study

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"
)

// WriteJSON writes the content of summary.json. It is indented like all of Virga's JSON, except that each group takes
// only one line. The groups are made and written one at a time, since there may be very many.
func (s *Summary) WriteJSON(w io.Writer) error {
	out := &summaryWriter{out: bufio.NewWriter(w)}
	head := *s
	head.Results, head.Sensitivity = nil, nil
	out.openObject(head, 0)
	out.writeResults("results", s.Results)
	out.writeResults("sensitivity", s.Sensitivity)
	out.write(newLine(0) + "}\n")
	if out.err != nil {
		return out.err
	}
	return out.out.Flush()
}

// A summaryWriter writes a summary piece by piece. After its first error it writes no more.
type summaryWriter struct {
	out *bufio.Writer
	err error
}

// newLine begins a line at a depth of nesting.
func newLine(depth int) string { return "\n" + strings.Repeat(jsonIndent, depth) }

func (w *summaryWriter) write(text string) {
	if w.err == nil {
		_, w.err = w.out.WriteString(text)
	}
}

// indented encodes a value that begins at a depth of nesting.
func (w *summaryWriter) indented(value any, depth int) (text []byte) {
	if w.err == nil {
		text, w.err = json.MarshalIndent(value, strings.Repeat(jsonIndent, depth), jsonIndent)
	}
	return text
}

// openObject writes a struct without its closing brace, so that more members can follow.
func (w *summaryWriter) openObject(object any, depth int) {
	w.write(string(bytes.TrimSuffix(w.indented(object, depth), []byte(newLine(depth)+"}"))))
}

// beginMember writes the name of a further member of an open object.
func (w *summaryWriter) beginMember(name string, depth int) {
	w.write("," + newLine(depth) + `"` + name + `": `)
}

// writeResults leaves out the member if it has no results.
func (w *summaryWriter) writeResults(name string, results []*Result) {
	if len(results) == 0 {
		return
	}
	w.beginMember(name, 1)
	w.write("[")
	for i, result := range results {
		if i > 0 {
			w.write(",")
		}
		w.write(newLine(2))
		w.writeResult(result, 2)
	}
	w.write(newLine(1) + "]")
}

func (w *summaryWriter) writeResult(result *Result, depth int) {
	head := *result
	head.Groups, head.MissedBounds = nil, nil
	w.openObject(head, depth)
	if result.Groups != nil {
		w.beginMember("groups", depth+1)
		w.writeGroups(result.Groups, depth+1)
	}
	if len(result.MissedBounds) > 0 {
		w.beginMember("missed_bounds", depth+1)
		w.write(string(w.indented(result.MissedBounds, depth+1)))
	}
	w.write(newLine(depth) + "}")
}

func (w *summaryWriter) writeGroups(groups *Groups, depth int) {
	w.write("{")
	for i, name := range groups.Names() {
		if i > 0 {
			w.write(",")
		}
		w.write(newLine(depth + 1))
		w.writeCompact(name)
		w.write(":")
		w.writeCompact(groups.Of(name))
		if w.err != nil {
			return
		}
	}
	w.write(newLine(depth) + "}")
}

func (w *summaryWriter) writeCompact(value any) {
	var text []byte
	if w.err == nil {
		text, w.err = json.Marshal(value)
	}
	if w.err == nil {
		_, w.err = w.out.Write(text)
	}
}
