package cluster

import (
	"fmt"

	"github.com/virga/virga/workloads"
)

// A Placer picks the host for each VM. Where tasks run directly on hosts, it picks theirs instead,
// whenever the scheduler leaves that choice to View.Place.
type Placer interface {
	// Place returns a host that fits, or false to take none. The request is valid until it returns.
	Place(r *Request) (host int, ok bool)
}

// A Request is a VM or a task in need of a host, with a read-only view of the hosts.
//
// A VM fits a host that has as many cores and as fast, enough free memory, and enough MIPS left by its Admission.
// A task fits one with enough idle cores and free memory.
type Request struct {
	cluster   *Cluster
	index     *fitIndex
	fit       fit
	unit      float64                // of CPU, in the index
	accept    func(host int) bool    // nil takes any that fits
	occupied  bool                   // accept refuses every empty host, so a search may pass them by
	surcharge func(host int) float64 // watts, 0 or more, that LeastPower adds; nil is none
}

// Hosts is the number of hosts.
func (r *Request) Hosts() int { return r.index.bins }

// Fits reports whether a host could take the request.
func (r *Request) Fits(host int) bool {
	return host >= 0 && host < r.index.bins && r.index.fits(host, r.fit) && (r.accept == nil || r.accept(host))
}

// Left gives what a host would have free after taking the request. CPU is MIPS for a VM, and cores for a task.
func (r *Request) Left(host int) (cpu float64, memory workloads.Bytes) {
	free := r.index.free.at(host)
	return float64(free.cpu-r.fit.need.cpu) / r.unit, workloads.Bytes(free.memory - r.fit.need.memory)
}

// FirstFit gives the lowest-numbered host that fits.
func (r *Request) FirstFit() (host int, ok bool) {
	host, ok = r.index.first(0, r.fit)
	for ok && r.accept != nil && !r.accept(host) {
		host, ok = r.index.first(host+1, r.fit)
	}
	return host, ok
}

// BestFit gives the host that fits with the least CPU left; ties go to the lower number.
func (r *Request) BestFit() (host int, ok bool) { return r.index.firstIn(rising, r.fit, r.Fits) }

// WorstFit gives the host that fits with the most CPU left; ties go to the lower number.
func (r *Request) WorstFit() (host int, ok bool) { return r.index.firstIn(falling, r.fit, r.Fits) }

// A PolicyError reports an illegal answer from a policy.
type PolicyError struct {
	Slot    string // such as "scheduler"
	Problem string
}

func (e *PolicyError) Error() string { return "the " + e.Slot + " policy " + e.Problem }

func (c *Cluster) refuse(slot, format string, args ...any) {
	c.Fail(&PolicyError{slot, fmt.Sprintf(format, args...) + " at " + c.engine.Now().String()})
}

func (c *Cluster) askPlacer(placer Placer, r *Request) (host int, ok bool) {
	if placer == nil {
		return r.FirstFit()
	}
	if host, ok = placer.Place(r); ok && !r.Fits(host) {
		c.refuse("placement", "chose host %d, which does not fit,", host)
		return 0, false
	}
	return host, ok
}
