package dispatch

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// tenancyOf gives a tenancy in which a task's User is its position among the given tenants, which follow the root.
func tenancyOf(tenants ...cluster.Tenant) *cluster.Tenancy {
	tenants = append([]cluster.Tenant{{IsAccount: true}}, tenants...)
	return &cluster.Tenancy{
		Tenants: func() []cluster.Tenant { return tenants },
		UserOf:  func(task *workloads.Task) cluster.TenantID { return cluster.TenantID(task.User) },
	}
}

func account(parent cluster.TenantID, shares float64) cluster.Tenant {
	return cluster.Tenant{IsAccount: true, Account: parent, Shares: shares}
}

func user(account cluster.TenantID, shares float64) cluster.Tenant {
	return cluster.Tenant{Account: account, Shares: shares}
}

func ownedBy(user int32, count int, task workloads.Task) []workloads.Task {
	task.User = user
	return slices.Repeat([]workloads.Task{task}, count)
}

// runTenants runs tasks under the audit, and gives the start of each in seconds, or -1 if it did not complete.
func runTenants(t testingT, config cluster.Config, tasks []workloads.Task) (starts []float64, result cluster.Result) {
	t.Helper()
	for i := range tasks {
		tasks[i].ID = int32(i)
	}
	starts = slices.Repeat([]float64{-1}, len(tasks))
	config.Tasks = workloads.List(tasks...)()
	config.Audit = true
	config.Observe = func(o *cluster.Outcome) {
		if o.State == cluster.Completed {
			starts[o.Task.ID] = o.Start.Seconds()
		}
	}
	c, err := cluster.New(engine.New(1), config)
	if err == nil {
		result, err = c.Run(t.Context(), 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return starts, result
}

func expectStarts(t *testing.T, config cluster.Config, tasks []workloads.Task, want ...float64) {
	t.Helper()
	if got, _ := runTenants(t, config, tasks); !slices.Equal(got, want) {
		t.Errorf("the tasks start at %v, want %v", got, want)
	}
}

func TestDRFGivesThePapersAllocation(t *testing.T) {
	sized := func(cores int, memory workloads.Bytes) workloads.Task {
		task := job(0, 10, 10, cores)
		task.Need.Memory = memory * workloads.GiB
		return task
	}
	platform := hosts(9, 1000)
	platform.Hosts[0].Memory = 18 * workloads.GiB
	config := cluster.Config{Platform: platform, Tenancy: tenancyOf(user(0, 1), user(0, 1))}
	config.Scheduler = DRF(DRFOptions{Weighted: true})
	tasks := slices.Concat(ownedBy(1, 4, sized(1, 4)), ownedBy(2, 4, sized(3, 1)))
	expectStarts(t, config, tasks, 0, 0, 0, 10, 0, 0, 10, 10)
}

func TestDRFFollowsWeightsAndAccounts(t *testing.T) {
	// The first account has twice the shares of the second, and two users.
	tenancy := tenancyOf(account(0, 2), account(0, 1), user(1, 3), user(1, 1), user(2, 1))
	task := job(0, 10, 10, 1)
	for options, want := range map[DRFOptions][3]int{
		{Between: "users"}:                    {4, 4, 4},
		{Between: "users", Weighted: true}:    {6, 2, 4},
		{Between: "accounts"}:                 {6, 0, 6},
		{Between: "accounts", Weighted: true}: {8, 0, 4},
	} {
		tasks := slices.Concat(ownedBy(3, 12, task), ownedBy(4, 12, task), ownedBy(5, 12, task))
		config := cluster.Config{Platform: hosts(12, 1000), Tenancy: tenancy, Scheduler: DRF(options)}
		starts, _ := runTenants(t, config, tasks)
		var got [3]int
		for i, start := range starts {
			if start == 0 {
				got[i/12]++
			}
		}
		if got != want {
			t.Errorf("with %+v the users begin with %v cores, want %v", options, got, want)
		}
	}
}

// slurmsExample has the accounts A, B, C, D, E and F, and then five users. Others have had 30% of the usage.
func slurmsExample() *shareTree {
	tree := newShareTree(tenancyOf(
		account(0, 40), account(1, 30), account(1, 10), account(0, 60), account(4, 25), account(4, 35),
		user(2, 1), user(3, 1), user(3, 1), user(5, 1), user(6, 1)).Tenants())
	tree.usage[cluster.RootAccount] = 0.3
	copy(tree.usage[7:], []float64{0.2, 0.25, 0, 0.25, 0})
	return tree
}

func TestBothFormulasGiveTheFactorsOfSlurmsManual(t *testing.T) {
	tree := slurmsExample()
	tree.rankByClassicFormula()
	want := []float64{0.408479, 0.022097, 0.125, 0.5, 0.749154}
	if got := tree.factors[7:]; !floats.EqualApprox(got, want, 5e-7) {
		t.Errorf("the classic factors are %v, want %v", got, want)
	}
	tree = slurmsExample()
	tree.rankByFairTree()
	want = []float64{0.6, 0.2, 0.4, 0.8, 1}
	if got := tree.factors[7:]; !slices.Equal(got, want) {
		t.Errorf("Fair Tree's factors are %v, want %v", got, want)
	}
}

func TestFairTreeKeepsSlurmsRulesForTies(t *testing.T) {
	// The two accounts and the first user are tied, so the users of the accounts are ranked together.
	tree := newShareTree(tenancyOf(
		account(0, 1), account(0, 1), user(0, 1), user(1, 1), user(1, 1), user(2, 1), user(2, 1)).Tenants())
	copy(tree.usage[3:], []float64{8, 1, 7, 4, 4})
	tree.rankByFairTree()
	if got, want := tree.factors[3:], []float64{1, 1, 0.2, 0.6, 0.6}; !slices.Equal(got, want) {
		t.Errorf("the factors are %v, want %v", got, want)
	}
}

func TestUsageIsBilledAndDecays(t *testing.T) {
	ledger := usageLedger{billing: Billing{Cores: 1, Memory: 0.25, GPUs: 10}, halfLife: 100 * engine.Second}
	held := allocationOf(workloads.Resources{Cores: workloads.Core, Memory: 60 * workloads.GiB}, 2*workloads.GPU)
	var u userUsage
	ledger.change(&u, held, 0, 0)
	ledger.change(&u, allocation{}.minus(held), 50*engine.Second, 100*engine.Second)
	// The rate is 36, and its integral over a time t is 36 × (1 − 2^(−t/100)) × 100 / ln 2.
	whole := 3600 / math.Ln2
	got := []float64{ledger.usageAt(&u, 50*engine.Second), ledger.usageAt(&u, 300*engine.Second)}
	if want := []float64{whole * (1 - math.Sqrt(0.5)), whole / 8}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("the usage is %v, want %v", got, want)
	}
}

func fairShareWith(change func(*FairShareOptions)) cluster.Scheduler {
	options := DefaultFairShare()
	options.Period = engine.Second
	change(&options)
	return FairShare(options)
}

// The first user's task ends while nothing waits, and must not be billed until the next arrival.
func TestFairShareServesTheUserWhoHasUsedLeast(t *testing.T) {
	tasks := slices.Concat(
		ownedBy(1, 1, job(0, 10, 10, 1)), ownedBy(2, 1, job(100, 20, 20, 1)),
		ownedBy(2, 1, job(200, 5, 5, 1)), ownedBy(1, 1, job(200, 5, 5, 1)))
	config := cluster.Config{Platform: hosts(1, 1000), Tenancy: tenancyOf(user(0, 1), user(0, 1))}
	config.Scheduler = fairShareWith(func(*FairShareOptions) {})
	expectStarts(t, config, tasks, 0, 100, 205, 200)
	config.Scheduler = fairShareWith(func(*FairShareOptions) {})
	config.Tenancy = tenancyOf(user(0, 1), user(0, 3))
	expectStarts(t, config, tasks, 0, 100, 200, 205)
}

func TestEachWeightOrdersTheQueue(t *testing.T) {
	tasks := []workloads.Task{job(0, 10, 10, 5), job(1, 10, 10, 4), job(2, 10, 10, 5), job(3, 10, 10, 3)}
	tasks[3].Priority = 1
	tasks[2].Priority = 2
	for _, c := range []struct {
		change func(*FairShareOptions)
		want   []float64
	}{
		{func(*FairShareOptions) {}, []float64{0, 10, 20, 30}},
		{func(o *FairShareOptions) { o.JobSizeWeight = 10 }, []float64{0, 20, 10, 30}},
		{func(o *FairShareOptions) { o.JobSizeWeight, o.FavorSmall = 10, true }, []float64{0, 20, 30, 10}},
		{func(o *FairShareOptions) { o.PriorityWeight = 10 }, []float64{0, 30, 10, 20}},
		// Age decides until all the tasks have reached the greatest age.
		{func(o *FairShareOptions) { o.PriorityWeight, o.MaxAge = 10, 15*engine.Second }, []float64{0, 10, 20, 30}},
		{func(o *FairShareOptions) { o.PriorityWeight, o.MaxAge = 10, 5*engine.Second }, []float64{0, 30, 10, 20}},
	} {
		expectStarts(t, cluster.Config{Platform: hosts(5, 1000), Scheduler: fairShareWith(c.change)}, tasks, c.want...)
	}
}

// naiveFairShare sorts the whole queue in every call and every period, and tries each task.
type naiveFairShare struct {
	backfiller
	priorities multifactor
	queue      []cluster.TaskID
	tasks      map[cluster.TaskID]fairShareTask
	arrivals   int
}

func (*naiveFairShare) KeepsToQuotas() {}

func (p *naiveFairShare) Schedule(v *cluster.View) {
	m := &p.priorities
	p.begin(v)
	m.begin(v)
	for id := range endedTasks(v) {
		m.bill(v, v.Tenant(id), allocation{}.minus(p.tasks[id].need))
	}
	for _, id := range v.Arrived() {
		p.arrivals++
		p.tasks[id] = fairShareTask{order: p.arrivals, since: v.Now(), need: allocationOfTask(v, id)}
		p.queue = append(p.queue, id)
		m.notePriority(v.Task(id).Priority)
	}
	m.rankUsers()
	priority := func(id cluster.TaskID) float64 {
		return m.withoutAge(v.Tenant(id), p.tasks[id].need, v.Task(id).Priority) + m.forAge(p.tasks[id].since)
	}
	slices.SortFunc(p.queue, func(a, b cluster.TaskID) int {
		return cmp.Or(cmp.Compare(priority(b), priority(a)), p.tasks[a].order-p.tasks[b].order)
	})
	tried := 0
	p.queue = slices.DeleteFunc(p.queue, func(id cluster.TaskID) (hasStarted bool) {
		switch {
		case !v.WithinQuota(id):
			return false
		case p.first == noTask:
			hasStarted = p.startInTurn(v, id).hasLeftQueue()
		default:
			tried++
			hasStarted = tried < m.Depth && p.startOutOfTurn(v, id) == started
		}
		if hasStarted {
			m.bill(v, v.Tenant(id), p.tasks[id].need)
		}
		return hasStarted
	})
	if len(p.queue) > 0 {
		v.WakeAt(m.periodStart + m.Period)
	}
}

// drawTenancy deals the tasks to four users, three of whom are in two accounts.
func drawTenancy(t *rapid.T, tasks []workloads.Task, withQuotas bool) *cluster.Tenancy {
	tenancy := tenancyOf(account(0, 2), account(1, 1), user(0, 1), user(1, 3), user(2, 1), user(2, 0))
	for i := range tasks {
		tasks[i].User = int32(drawInt(t, "user", 3, 6))
	}
	units := []int64{int64(workloads.Core), 1, int64(workloads.GPU), 1}
	for withQuotas && len(tenancy.Quotas) < 4 {
		kind := drawInt(t, "kind of quota", 0, 3)
		tenancy.Quotas = append(tenancy.Quotas, cluster.Quota{
			Tenants: []cluster.TenantID{cluster.TenantID(drawInt(t, "owner", 0, 6))},
			Of:      cluster.QuotaKind(kind), Most: units[kind] * int64(drawInt(t, "quota", 1, 9)),
		})
	}
	return tenancy
}

// drawSimpleScenario has tasks that each run on one machine, or else tasks that all take whole cores anywhere.
// Otherwise a task that would delay the first might no longer do so after another has started, and been placed anew.
func drawSimpleScenario(t *rapid.T) scenario {
	s := drawScenario(t, false)
	if drawBool(t, "tasks span") {
		for i := range s.Hosts {
			s.Hosts[i].MIPS = 1000
		}
		for i := range s.tasks {
			s.tasks[i].Spans = true
			s.tasks[i].Need = workloads.Resources{Cores: 2 * s.tasks[i].Need.Cores}
		}
	}
	return s
}

func TestFairShareStartsWhatASortOfTheWholeQueueWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSimpleScenario(t)
		config := cluster.Config{Platform: s.Platform}
		if drawBool(t, "GPUs") {
			s.tasks = drawJobs(t)
			config = drawGPUCluster(t, len(s.tasks))
			needOf := config.GPUNeeds
			config.GPUNeeds = func(task *workloads.Task) workloads.GPUNeed {
				return workloads.GPUNeed{GPUs: needOf(task).GPUs, Types: needOf(task).Types}
			}
		}
		options := DefaultFairShare()
		options.HalfLife = 0 // Decay would round differently in the two schedulers, and so break ties differently.
		options.MaxAge = 20 * engine.Second
		options.Period = engine.Second + drawSeconds(t, "period", 5)
		options.JobSizeWeight = float64(1000 * drawInt(t, "size", 0, 2))
		options.PriorityWeight = float64(1000 * drawInt(t, "priority", 0, 2))
		options.Billing = Billing{Cores: float64(drawInt(t, "billing", 0, 1))}
		withQuotas := drawBool(t, "quotas")
		if !withQuotas {
			options.Depth = drawInt(t, "depth", 0, 12)
		}
		config.Tenancy = drawTenancy(t, s.tasks, withQuotas)
		config.Scheduler = FairShare(options)
		got, _ := runTenants(t, config, s.tasks)
		config.Scheduler = &naiveFairShare{
			backfiller: newBackfiller(QueueOptions{}), priorities: multifactor{FairShareOptions: &options},
			tasks: map[cluster.TaskID]fairShareTask{},
		}
		if want, _ := runTenants(t, config, s.tasks); !slices.Equal(got, want) {
			t.Fatalf("the tasks start at\n%v, want\n%v", got, want)
		}
	})
}

