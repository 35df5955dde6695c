package trace

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/virga/virga/workloads/internal/text"
)

// A Format is a kind of trace file.
type Format string

// The formats that Open reads.
const (
	SWF        Format = "swf"
	GWF        Format = "gwf"
	BorgJSON   Format = "borg2019-json"
	BorgCSV    Format = "borg2019-csv"
	BorgKaggle Format = "borg2019-kaggle"
	Google2011 Format = "google2011"
	CSV        Format = "csv"
	DAX        Format = "dax"
	WfFormat   Format = "wfformat"
	DOT        Format = "dot"
	STG        Format = "stg"
	ETC        Format = "etc"
	Sacct      Format = "sacct"
	PlanetLab  Format = "planetlab"
	Bitbrains  Format = "bitbrains"
)

// Formats lists the formats by name.
func Formats() []string {
	return []string{string(SWF), string(GWF), string(BorgJSON), string(BorgCSV), string(BorgKaggle), string(Google2011), string(CSV),
		string(DAX), string(WfFormat), string(DOT), string(STG), string(ETC), string(Sacct), string(PlanetLab), string(Bitbrains)}
}

func (f Format) isBorg() bool     { return f == Google2011 || f.isBorg2019() }
func (f Format) isBorg2019() bool { return f == BorgJSON || f == BorgCSV || f == BorgKaggle }

// A table is what a file holds. Where a trace has several, its tasks come from the earliest in this list.
type table int

const (
	jobLog table = iota
	taskList
	workflowFile
	timeMatrix
	taskEvents
	jobEvents
	usageWindows
	vmUsage
	machineEvents
)

type kind struct {
	format Format
	table  table
	layout text.Layout
}

// identify tells a file's kind from its first lines. Only the wanted format is tried, if there is one.
func identify(f *text.File, want Format) (kind, error) {
	start := strings.TrimSpace(strings.Join(f.Head(), ""))
	if start == "" {
		return kind{}, fmt.Errorf("%s: the file is empty; download or export it again, or remove it", f.Path)
	}
	if lower := strings.ToLower(start[:min(len(start), 20)]); strings.HasPrefix(lower, "<!doctype html") || strings.HasPrefix(lower, "<html") {
		return kind{}, fmt.Errorf("%s: this is a web page, not a trace; download the file itself", f.Path)
	}
	if f.IsArchive() {
		if k, ok := recogniseArchive(f); ok || f.Err() != nil {
			return k, f.Err()
		}
		return kind{}, fmt.Errorf("%s: only PlanetLab's and Bitbrains' files are read from an archive; unpack it first", f.Path)
	}
	switch want {
	case SWF, GWF:
		return kind{format: want, table: jobLog}, nil
	case DAX, WfFormat, DOT, STG:
		return kind{format: want, table: workflowFile}, nil
	case ETC:
		return kind{format: want, table: timeMatrix}, nil
	}
	for _, recognise := range []func(*text.File) (kind, bool){
		recogniseWorkflow, recogniseSTG, recogniseBorgJSON, recogniseBorgCSV, recogniseSacct, recogniseBitbrains,
		recogniseJobLog, recogniseTaskList, recogniseGoogle2011, recogniseETC, recognisePlanetLab, recogniseByName,
	} {
		if k, ok := recognise(f); ok && (want == "" || k.format == want) {
			return k, nil
		}
	}
	if want != "" {
		return kind{}, fmt.Errorf("%s: the first lines are not those of the %s format; check the file, or leave the format out", f.Path, want)
	}
	if strings.EqualFold(filepath.Ext(f.Path), ".toml") {
		return kind{}, fmt.Errorf(`%s: this is a scenario, not a trace; use "virga run"`, f.Path)
	}
	if strings.HasPrefix(start, "[") {
		return kind{}, fmt.Errorf("%s: this looks like a JSON array, but Borg's JSON has one object on each line; convert it with jq -c '.[]'", f.Path)
	}
	if _, ok := f.FindRow(func(cells []string) bool { return text.Find(cells, "workflowid") != text.Absent }); ok {
		return kind{}, fmt.Errorf("%s: this is OpenDC's workflow table, not the Grid Workloads Format; save it as a task CSV with the columns arrival, runtime and cores", f.Path)
	}
	return kind{}, fmt.Errorf("%s: not a trace that Virga knows (%s); a task CSV needs a header with arrival, and length or runtime",
		f.Path, strings.Join(Formats(), ", "))
}

func recogniseWorkflow(f *text.File) (k kind, ok bool) {
	start := bytes.TrimSpace(f.Start())
	has := func(s string) bool { return bytes.Contains(start, []byte(s)) }
	switch k.table = workflowFile; {
	case bytes.HasPrefix(start, []byte("<")) && has("<adag"):
		k.format = DAX
	case bytes.HasPrefix(start, []byte("{")) && (has(`"schemaVersion"`) || has(`"workflow"`)):
		k.format = WfFormat
	case has("digraph") && regexp.MustCompile(`(?m)^\s*(strict\s+)?digraph\b[^,;{]*\{`).Match(start):
		k.format = DOT
	}
	return k, k.format != ""
}

func recogniseBorgJSON(f *text.File) (kind, bool) {
	keys := map[string]bool{}
	for _, line := range f.Head() {
		if row, err := fastjson.Parse(line); err == nil && row.Type() == fastjson.TypeObject {
			row.GetObject().Visit(func(key []byte, _ *fastjson.Value) { keys[string(key)] = true })
		}
	}
	table, ok := borgTable(slices.Collect(maps.Keys(keys)))
	return kind{format: BorgJSON, table: table}, ok
}

func recogniseBorgCSV(f *text.File) (k kind, ok bool) {
	k.format = BorgCSV
	k.layout, ok = f.FindRow(func(cells []string) (ok bool) {
		k.table, ok = borgTable(cells)
		return ok
	})
	if k.table == usageWindows && text.Find(k.layout.Header, "resource_request", "instance_events_type") != text.Absent {
		k.format = BorgKaggle
	}
	return k, ok
}

func borgTable(header []string) (table, bool) {
	has := func(name string) bool { return text.Find(header, name) != text.Absent }
	switch {
	case !has("collection_id"):
		return machineEvents, has("machine_id") && has("time") && has("type")
	case has("start_time") && has("end_time"):
		return usageWindows, true
	case has("instance_index"):
		return taskEvents, true
	}
	return jobEvents, true
}

func recogniseJobLog(f *text.File) (kind, bool) {
	for _, line := range f.Head() {
		fields := strings.Fields(line)
		if len(fields) < swfFields || !isWhole(fields[1]) || !isWhole(fields[4]) || strings.ContainsAny(fields[0], ";#,") {
			continue
		}
		if len(fields) >= gwfFields {
			return kind{format: GWF}, true
		}
		return kind{format: SWF}, true
	}
	return kind{}, false
}

// recogniseByName lets a damaged log reach its reader, which can say what is wrong with it.
func recogniseByName(f *text.File) (kind, bool) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(uncompressedName(f.Path)), ".")))
	isOpenDC := len(f.Head()) > 0 && strings.HasPrefix(f.Head()[0], "WorkflowID")
	return kind{format: format}, format == SWF || format == GWF && !isOpenDC
}

func uncompressedName(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
}

func isWhole(s string) bool {
	_, err := strconv.ParseInt(strings.TrimSuffix(s, ".0"), 10, 64)
	return err == nil
}
