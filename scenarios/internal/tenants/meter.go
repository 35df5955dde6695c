package tenants

import (
	"cmp"
	"io"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// maxRows keeps a record small. The file of tenants has them all.
const maxRows = 2000

// A meter measures the tenants of one run.
type meter struct {
	*tree
	part     *Part
	engine   *engine.Engine
	gpuNeeds func(*workloads.Task) workloads.GPUNeed // nil if no task has GPUs
	entitled []float64
	tallies  []tally // by tenant; an account's is complete only after figures
	// live has the tasks that have arrived and not ended. A streamed trace can say whose they are only as they arrive.
	live map[taskKey]liveTask
	// These are nil except in the first replication.
	userShares, accountShares *shares
}

// A taskKey has no padding, which lets a map hash it as a single number.
type taskKey struct{ source, id int32 }

func keyOf(task *workloads.Task) taskKey { return taskKey{int32(task.Source), task.ID} }

type liveTask struct {
	user cluster.TenantID
	need amounts
}

type tally struct {
	tasks, undone, measured         int
	waited, coreSeconds, gpuSeconds float64
}

func (t *tally) add(other tally) {
	t.tasks += other.tasks
	t.undone += other.undone
	t.measured += other.measured
	t.waited += other.waited
	t.coreSeconds += other.coreSeconds
	t.gpuSeconds += other.gpuSeconds
}

func newMeter(p *Part, r *run.Run) *meter {
	t := p.tree()
	m := &meter{
		tree: t, part: p, engine: r.Engine, gpuNeeds: p.tasks.GPUNeeds(r.Instance),
		entitled: cluster.Entitlements(t.tenants), tallies: make([]tally, len(t.tenants)), live: map[taskKey]liveTask{},
	}
	// The VMs of a market are not known beforehand, so there is no capacity to hold a share of.
	if r.Instance.Replication == 0 && !p.machines.Leased {
		capacity := capacityOf(p.machines.Draw(r.Instance))
		m.userShares = m.newShares(capacity, func(u cluster.Tenant) string { return u.Name })
		m.accountShares = m.newShares(capacity, func(u cluster.Tenant) string { return t.tenants[u.Account].Name })
	}
	return m
}

func (m *meter) observer() cluster.Observer {
	return cluster.Observer{
		TaskArrived:     m.taskArrives,
		TaskStarted:     func(_ engine.Time, t workloads.Task, _ []cluster.Share) { m.hold(m.live[keyOf(&t)], +1) },
		TaskInterrupted: func(attempt *cluster.Outcome) { m.endAttempt(m.live[keyOf(attempt.Task)], attempt) },
		TaskEnded:       m.taskEnds,
	}
}

func (m *meter) taskArrives(task *workloads.Task) {
	t := liveTask{user: m.part.userOf(task), need: amounts{task.Need.Cores.Float(), float64(task.Need.Memory)}}
	if m.gpuNeeds != nil {
		t.need[gpus] = m.gpuNeeds(task).GPUs.Float()
	}
	m.live[keyOf(task)] = t
	m.tallies[t.user].tasks++
	m.userShares.noteDemand(t, task.Length)
	m.accountShares.noteDemand(t, task.Length)
}

func (m *meter) hold(t liveTask, sign float64) {
	m.userShares.hold(m.engine.Now(), t, sign)
	m.accountShares.hold(m.engine.Now(), t, sign)
}

func (m *meter) endAttempt(t liveTask, o *cluster.Outcome) {
	seconds := (o.Finish - o.Start).Seconds()
	m.tallies[t.user].coreSeconds += seconds * t.need[cores]
	m.tallies[t.user].gpuSeconds += seconds * t.need[gpus]
	m.hold(t, -1)
}

func (m *meter) taskEnds(o *cluster.Outcome) {
	t, hasArrived := m.live[keyOf(o.Task)]
	if !hasArrived {
		return
	}
	delete(m.live, keyOf(o.Task))
	if len(o.Shares) > 0 {
		m.endAttempt(t, o)
	}
	own := &m.tallies[t.user]
	if o.State != cluster.Completed {
		own.undone++
	} else if !o.Task.Unmeasured {
		own.measured++
		own.waited += (o.Start - o.Ready - o.Ran).Seconds()
	}
}

// figures adds each tally to its account's, and gives the rows. It must be called only once, when the run has ended.
func (m *meter) figures(end engine.Time) *study.Tenants {
	for id := len(m.tenants) - 1; id > 0; id-- {
		m.tallies[m.tenants[id].Account].add(m.tallies[id])
	}
	figures := &study.Tenants{Resource: "core"}
	used := func(t tally) float64 { return t.coreSeconds }
	if m.gpuNeeds != nil {
		figures.Resource = "GPU"
		used = func(t tally) float64 { return t.gpuSeconds }
	}
	row := func(name string, places ...cluster.TenantID) study.TenantRow {
		var sum tally
		entitled := 0.0
		for _, id := range places {
			sum.add(m.tallies[id])
			entitled += m.entitled[id]
		}
		return study.TenantRow{
			Name: name, Entitled: entitled, Used: used(sum) / cmp.Or(used(m.tallies[cluster.RootAccount]), 1),
			Tasks: sum.tasks, Undone: sum.undone, Measured: sum.measured, Waited: sum.waited,
		}
	}
	var users, accounts []study.TenantRow
	for name, places := range m.users {
		users = append(users, row(name, places...))
	}
	for name, id := range m.accounts {
		accounts = append(accounts, row(name, id))
	}
	figures.Users = study.TenantList{Rows: withMostTasks(users), Shares: m.userShares.ofLargest(end)}
	figures.Accounts = study.TenantList{Rows: withMostTasks(accounts), Shares: m.accountShares.ofLargest(end)}
	return figures
}

func withMostTasks(rows []study.TenantRow) []study.TenantRow {
	rows = slices.DeleteFunc(rows, func(row study.TenantRow) bool { return row.Tasks == 0 })
	slices.SortFunc(rows, func(a, b study.TenantRow) int {
		return cmp.Or(cmp.Compare(b.Tasks, a.Tasks), cmp.Compare(a.Name, b.Name))
	})
	return slices.Clone(rows[:min(len(rows), maxRows)])
}

// write gives each account a row, and each user one for each of its accounts. It must follow figures.
func (m *meter) write(w io.Writer) error {
	file := study.NewCSV(w, "kind", "name", "account", "shares", "entitled_share",
		"tasks", "tasks_completed", "wait_mean_s", "core_hours", "gpu_hours")
	for id := 1; id < len(m.tenants); id++ {
		tenant, own := m.tenants[id], m.tallies[id]
		kind := "user"
		if tenant.IsAccount {
			kind = "account"
		}
		file.Text(kind)
		file.Text(tenant.Name)
		file.Text(m.tenants[tenant.Account].Name)
		file.Number(tenant.Shares)
		file.Number(m.entitled[id])
		file.Number(float64(own.tasks))
		file.Number(float64(own.tasks - own.undone))
		file.Optional(own.waited/float64(own.measured), own.measured > 0)
		file.Number(own.coreSeconds / engine.Hour.Seconds())
		file.Number(own.gpuSeconds / engine.Hour.Seconds())
		file.EndRow()
	}
	return file.Flush()
}