func TestFairShareByAgeAloneIsEASY(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSimpleScenario(t)
		config := cluster.Config{Platform: s.Platform, Tenancy: drawTenancy(t, s.tasks, false)}
		config.Scheduler = fairShareWith(func(o *FairShareOptions) { o.FairShareWeight, o.Period = 0, engine.Day })
		got, _ := runTenants(t, config, s.tasks)
		config.Scheduler = EASY(QueueOptions{})
		if want, _ := runTenants(t, config, s.tasks); !slices.Equal(got, want) {
			t.Fatalf("the tasks start at\n%v, and under EASY at\n%v", got, want)
		}
	})
}

func schedulersUnderQuotas() map[string]cluster.Scheduler {
	schedulers := newSchedulers()
	schedulers["drf"] = DRF(DRFOptions{Between: "accounts", Weighted: true})
	schedulers["fair-share"] = fairShareWith(func(o *FairShareOptions) { o.Formula = "classic" })
	schedulers["conservative"] = Conservative(ConservativeOptions{Depth: 500})
	schedulers["priority"] = Priority(PriorityOptions{Preempt: true, Protected: 9})
	schedulers["srtf"] = SRTF(QueueOptions{})
	schedulers["las"] = LAS(LASOptions{Thresholds: []float64{2, 9}, PromoteAfter: 1})
	schedulers["fcfs-skip"] = FCFSSkip()
	return schedulers
}

