package trace

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/virga/virga/workloads"
)

// folder writes files, given as name and content in turn, and returns where.
func folder(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// read gives a trace's tasks as "id@arrival+seconds/estimate*cores,memory", or else its error.
func read(t testing.TB, options Options, files ...string) (string, *Trace) {
	dir := folder(t, files...)
	trace, err := Open([]string{dir}, options)
	if err != nil {
		return strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""), nil
	}
	var tasks []string
	for task := range trace.Workload(workloads.Scale{MIPS: 1000, Full: workloads.Resources{Cores: 8 * workloads.Core, Memory: 8 << 30}}, 0, trace.Tasks).All {
		tasks = append(tasks, fmt.Sprintf("%s@%v+%v/%v*%v,%v",
			trace.TaskName(task.ID), task.Arrival.Seconds(), task.Length/1000, task.Estimate/1000, task.Need.Cores, task.Need.Memory))
	}
	return strings.Join(tasks, " "), trace
}

func compress(format, text string) string {
	var b bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&b)
	if format == "zst" {
		w, _ = zstd.NewWriter(&b)
	}
	io.WriteString(w, text)
	w.Close()
	return b.String()
}

func TestTaskCSVInTheFormsThatPeopleSave(t *testing.T) {
	const clean = "id,arrival,length,cores,memory\na,1.5,2500,0.5,1.5 GiB\nb,3,1000,2,\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":             clean,
		"gzip":              compress("gz", clean),
		"zstd":              compress("zst", clean),
		"UTF-16":            utf16,
		"mark and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR alone":          strings.ReplaceAll(clean, "\n", "\r"),
		"a row of totals":   clean + "Total,4.5,3500,2.5,\n",
		"tabs":              strings.ReplaceAll(clean, ",", "\t"),
		"decimal commas":    "sep=;\n" + strings.NewReplacer(",", ";", ".", ",").Replace(clean),
		"title, gaps":       "Tasks by arrival, length\n,,,,\n" + strings.ReplaceAll(clean, "\n", ",\n\n,,,,,\n"),
		"an unnamed column": "id,arrival,length,cores,memory,\ra,1.5,2500,0.5,1.5 GiB,\"two\nlines\"\rb,3,1000,2,",
		"case and spaces":   ` ID , "Arrival Time", LENGTH (MI) ,Cores,Memory` + "\n a , 1.5 ,\"2,500.0\", 0.5,1.5 gib\nb,3,1e3,2.0,0",
		"units in heading":  "id,arrival_ms,runtime (s),cores,memory_MiB\nb,3000,1,2,0\na,1500,2.5,.5,1536\n",
	} {
		if got, _ := read(t, Options{}, "tasks", text); got != "a@1.5+2.5/2.5*0.5,1536 MiB b@3+1/1*2,0 B" {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

const swfRest = " -1 -1 -1 -1 -1 -1\n"

func TestJobLogs(t *testing.T) {
	log := "; MaxProcs: 64 (in all)\n; UnixStartTime: 1000\n" +
		"7 30 0 10  4 -1 1024 2 60 -1   0 3" + swfRest +
		"8 20 0 90 -1 1.5 512 2 60 2048 5 3" + swfRest +
		"9 40 0  0  1 -1 -1 1 60 -1 1 3" + swfRest +
		"10 40 0 -1 -1 -1 -1 1 60 -1 1 -1" + swfRest
	later := "; UnixStartTime: 1100\n11 5 0 1 1 -1 -1 1 -1 -1 1 4" + swfRest
	got, trace := read(t, Options{UseMemory: true}, "1.swf", log, "2.swf.zst", compress("zst", later), "README", "two parts")
	if got != "8@0+90/90*2,4 MiB 7@10+10/60*4,4 MiB 11@85+1/1*1,0 B" {
		t.Fatalf("got %s", got)
	}
	if got := fmt.Sprint(trace.Rows, trace.Processors, trace.Skipped); got != "5 64 map[run time is zero:1 run time unknown:1]" {
		t.Errorf("got %s", got)
	}
	gwf := "# a header\n5\t1125553223\t0\t67\t1\t-1\t5.5\t1\t-1\t-1\t-1\tU200" + strings.Repeat("\t-1", 17)
	if got, trace := read(t, Options{}, "log.txt", gwf); got != "5@0+67/67*1,0 B" || trace.Format != GWF || trace.UserName(1) != "U200" {
		t.Errorf("got %s", got)
	}
}

// borg writes events, given as "seconds type task", as a CSV export.
func borg(events ...string) string {
	rows := []string{"collection_id,type,time,instance_index,resource_request.cpus,resource_request.memory,alloc_collection_id"}
	for _, e := range events {
		f := strings.Fields(e)
		code := strings.Index("SQNRevfkl", f[1]) // submit, queue, enable, run, and the five ends
		if f[0] == "after" {
			f[0] = "9223372036854775807"
		} else {
			f[0] += "000000"
		}
		rows = append(rows, fmt.Sprintf("%s,%d,%s,0,0.25,0.125,%d", f[2], code, f[0], len(f)-3))
	}
	return strings.Join(rows, "\n")
}

func TestBorgAttempts(t *testing.T) {
	for _, c := range []struct {
		name, want string
		standing   bool
		events     []string
	}{
		{"any order", "1/0@0+10 map[]", false, []string{"616 f 1", "605 S 1", "606 R 1"}},
		{"a restart in one instant", "1/0@0+5 1/0#2@5+2 map[]", false, []string{"600 S 1", "600 R 1", "605 S 1", "605 R 1", "605 e 1", "607 k 1"}},
		{"a whole life in one instant", "1/0@0+0 map[repeated row:1]", false, []string{"600 f 1", "600 R 1", "600 R 1", "600 S 1"}},
		{"broken histories", "1/0@0+1 map[end of a task that was not running:1 run scheduled again with no end between:1]", false,
			[]string{"600 R 1", "610 R 1", "611 f 1", "612 k 1"}},
		{"an alloc", "1/0@0+9 map[run inside an alloc, which holds its resources:1]", false, []string{"600 R 1", "609 f 1", "601 R 2 in", "602 f 2 in"}},
		{"sentinels", " map[run cut off by the end of the window:2 run cut off by the start of the window:1]", false,
			[]string{"0 R 1", "650 f 1", "600 R 2", "after k 2", "0 R 3"}},
		{"standing load", "1/0@0+50 2/0@0+100 3/0@0+100 map[]", true, []string{"0 R 1", "650 f 1", "600 R 2", "after k 2", "0 R 3", "700 S 4"}},
	} {
		for seed := range uint64(5) {
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(c.events), func(i, j int) { c.events[i], c.events[j] = c.events[j], c.events[i] })
			got, trace := read(t, Options{StandingLoad: c.standing}, "a-0.csv", borg(c.events[:2]...), "a-1.csv.gz", compress("gz", borg(c.events[2:]...)))
			if trace == nil {
				t.Fatal(got)
			}
			var tasks []string
			for task := range strings.SplitSeq(got, "*2,1 GiB") {
				tasks = append(tasks, task[:max(0, strings.LastIndex(task, "/"))])
			}
			if got := fmt.Sprint(strings.Join(tasks, ""), " ", trace.Skipped); got != c.want {
				t.Errorf("%s gave %s, want %s", c.name, got, c.want)
			}
		}
	}
}

func TestTheTwoBorgYearsHaveDifferentCodes(t *testing.T) {
	for name, text := range map[string]string{
		"2011":           "600000000,,9,1,,0,u,0,2,0.25,0.125,0,0\n601000000,,9,1,5,1,u,0,2,0.25,0.125,0,0\n604000000,,9,1,5,4,u,0,2,0.25,0.125,0,0\n",
		"2011 by pandas": "600000000.0,,9.0,1,,0.0,u,0,2,0.25,0.125,0,0,\n601000000,,9,1,5,1,u,0,2,0.25,0.125,0,0,\n604000000,,9,1,5,4,u,0,2,0.25,0.125,0,0,\n",
		"2019": `{"time":"600000000","type":"0","collection_id":"9","instance_index":"1","resource_request":{"cpus":0.25,"memory":0.125}}
			{"time":601000000,"type":3,"collection_id":9,"instance_index":1,"resource_request":null}
			{"time":"602000000","type":"1","collection_id":"9","instance_index":"1"}
			{"time":"604000000","type":"6","collection_id":"9","instance_index":"1"}`,
	} {
		if got, _ := read(t, Options{}, "events", text); got != "9/1@0+3/3*2,1 GiB" {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

func TestWarnings(t *testing.T) {
	job := "1 0 0 10 1 -1 -1 1 60 -1 1 3" + swfRest
	for want, files := range map[string][]string{
		"shards are missing between": {"part-00000-of-00500", job, "part-00002-of-00500", job},
		"different MaxProcs":         {"a", "; MaxProcs: 1\n" + job, "b", "; MaxProcs: 2\n" + job},
		`column "coers" is not used`: {"a", "arrival,length,coers\n1,2,3"},
	} {
		if got, trace := read(t, Options{}, files...); trace == nil || !strings.Contains(fmt.Sprint(trace.Warnings), want) {
			t.Errorf("%s came with no warning of %q", got, want)
		}
	}
}

func TestBadInputNamesThePlaceAndTheCause(t *testing.T) {
	job := "1 0 0 10 1 -1 -1 1 60 -1 1 3" + swfRest
	long := strings.Repeat(job, 50_000)
	for _, format := range []string{"gz", "zst"} {
		whole := compress(format, long)
		for _, cut := range []int{6, len(whole) / 2, len(whole) - 2} {
			if got, _ := read(t, Options{}, "f", whole[:cut]); !strings.HasPrefix(got, "f: the archive is cut short") {
				t.Errorf("%s cut at %d gave %.80s", format, cut, got)
			}
		}
	}
	for text, want := range map[string]string{
		"":                                       "f: the file is empty",
		"\x00\x01\x02":                           "f: not a trace that Virga knows",
		"WorkflowID, JobID, SubmitTime\n":        "f: this is OpenDC's workflow table",
		job + "2 5 0 10":                         "f:2: the job has 4 fields, not 18",
		job + strings.Replace(job, "10", "x", 1): `f:2: field 4, "x", is not a number`,
		job + strings.Repeat("1", 2<<20):         "f:2: the line is longer than the limit",

		"arrival,cores\n1,2":                   "f:1: the header has arrival, cores; a task CSV needs",
		"arrival,length,Length\n1,2,3":         "f:1: two columns give the length",
		"arrival,length (s)\n1,2":              `f:1: column "length (s)" has the wrong unit`,
		"arrival,length\n1,2\n\n-1,2":          `f:4: arrival "-1" is negative`,
		"arrival,runtime\n1,1e308":             `f:2: runtime "1e308" is above the limit`,
		"arrival,length\n1,NaN":                `f:2: length "NaN" is not a number`,
		"arrival,length\n1,":                   "f:2: the task needs either a length",
		"arrival,length\n1,2,5":                "f:2: the row has 3 cells, not 2",
		"arrival,length\n1,\"2\n3,4":           `f:2: extraneous or missing " in quoted-field`,
		"arrival,length\n1e10,2":               `f:2: arrival "1e10" is past the limit`,
		"arrival,length\n1,\"1,234\"":          `f:2: "1,234" could have a decimal mark or a thousands separator`,
		"arrival;length\n0,5;1.234":            `f:2: "1.234" could have a decimal mark`,
		"arrival,length,cores\n1,2,0":          `f:2: cores "0" must be above 0`,
		"arrival,length,memory\n1,2,512":       `f:2: memory "512" needs a unit`,
		"id,arrival,length\n7,1,2\n7,1,2":      `f:3: id "7" is also on line 2`,
		"time,collection_id\n1,2":              `f:1: there is no column "type"`,
		"time,type,collection_id\n1,12,2":      "f:2: type 12",
		"time,type,collection_id\n2.7E+11,1,2": `f:2: time "2.7E+11" has lost digits`,

		`{"time":"1","type":"0","collection_id":"9"}` + "\n" + `{"time":"1","ty`: "f:2: the line is not one whole JSON object",
	} {
		if got, _ := read(t, Options{}, "f", text); !strings.HasPrefix(got, want) {
			t.Errorf("%.60q gave %.200s, want %s", text, got, want)
		}
	}
	for want, files := range map[string][]string{
		"part-2.csv: not a trace":       {"part-1.csv", "arrival,length\n1,2", "part-2.csv", "garbage"},
		"part-2.csv: the file is empty": {"part-1.csv", "arrival,length\n1,2", "part-2.csv", ""},
		"a.swf and a.swf.gz would give": {"a.swf", job, "a.swf.gz", compress("gz", job)},
		"a.swf is swf but b.csv is c":   {"a.swf", job, "b.csv", "arrival,length\n1,2"},
	} {
		if got, _ := read(t, Options{}, files...); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
