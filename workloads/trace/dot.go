package trace

import (
	"strconv"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/virga/virga/workloads"
)

const flopsPerMI = 1e6

// readDOT reads a digraph as SimGrid and DAGGEN write it: a node's size is in flops, and an edge's in bytes.
func readDOT(s shard, t *Trace) []job {
	file, err := dot.ParseString(s.Rest())
	if err != nil {
		s.FailFile("not valid DOT: %.200v", err)
		return nil
	}
	if len(file.Graphs) != 1 || !file.Graphs[0].Directed {
		s.FailFile("a workflow is one digraph; remove any other graph")
		return nil
	}
	r := dotReader{shard: s, trace: t, index: map[string]int{}}
	r.statements(file.Graphs[0].Stmts)
	return r.jobs
}

type dotReader struct {
	shard
	trace *Trace
	jobs  []job
	index map[string]int
}

// job finds a node's task. An edge may name a node before its own statement, or one that has none.
func (r *dotReader) job(v ast.Vertex) *job {
	node, ok := v.(*ast.Node)
	if !ok {
		r.FailFile("an edge leads to or from a subgraph; write an edge for each of its nodes")
		return new(job)
	}
	name := strings.Trim(node.ID, `"`)
	if _, ok := r.index[name]; !ok {
		r.index[name], r.jobs = len(r.jobs), append(r.jobs, job{name: name, flags: inMI})
	}
	return &r.jobs[r.index[name]]
}

func (r *dotReader) size(attributes []*ast.Attr) (size float64, ok bool) {
	for _, a := range attributes {
		if strings.EqualFold(strings.Trim(a.Key, `"`), "size") {
			size, err := strconv.ParseFloat(strings.Trim(a.Val, `" `), 64)
			if err != nil {
				r.FailFile("size %s is not a number; give flops for a node, and bytes for an edge", a.Val)
			}
			return size, true
		}
	}
	return 0, false
}

func (r *dotReader) statements(all []ast.Stmt) {
	for _, statement := range all {
		switch s := statement.(type) {
		case *ast.Subgraph:
			r.statements(s.Stmts)
		case *ast.AttrStmt:
			if s.Kind == ast.GraphKind {
				continue
			} else if _, ok := r.size(s.Attrs); ok {
				r.FailFile("a default size is not read; give each node and edge its own")
			}
		case *ast.NodeStmt:
			j := r.job(s.Node)
			if flops, ok := r.size(s.Attrs); ok {
				j.length = flops / flopsPerMI
			}
		case *ast.EdgeStmt:
			bytes, _ := r.size(s.Attrs)
			bytes = r.trace.amount(r.shard, "data size", bytes, float64(workloads.MaxBytes))
			for parent, to := r.job(s.From).name, s.To; to != nil; to = to.To {
				child := r.job(to.Vertex).name
				r.trace.links, parent = append(r.trace.links, link{parent, child, bytes, r.Path}), child
			}
		}
	}
}
