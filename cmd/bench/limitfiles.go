package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// A pattern is a text that consists of a head, any number of rows, and a tail.
// In a row, # stands for the row's number, % for that number modulo 4096, and ~ for that number divided by 4096.
type pattern struct{ head, row, tail string }

func (p pattern) writeTo(w io.Writer, rows int) error {
	const rowsInBlock = 4096
	out := bufio.NewWriter(w)
	out.WriteString(p.head)
	if !strings.ContainsAny(p.row, "#%~") {
		block := bytes.Repeat([]byte(p.row), rowsInBlock)
		for ; rows >= rowsInBlock; rows -= rowsInBlock {
			out.Write(block)
		}
	}
	var row []byte
	for i := range int64(rows) {
		row = row[:0]
		for _, char := range []byte(p.row) {
			switch char {
			case '#':
				row = strconv.AppendInt(row, i, 10)
			case '%':
				row = strconv.AppendInt(row, i%rowsInBlock, 10)
			case '~':
				row = strconv.AppendInt(row, i/rowsInBlock, 10)
			default:
				row = append(row, char)
			}
		}
		out.Write(row)
	}
	out.WriteString(p.tail)
	return out.Flush() // The writer keeps any error until now.
}

// compressed writes the pattern as the file "input". The head and the tail count for so many of the rows.
func (p pattern) compressed(included int) func(folder string, rows int) error {
	return func(folder string, rows int) error {
		var packed bytes.Buffer
		packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // That level is valid.
		err := cmp.Or(p.writeTo(packer, rows-included), packer.Close())
		return cmp.Or(err, os.WriteFile(filepath.Join(folder, "input"), packed.Bytes(), 0o666))
	}
}

// asScenario writes the pattern as the scenario itself.
func (p pattern) asScenario(included int) func(folder string, rows int) error {
	return func(folder string, rows int) error {
		var text bytes.Buffer
		err := p.writeTo(&text, rows-included)
		return cmp.Or(err, os.WriteFile(filepath.Join(folder, "s.toml"), text.Bytes(), 0o666))
	}
}

const (
	tracedTasks = oneHost + "workload.trace = 'input'\n"
	tracedCalls = "functions = { trace = 'input', duration = 1, memory = '1 MB' }\n"
	wfHead      = `{"schemaVersion": "1.4", "workflow": {"tasks": [{"name": "first", "runtimeInSeconds": 1`
	daxHead     = `<adag><job id="first" runtime="1"/>`
)

