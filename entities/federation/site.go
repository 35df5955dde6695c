package federation

import (
	"errors"
	"fmt"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// A Site is a place where tasks arise or run, such as a region, an edge server or a device.
type Site struct {
	Name string
	// Group is a name that several sites may share, such as "edge".
	Group string
	// Cluster has the site's machines and policies, and its price and carbon. The federation fills in all that is
	// about the tasks. It is nil for a site that only sends tasks.
	Cluster *cluster.Config
	// PUE is what the facility draws for each watt of its machines, for brokers to go by. 0 means 1.
	PUE float64

	// Private keeps the site for the tasks that arise there, as befits a device.
	Private bool
	// MaxTasks, if it is above 0, is the number of tasks with which the site is full. Otherwise the site is full when
	// its tasks ask for all its cores or all its GPUs. In either case it is also full when they ask for all its memory.
	MaxTasks int
	WhenFull Overflow
	// Bandwidth limits all the site's traffic with other sites, in bytes a second in each direction. 0 is no limit.
	Bandwidth float64
}

// Overflow says what a site does with a task for which it has no room.
type Overflow uint8

const (
	// Queue lets the task wait at the site.
	Queue Overflow = iota
	// Spill passes the task on to the closest other site with room, and refuses it if there is none.
	Spill
	// Refuse rejects the task.
	Refuse
)

// A site is the state of a Site during a run. What a broker's scan reads comes first.
type site struct {
	capacity cluster.Capacity
	coreMIPS float64 // of an average core, or 0 without any
	// sent counts the tasks that have been sent to the site and have not left it. held leaves out those on their way.
	sent, held          load
	backlog, gpuBacklog backlog

	*Site
	cluster      *cluster.Cluster
	scope        *engine.Engine
	firstMachine cluster.MachineID
	firstHost    int
}

// couldHold reports whether the site's machines are large enough for a task.
func (s *site) couldHold(t *task) bool {
	there := t.Task
	there.ID = t.slot
	return s.cluster.CouldHold(&there)
}

// errorOf names the site in an error of its cluster. It keeps a PolicyError as one.
func (s *site) errorOf(err error) error {
	if illegal, ok := errors.AsType[*cluster.PolicyError](err); ok {
		return &cluster.PolicyError{Slot: illegal.Slot, Problem: illegal.Problem + " in the site " + s.Name}
	}
	if err != nil {
		return fmt.Errorf("the site %s: %w", s.Name, err)
	}
	return nil
}

func (f *Federation) buildSites() error {
	var machines, hosts int
	for i := range f.sites {
		s := &f.sites[i]
		s.Site = &f.config.Sites[i]
		s.firstMachine = cluster.MachineID(machines)
		s.firstHost = hosts
		if s.Site.Cluster == nil {
			continue
		}
		if err := f.buildCluster(i); err != nil {
			return s.errorOf(err)
		}
		machines += s.cluster.Machines()
		hosts += len(s.Site.Cluster.Hosts)
	}
	return nil
}

// buildCluster gives a site its cluster. There, the ID of a task is its slot in the federation.
func (f *Federation) buildCluster(number int) (err error) {
	s := &f.sites[number]
	// This one field is set in the caller's own Config, since observers that the caller has made may read it there.
	if f.config.Deadlines != nil {
		s.Site.Cluster.Deadlines = func(at *workloads.Task) engine.Time { return f.deadlineAtSite(f.tasks.at(at.ID)) }
	}
	config := *s.Site.Cluster
	config.Submissions = true
	config.Audit = f.config.Audit
	config.Observers = append([]cluster.Observer{f.observerOf(s)}, config.Observers...)
	if f.config.GPUNeeds != nil {
		config.GPUNeeds = func(at *workloads.Task) workloads.GPUNeed { return f.tasks.at(at.ID).gpus }
	}
	if whole := f.config.Tenancy; whole != nil {
		config.Tenancy = new(*whole)
		config.Tenancy.UserOf = func(at *workloads.Task) cluster.TenantID {
			return whole.UserOf(&f.tasks.at(at.ID).Task)
		}
	}
	if noise := f.config.Noise; noise != nil {
		config.Noise = func(at *workloads.Task) float64 { return noise(&f.tasks.at(at.ID).Task) }
	}
	if f.explainer != nil {
		config.Explain = func(at *workloads.Task) bool { return f.tasks.at(at.ID) == f.explainer.task }
	}
	s.scope = f.whole.Scope()
	if s.cluster, err = cluster.New(s.scope, config); err != nil {
		return err
	}
	s.cluster.WatchCapacity(func(capacity cluster.Capacity) {
		s.capacity = capacity
		s.coreMIPS = 0
		if capacity.Cores > 0 {
			s.coreMIPS = capacity.MIPS / capacity.Cores.Float()
		}
		f.updateOutline(number)
		f.request.byLoad.update(number, s)
	})
	return nil
}

// deadlineAtSite leaves a task the time that its output needs to come back.
func (f *Federation) deadlineAtSite(t *task) engine.Time {
	deadline := f.config.Deadlines(&t.Task)
	if deadline == engine.Horizon || !t.returnsOutput() {
		return deadline
	}
	return max(0, deadline-f.wan.uncontended(t.site, t.origin, t.output))
}
