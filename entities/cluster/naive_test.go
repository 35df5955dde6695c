package cluster

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// The naive model keeps each task's remaining work as a float, and recomputes every rate at every event.

type naivePart struct {
	task, vm int
	cores    float64
	memory   workloads.Bytes
	left     float64 // MI for each core
	holds    bool
}

type naiveChange struct {
	vm, host int // one of them is -1
	speed    float64
	paused   bool
}

type naive struct {
	Platform
	hostOf  []int
	tasks   []workloads.Task
	shares  [][]Share
	changes map[float64]naiveChange

	hostSpeed, vmSpeed []float64
	paused             []bool
	parts              []*naivePart
	queues             [][]*naivePart

	start, finish, joules []float64
	total                 float64
}

func (n *naive) canStart(p *naivePart) bool {
	vm, cores, memory := n.VMs[p.vm], p.cores, p.memory
	for _, other := range n.parts {
		if other.holds && other.vm == p.vm {
			cores, memory = cores+other.cores, memory+other.memory
		}
	}
	return len(n.queues[p.vm]) > 0 && n.queues[p.vm][0] == p && !n.paused[p.vm] &&
		memory <= vm.Memory && (vm.Sharing == TimeShared || cores <= vm.Cores.Float())
}

func (n *naive) partsOf(task int) []*naivePart {
	return slices.DeleteFunc(slices.Clone(n.parts), func(p *naivePart) bool { return p.task != task })
}

// rates gives each VM's MI a second for each core that a task asks for.
func (n *naive) rates() []float64 {
	asked, demand, rate := make([]float64, len(n.VMs)), make([]float64, len(n.Hosts)), make([]float64, len(n.VMs))
	for _, p := range n.parts {
		if p.holds && p.left > 0 && !n.paused[p.vm] {
			asked[p.vm] += p.cores
		}
	}
	for i, vm := range n.VMs {
		if h := n.hostOf[i]; asked[i] > 0 {
			rate[i] = min(vm.MIPS*n.vmSpeed[i], n.Hosts[h].MIPS*n.hostSpeed[h]) * min(1, vm.Cores.Float()/asked[i])
			demand[h] += rate[i] * asked[i]
		}
	}
	for i, h := range n.hostOf {
		rate[i] *= min(1, n.Hosts[h].totalMIPS()*n.hostSpeed[h]/demand[h])
	}
	return rate
}

func (n *naive) run() {
	n.hostSpeed, n.vmSpeed = slices.Repeat([]float64{1}, len(n.Hosts)), slices.Repeat([]float64{1}, len(n.VMs))
	n.paused, n.queues = make([]bool, len(n.VMs)), make([][]*naivePart, len(n.VMs))
	n.start, n.finish, n.joules = make([]float64, len(n.tasks)), make([]float64, len(n.tasks)), make([]float64, len(n.tasks))
	times := append(slices.Sorted(maps.Keys(n.changes)), math.Inf(1))
	for now, arrived := 0.0, 0; arrived < len(n.tasks) || len(n.parts) > 0; {
		rate, next := n.rates(), times[0]
		if arrived < len(n.tasks) {
			next = min(next, n.tasks[arrived].Arrival.Seconds())
		}
		used := make([]float64, len(n.Hosts))
		running := slices.DeleteFunc(slices.Clone(n.parts), func(p *naivePart) bool { return !p.holds || p.left == 0 || rate[p.vm] == 0 })
		for _, p := range running {
			next = min(next, now+p.left/rate[p.vm])
			used[n.hostOf[p.vm]] += rate[p.vm] * p.cores
		}
		for h, host := range n.Hosts {
			joules := host.Power.At(used[h]/host.totalMIPS()) * (next - now)
			n.total += joules
			for _, p := range running {
				if n.hostOf[p.vm] == h {
					n.joules[p.task] += joules * rate[p.vm] * p.cores / used[h]
					if p.left -= rate[p.vm] * (next - now); p.left < 1e-7 {
						p.left = 0
					}
				}
			}
		}
		if now = next; now == times[0] {
			if c := n.changes[now]; c.vm >= 0 {
				n.vmSpeed[c.vm], n.paused[c.vm] = c.speed, c.paused
			} else {
				n.hostSpeed[c.host] = c.speed
			}
			times = times[1:]
		}
		for ; arrived < len(n.tasks) && n.tasks[arrived].Arrival.Seconds() <= now; arrived++ {
			for _, s := range n.shares[arrived] {
				p := &naivePart{task: arrived, vm: int(s.Machine), cores: s.Cores.Float(), memory: n.tasks[arrived].Part(s.Cores).Memory, left: n.tasks[arrived].Length}
				n.parts, n.queues[p.vm] = append(n.parts, p), append(n.queues[p.vm], p)
			}
		}
		for task := range arrived {
			if parts := n.partsOf(task); len(parts) > 0 && !slices.ContainsFunc(parts, func(p *naivePart) bool { return p.left > 0 }) {
				n.finish[task], n.parts = now, slices.DeleteFunc(n.parts, func(p *naivePart) bool { return p.task == task })
			}
		}
		for task := range arrived {
			if parts := n.partsOf(task); len(parts) > 0 && !slices.ContainsFunc(parts, func(p *naivePart) bool { return !n.canStart(p) }) {
				for _, p := range parts {
					n.start[task], p.holds, n.queues[p.vm] = now, true, n.queues[p.vm][1:]
				}
			}
		}
	}
}