// The audit checks the quotas. One host fails for a while, so that tasks also come back to the scheduler.
func TestEverySchedulerKeepsToQuotasAndLosesNoTask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks := drawJobs(t)
		config := drawGPUCluster(t, len(tasks))
		config.Tenancy = drawTenancy(t, tasks, true)
		config.Recovery.Retries = 1
		worksFor := drawSeconds(t, "failure", 30)
		for name, scheduler := range schedulersUnderQuotas() {
			config.Scheduler = scheduler
			works := worksFor
			config.Hosts[0].Outages = func() (this, down engine.Time) {
				this, works = works, engine.Horizon
				return this, 5 * engine.Second
			}
			if _, result := runTenants(t, config, tasks); result.Tasks[cluster.Failed] > 0 {
				t.Fatalf("under %s: %v", name, result.Reasons)
			}
		}
	})
}

func TestAQuotaDelaysOnlyItsOwnTasksAndExplainsThat(t *testing.T) {
	tenancy := tenancyOf(user(0, 1), user(0, 1))
	tenancy.Quotas = []cluster.Quota{
		{Owner: "Ada", Tenants: []cluster.TenantID{1}, Of: cluster.CoreQuota, Most: int64(2 * workloads.Core)},
	}
	tasks := slices.Concat(
		ownedBy(1, 2, job(0, 10, 10, 2)), ownedBy(1, 1, job(0, 10, 10, 3)), ownedBy(2, 1, job(0, 10, 10, 4)))
	for name, scheduler := range schedulersUnderQuotas() {
		config := cluster.Config{Platform: hosts(8, 1000), Tenancy: tenancy, Scheduler: scheduler}
		config.Explain = func(task *workloads.Task) bool { return task.ID == 1 }
		starts, result := runTenants(t, config, tasks)
		waits := []cluster.Wait{{To: 10 * engine.Second, Cause: cluster.OverQuota}}
		if !slices.Equal(starts, []float64{0, 10, -1, 0}) || !slices.Equal(result.Waits, waits) {
			t.Errorf("under %s the tasks start at %v, and the second waits for %v", name, starts, result.Waits)
		}
		if result.Reasons["rejected: it alone exceeds the quota of cores for Ada"] != 1 {
			t.Errorf("under %s the reasons are %v", name, result.Reasons)
		}
	}
}

// ignoresQuotas claims to keep to the quotas, and does not.
type ignoresQuotas struct{ cluster.Scheduler }

func (ignoresQuotas) KeepsToQuotas() {}

func TestAStartBeyondAQuotaIsRefused(t *testing.T) {
	tenancy := tenancyOf(user(0, 1))
	tenancy.Quotas = []cluster.Quota{{Tenants: []cluster.TenantID{0}, Of: cluster.TaskQuota, Most: 1}}
	c, err := cluster.New(engine.New(1), cluster.Config{
		Platform: hosts(8, 1000), Tenancy: tenancy, Scheduler: ignoresQuotas{FCFS()},
		Tasks: workloads.List(ownedBy(1, 2, job(0, 10, 10, 1))...)(),
	})
	if err == nil {
		_, err = c.Run(t.Context(), 0)
	}
	if err == nil || !strings.Contains(err.Error(), "a quota has no room") {
		t.Errorf("the error is %v, want one about the quota", err)
	}
}
