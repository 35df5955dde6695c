package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// structureLimits are the limits on nesting, and on the parts of binary files.
func structureLimits() []limit {
	const model = oneHost + oneTask + "policies.scheduler = { use = 'learned-priority', model = 'input' }"
	limits := []limit{
		{name: "nesting of TOML", value: 64, isFaulty: true, write: nested("s.toml", "seed = ", "[", "]", "", 0)},
		{name: "nesting of JSON", value: 64, scenario: tracedTasks,
			write: nested("input", wfHead+`, "x": `, "[", "]", "}]}}", 4)},
		{name: "nesting of XML", value: 64, scenario: tracedTasks,
			write: nested("input", daxHead, "<a>", "</a>", "</adag>", 1)},
		{name: "nesting of DOT", value: 64, scenario: tracedTasks,
			write: nested("input", "digraph { a ", "{", "}", "}", 1)},
		{name: "values and bytes of a Parquet page", value: 1 << 25, isFaulty: true,
			scenario: oneTask + "hosts = [{ trace = 'input' }]", write: writeOnePage},
		{name: "bytes of a model", value: 256 << 20, isFaulty: true, scenario: model, write: writeLongModel},
		{name: "bytes of a model's header", value: 64 << 20, isFaulty: true, scenario: model, write: writeLongHeader},
	}
	for i := range limits {
		limits[i].name = "structure: " + limits[i].name
		limits[i].seconds = buildingSeconds
	}
	return limits
}

// nested writes a file that nests to a given depth, of which the head has so many levels.
func nested(file, head, opening, closing, tail string, included int) func(folder string, depth int) error {
	return func(folder string, depth int) error {
		text := head + strings.Repeat(opening, depth-included) + strings.Repeat(closing, depth-included) + tail
		return os.WriteFile(filepath.Join(folder, file), []byte(text), 0o666)
	}
}

// writeOnePage writes Borg's table of machine events. Each column is a single page, with 8 bytes for each value.
func writeOnePage(folder string, rows int) error {
	type event struct {
		Time    int64 `parquet:"time,plain,zstd"`
		Machine int64 `parquet:"machine_id,plain,zstd"`
		Type    int64 `parquet:"type,plain,zstd"`
	}
	events := slices.Repeat([]event{{Machine: 1, Type: 1}}, rows)
	return parquet.WriteFile(filepath.Join(folder, "input"), events, parquet.PageBufferSize(1<<30))
}

func writeLongModel(folder string, size int) error {
	const header = `{"__metadata__": {"format_version": "1"}}`
	return writeModel(folder, []byte(header), size-len(header)-8)
}

// writeLongHeader fills a header with as many notes as fit.
func writeLongHeader(folder string, size int) error {
	const longestRow = len(`"1234567":"",`)
	var header bytes.Buffer
	err := pattern{`{"__metadata__": {`, `"#":"",`, `"":""}}`}.writeTo(&header, size/longestRow)
	header.WriteString(strings.Repeat(" ", size-header.Len()))
	return cmp.Or(err, writeModel(folder, header.Bytes(), 0))
}

// writeModel writes a safetensors file whose data are so many zeros.
func writeModel(folder string, header []byte, dataBytes int) error {
	file := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	file = append(append(file, header...), make([]byte, dataBytes)...)
	return os.WriteFile(filepath.Join(folder, "input"), file, 0o666)
}
