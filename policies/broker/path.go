package broker

import (
	"math"

	"github.com/virga/virga/entities/federation"
)

// A path is the way from an origin to a site and back.
type path struct{ out, back delay }

// of gives the time of a task's transfers, if they have their links to themselves.
func (p *path) of(input, output float64) float64 { return p.out.of(input) + p.back.of(output) }

// paths lists the paths from one origin to the sites that the options allow, the closest first.
type paths struct {
	all []path
	// widest has the least time for a byte in each direction. It leaves out the first site, which may be the origin.
	widest path
	// slowest takes at least as long as the way to any of the sites.
	slowest delay
}

// leastFrom gives a time that a task's transfers take at least, on a path or on any that is further.
func (p *paths) leastFrom(i int, input, output float64) float64 {
	if i == 0 {
		return 0
	}
	return p.all[i].of(0, 0) + p.widest.of(input, output)
}

// A delay gives the time of a transfer that has its links to itself.
type delay struct{ seconds, secondsPerByte float64 }

func delayOf(link federation.Link) delay {
	d := delay{seconds: link.Latency.Seconds()}
	if link.Bandwidth > 0 {
		d.secondsPerByte = 1 / link.Bandwidth
	}
	return d
}

func (d delay) of(bytes float64) float64 { return d.seconds + d.secondsPerByte*bytes }

// paths gives the paths from the task's origin, in the order of sites.
func (f *siteFilter) paths(r *federation.Request) *paths {
	if f.pathsFrom == nil {
		f.pathsFrom = make([]*paths, r.Sites())
	}
	origin := r.Origin()
	if f.pathsFrom[origin] == nil {
		f.pathsFrom[origin] = newPaths(r, f.sites(r))
	}
	return f.pathsFrom[origin]
}

func newPaths(r *federation.Request, sites []int) *paths {
	unknown := delay{secondsPerByte: math.MaxFloat64}
	p := &paths{all: make([]path, len(sites)), widest: path{unknown, unknown}}
	for i, site := range sites {
		own := path{delayOf(r.Link(r.Origin(), site)), delayOf(r.Link(site, r.Origin()))}
		p.all[i] = own
		p.slowest.seconds = max(p.slowest.seconds, own.out.seconds)
		p.slowest.secondsPerByte = max(p.slowest.secondsPerByte, own.out.secondsPerByte)
		if i > 0 {
			p.widest.out.secondsPerByte = min(p.widest.out.secondsPerByte, own.out.secondsPerByte)
			p.widest.back.secondsPerByte = min(p.widest.back.secondsPerByte, own.back.secondsPerByte)
		}
	}
	return p
}

// dataOnPath gives the bytes of a task's input and output. It reports false unless both travel along a path, which
// they need not in a workflow.
func dataOnPath(r *federation.Request) (input, output float64, ok bool) {
	inputs := r.Inputs()
	size, returnsOutput := r.Output()
	return float64(inputs[0].Data), float64(size), returnsOutput && len(inputs) == 1 && inputs[0].Site == r.Origin()
}