// fileLimits are the limits on the size of a text file.
func fileLimits() []limit {
	file := func(name string, value float64, scenario string, write func(string, int) error) limit {
		return limit{name: "file: " + name, value: value, scenario: scenario, write: write, seconds: fillingSeconds}
	}
	input := func(name string, value float64, scenario string, included int, p pattern) limit {
		return file(name, value, scenario, p.compressed(included))
	}
	scenario := func(name string, value float64, included int, p pattern) limit {
		return file(name, value, "", p.asScenario(included))
	}
	const (
		small         = "hosts.count = 1\nworkload.count = 1\nworkload.runtime = 1\n"
		wfTail        = "}]}}"
		service       = "until = 1\nhosts = [{}]\nvms = [{ utilization.trace = 'input' }]"
		bitbrainsHead = "Timestamp [ms];CPU cores;CPU capacity provisioned [MHZ];CPU usage [MHZ];CPU usage [%];" +
			"Memory capacity provisioned [KB]\n"
	)
	return []limit{
		scenario("bytes of a scenario", 16<<20, len(small), pattern{small, " ", ""}),
		scenario("brackets of a scenario", 1e6, 1,
			pattern{"workload.count = 1\nworkload.runtime = 1\nhosts = [", "{},", "]"}),
		scenario("sources", 100, 0, pattern{oneHost, "workload.sources.s# = { count = 1, runtime = 1 }\n", ""}),
		scenario("values of a sweep", 1e4, 0, pattern{small + "sweep.seed = [", "#,", "]"}),
		scenario("cases", 1e4, 0, pattern{small, "[[cases]]\nlabel = 'c#'\n", ""}),
		scenario("resources of a market", 64, 0, pattern{
			"market.bidders = 9\nmarket.bid.times = 1\n", "market.capacity.r# = 5\nmarket.demand.r#.times = 1\n", ""}),
		file("included files", 100, small+"include = 'input'", func(folder string, files int) error {
			list := "include = [" + strings.Repeat("'empty',", files-2) + "]"
			return cmp.Or(os.WriteFile(filepath.Join(folder, "input"), []byte(list), 0o666),
				os.WriteFile(filepath.Join(folder, "empty"), nil, 0o666))
		}),
		input("bytes of a line", 1<<20, tracedTasks, len("0,1,\n"), pattern{"arrival,runtime,user\n0,1,", "u", "\n"}),
		input("bytes of a workflow", 1<<30, tracedTasks, len(wfHead+wfTail), pattern{wfHead, " ", wfTail}),
		input("JSON objects", 1e7, tracedTasks, 3, pattern{wfHead, `}, {"name": "#", "runtimeInSeconds": 1`, wfTail}),
		input("members of a JSON list", 1e7, tracedTasks, 1,
			pattern{wfHead + `, "children": [`, `"x",`, `"x"]` + wfTail}),
		input("jobs of Batsim", 1e7, tracedTasks+"until = 1", 4, pattern{
			`{"nb_res": 1, "profiles": {"p": {"type": "delay", "delay": 1}}, "jobs": [`,
			`{"id": #, "subtime": #, "res": 1, "profile": "p"},`,
			`{"id": "z", "subtime": 0, "res": 1, "profile": "p"}]}`}),
		input("XML elements", 1e7, tracedTasks, 2, pattern{daxHead, `<job id="#" runtime="1"/>`, "</adag>"}),
		input("names in DOT", 1e7, tracedTasks, 2, pattern{"digraph {", "# ", "}"}),
		input("edges of a DOT statement", 1e5, tracedTasks, 0, pattern{"digraph { a", "-> # ", "}"}),
		input("tasks of an STG file", 1e7, tracedTasks, 2,
			pattern{"9999998\n0 0 0\n", "1# 1 1 0\n", "2 0 0\n"}),
		input("times of an ETC matrix", 1e8, "vms = [{ count = 1000 }]\nworkload.trace = 'input'\nuntil = 1", 0,
			pattern{"100000 1000\n", "1\n", ""}),
		input("rows of a series", 1e7, oneHost+oneTask+"energy.price.trace = 'input'", 0,
			pattern{"time,price\n", "#,1\n", ""}),
		input("samples of PlanetLab", 1e7, service, 0, pattern{"", "50\n", ""}),
		input("samples of Bitbrains", 1e7, service, 0, pattern{bitbrainsHead, "#;1;1000;5;1;1000\n", ""}),
		input("nodes", 2e6, oneTask+"hosts = [{ trace = 'input', count = 9 }]", 0,
			pattern{"sn,cpu_milli,memory_mib,gpu,model\n", "n#,1000,1024,0,\n", ""}),
		input("accounts of a trace", 1e6, "hosts = [{ gpus = 1 }]\nworkload.trace = 'input'", 0,
			pattern{"arrival,runtime,gpus,account\n", "#,1,1,a#\n", ""}),
		{name: "file: origins of a trace", value: 1e5, scenario: tracedTasks + twoSites, isFaulty: true,
			write: pattern{"arrival,runtime,origin\n", "#,1,o#\n", ""}.compressed(0)},
		input("pieces of 65,535 bytes in an XML comment", 256, tracedTasks, 0,
			pattern{daxHead + "<!--", strings.Repeat("x", 65_535), "--></adag>"}),
		input("places", 1e7, oneHost+oneTask+"sites = [{ name = 's', trace = 'input', count = 2 }]", 0,
			pattern{"latitude,longitude\n", "1,2\n", ""}),
		input("pairs of a table of latencies", 1<<22, oneHost+oneTask+twoSites+"wan.trace = 'input'", 1,
			pattern{"from,to,rtt\ns-0,s-1,1\n", "a%,b~,1\n", ""}),
		input("bids", 1e7, "market = { bids = 'input', capacity.cpu = 9 }", 0, pattern{"bid,cpu\n", "1,1\n", ""}),
		input("calls in a list", 5e7, tracedCalls+"until = 1", 0,
			pattern{"app,func,end_timestamp,duration\n", "a,f,9,1\n", ""}),
		file("calls in a minute", 6e7, tracedCalls+"until = 1", func(folder string, calls int) error {
			table := fmt.Sprintf("HashOwner,HashApp,HashFunction,Trigger,1\no,a,f,http,%d\n", calls)
			return os.WriteFile(filepath.Join(folder, "input"), []byte(table), 0o666)
		}),
	}
}

