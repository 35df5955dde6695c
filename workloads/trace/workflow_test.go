package trace

import (
	"fmt"
	"strings"
	"testing"
)

func TestOneWorkflowInEveryFormat(t *testing.T) {
	for name, text := range map[string]string{
		"csv": "id;arrival;runtime;parents;data\na;0;1,5;;\nb;0;0;a a;7 7\nc;0;2;b a;0 -4",
		"dax": `<?xml version="1.0" encoding="ISO-8859-1"?><adag><job id="a" runtime="1.5"><uses file="f" link="output" size="7"/></job>
			<job id="b" runtime="-1"><uses file="f" link="input" size="9"/></job><job id="c" runtime="2"/>
			<child ref="b"><parent ref="a"/></child><child ref="c"><parent ref="b"/><parent ref="a"/></child></adag>`,
		"dot": `// a comment
			digraph G { a [size="1.5e9"]; a -> b [size=7]; b -> "c"; a -> c [size="-1"]; c [size=2000000000] }`,
		"wfformat 1.4": `{"schemaVersion": "1.4", "workflow": {"tasks": [{"name": "a", "runtimeInSeconds": 1.5, "files": [{"link": "output", "name": "f", "sizeInBytes": 7}]},
			{"name": "b", "runtimeInSeconds": 0, "parents": ["a"], "files": [{"link": "input", "name": "f"}]}, {"name": "c", "runtimeInSeconds": 2, "parents": ["b", "a"]}]}}`,
		"wfformat 1.5": `{"workflow": {"specification": {"files": [{"id": "f", "sizeInBytes": 7}],
			"tasks": [{"id": "a", "outputFiles": ["f"]}, {"id": "b", "parents": ["a"], "inputFiles": ["f"]}, {"id": "c", "parents": ["b", "a"]}]},
			"execution": {"tasks": [{"id": "c", "runtimeInSeconds": 2}, {"id": "b", "runtimeInSeconds": 0}, {"id": "a", "runtimeInSeconds": 1.5}]}}, "schemaVersion": "1.5"}`,
	} {
		got, trace := read(t, Options{}, "f", text)
		if trace != nil {
			got += fmt.Sprint(" ", trace.Graph.Dependencies())
		}
		if got != "a@0+1.5/1.5*1,0 B b@0+0/0*1,0 B c@0+2/2*1,0 B [{0 1 7 B} {1 2 0 B} {0 2 0 B}]" {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

func TestParentsAndRuntimesFollowTheirTasksWhenRowsAreSorted(t *testing.T) {
	_, trace := read(t, Options{}, "f", "id,arrival,runtimes,parents\nlate,5,1 2,early\nearly,1,3 4,")
	if got := fmt.Sprint(trace.TaskName(1), trace.Runtimes(1), trace.Graph.Parents(1)); got != "late[1 2] [{0 1 0 B}]" {
		t.Errorf("got %s", got)
	}
	if _, trace = read(t, Options{}, "f", strings.Repeat("1.5\r\n", 8191)+"9"); trace.Runtimes(511)[15] != 9 {
		t.Errorf("a matrix without a header ends in %v", trace.Runtimes(511))
	}
}

func TestBadWorkflows(t *testing.T) {
	for text, want := range map[string]string{
		"id,arrival,runtime,parents\na,0,1,\nb,0,1,z":                     `f:3: task "b" waits for "z", and there is no such task`,
		"id,arrival,runtime,parents\nx,0,1,b\na,0,1,c\nb,0,1,a\nc,0,1,b":  "f: the dependencies form a cycle, b -> c -> a -> b;",
		"id,arrival,runtime,parents\na,0,1,a":                             "f: the dependencies form a cycle, a -> a;",
		"id,arrival,runtime,parents,data\na,0,1,,\nb,0,1,a,1 2":           `f:3: data "1 2" must give a number of bytes for each of the 1`,
		"arrival,runtimes\n0,1 2\n0,1":                                    `f:3: runtimes "1" must list 2 times`,
		"<adag>\n<job id='a' runtime='1'>":                                "f:2: not a valid DAX",
		"<adag><job id='a'/></adag>":                                      `f: job "a" has no runtime`,
		"<adag><job id='a' runtime='NaN'/></adag>":                        "f: a run time of NaN",
		"<adag><job id='a' runtime='1'/><job id='a' runtime='1'/></adag>": `f: a task has no id, or two have the id "a"`,
		"{\"schemaVersion\": \"1.5\",\n\"workflow\": {":                   "f:2: not valid WfFormat",
		`{"schemaVersion": "1.2", "workflow": {}}`:                        `f: schemaVersion is "1.2"`,
		"digraph G { a -> ":                                               "f: not valid DOT",
		"digraph G { a [size=big] }":                                      "f: size big is not a number",
		"2 2 0\n1.5\n2\n3":                                                "f: there are 3 times, not 2 tasks by 2 machines",
	} {
		if got, _ := read(t, Options{}, "f", text); !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}