func randomNaive(r *rand.Rand) *naive {
	n := &naive{changes: map[float64]naiveChange{}}
	for range 1 + r.IntN(3) {
		h := Hardware{Cores: 4 * core, MIPS: 2000 + 500*r.Float64(), Power: Power{100, 100 + 200*r.Float64(), 400}}
		n.Hosts = append(n.Hosts, Host{Hardware: h, Overcommit: 20})
	}
	for range 2 + r.IntN(6) {
		h := Hardware{Cores: workloads.Cores(2+r.IntN(3)) * core, MIPS: 500 + 1500*r.Float64(), Memory: 8 * workloads.GiB, Sharing: Sharing(r.IntN(2))}
		n.VMs, n.hostOf = append(n.VMs, VM{Hardware: h}), append(n.hostOf, r.IntN(len(n.Hosts)))
	}
	arrival := 0.0
	for range 40 {
		arrival += float64(r.IntN(2)) * r.ExpFloat64()
		t := job(arrival, 0.1+10*r.Float64(), float64(1+r.IntN(8))/4, 0)
		t.Need.Memory = workloads.Bytes(r.IntN(4)) * workloads.GiB
		vms := r.Perm(len(n.VMs))
		shares := []Share{{MachineID(vms[0]), t.Need.Cores}}
		if t.Spans = r.IntN(4) == 0; t.Spans {
			t.Need.Cores, shares = 3*core, []Share{{MachineID(vms[0]), core}, {MachineID(vms[1]), 2 * core}}
		}
		n.tasks, n.shares = append(n.tasks, t), append(n.shares, shares)
	}
	for range r.IntN(6) {
		at, vm := 30*r.Float64(), r.IntN(len(n.VMs))
		n.changes[at] = naiveChange{vm: vm, speed: 1 - 0.8*r.Float64(), paused: r.IntN(2) == 0}
		n.changes[30+at] = naiveChange{vm: vm, speed: 1}
		n.changes[40*r.Float64()] = naiveChange{vm: -1, host: r.IntN(len(n.Hosts)), speed: 1 - 0.8*r.Float64()}
	}
	return n
}

func TestTheClusterAgreesWithANaiveModel(t *testing.T) {
	for seed := range uint64(300) {
		n := randomNaive(rand.New(rand.NewPCG(seed, 0)))
		n.run()
		placed := 0
		tr := trial{
			Platform: n.Platform, tasks: n.tasks, events: map[float64]func(*Cluster){},
			placer: placerFunc(func(*Request) (int, bool) { placed++; return n.hostOf[placed-1], true }),
			scheduler: func(v *View) {
				for _, id := range v.Arrived() {
					v.Enqueue(id, n.shares[v.Task(id).ID]...)
				}
			},
		}
		for at, change := range n.changes {
			tr.events[at] = func(c *Cluster) {
				if change.vm < 0 {
					c.SetHostSpeed(change.host, change.speed)
					return
				}
				c.SetSpeed(MachineID(change.vm), change.speed)
				c.setPaused(MachineID(change.vm), change.paused)
			}
		}
		result := tr.run(t)
		wantNear(t, fmt.Sprint("seed ", seed, ": energy"), result.Joules, n.total)
		var want, integral Level
		for i, task := range n.tasks {
			want.add(&Level{MIPS: task.Work(), Waiting: n.start[i] - task.Arrival.Seconds()}, 1)
		}
		for i, level := range result.Timeline.Levels {
			integral.add(&level, min(result.Timeline.Step, result.End-engine.Time(i)*result.Timeline.Step).Seconds())
		}
		wantNear(t, "the timeline's energy", integral.Watts, n.total)
		wantNear(t, "the timeline's work", integral.MIPS, want.MIPS)
		wantNear(t, "the timeline's waiting", integral.Waiting, want.Waiting)
		var explained engine.Time
		for _, w := range result.Waits {
			explained += w.To - w.From
		}
		wantNear(t, "the explained wait", explained.Seconds(), n.start[39]-n.tasks[39].Arrival.Seconds())
		for i, o := range tr.outcomes {
			what := fmt.Sprint("seed ", seed, ": task ", i)
			wantNear(t, what+"'s start", o.Start.Seconds(), n.start[i])
			wantNear(t, what+"'s finish", o.Finish.Seconds(), n.finish[i])
			wantNear(t, what+"'s energy", o.Joules, n.joules[i])
		}
		if t.Failed() {
			return
		}
	}
}