// tryEndlessInputs tries small files that expand to far too much, and runs whose memory grows without bound.
// Each must end with an error.
func (b *bench) tryEndlessInputs() error {
	const expandedBytes = 512 << 20
	input := func(name, scenario string, p pattern) limit {
		return limit{name: name, value: float64(expandedBytes / len(p.row)), scenario: scenario, write: p.compressed(0)}
	}
	const overload = oneHost + "workload = { count = 2e9, runtime = 1, interarrival = 0.001 }\n"
	for _, l := range []limit{
		input("empty objects in WfFormat", tracedTasks, pattern{wfHead + "},", "{},", ""}),
		input("open lists in WfFormat", tracedTasks, pattern{wfHead + `, "x":`, "[", ""}),
		input("empty objects in Batsim", tracedTasks, pattern{`{"nb_res": 1, "jobs": [`, "{},", ""}),
		input("open tags in DAX", tracedTasks, pattern{daxHead, "<a>", ""}),
		input("empty jobs in DAX", tracedTasks, pattern{daxHead, "<job/>", ""}),
		input("attributes in DAX", tracedTasks, pattern{daxHead + "<job", ` a=""`, ""}),
		input("open subgraphs in DOT", tracedTasks, pattern{"digraph {", "{", ""}),
		input("attributes in DOT", tracedTasks, pattern{"digraph { a [", "b=c,", "]}"}),
		input("open lists in Borg's JSON", tracedTasks, pattern{`{"time": "1", "type": "0", "x": `, "[", ""}),
		input("an open quote in a CSV", tracedTasks, pattern{"arrival,runtime,user\n0,1,\"", "a\n", ""}),
		input("parents in a CSV", tracedTasks,
			pattern{"id,runtime,parents\na,1,\n", "#,1," + strings.Repeat("a ", 1000) + "\n", ""}),
		input("functions in Azure's table", tracedCalls,
			pattern{"HashOwner,HashApp,HashFunction,Trigger,1\n", "o,a,#,,1\n", ""}),
		{name: "a sweep", value: 1e6, write: pattern{oneHost + oneTask + "sweep.seed = [", "#,", "]"}.asScenario(0)},
		{name: "a queue under fcfs", scenario: overload},
		{name: "two queues at once", scenario: overload + "policies.scheduler = ['sjf', 'round-robin']"},
		{name: "a queue of workflows",
			scenario: oneHost + "workload.workflows = { count = 1e7, tasks = 100, interarrival = 0.001 }"},
		{name: "calls that do not end",
			scenario: "functions = { count = 1, span = 1e6, period = 0.001, duration = 1e6 }"},
	} {
		l.name = "endless: " + l.name
		l.seconds = fillingSeconds
		if !b.isChosen(l.name) {
			continue
		}
		r, err := b.runAt(l, l.value)
		if err != nil {
			return err
		}
		b.report(r.hasError(), "%s %v", l.name, r)
	}
	return nil
}
