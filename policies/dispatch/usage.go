package dispatch

import (
	"fmt"
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// Billing says what a second of each resource adds to a user's usage, as Slurm's TRESBillingWeights do.
type Billing struct {
	Cores  float64 `key:"cores" min:"0" max:"1e9"`
	Memory float64 `key:"memory" min:"0" max:"1e9"` // for each GiB
	GPUs   float64 `key:"gpus" min:"0" max:"1e9"`
}

// String writes the weights as a scenario would.
func (b Billing) String() string {
	return fmt.Sprintf("{ cores = %v, memory = %v, gpus = %v }", b.Cores, b.Memory, b.GPUs)
}

func (b Billing) rateOf(a allocation) float64 {
	return b.Cores*a.cores/float64(workloads.Core) + b.Memory*a.memory/float64(workloads.GiB) +
		b.GPUs*a.gpus/float64(workloads.GPU)
}

// A usageLedger follows what each user has been billed, with decay. It gives the usage as it was when the present
// period began, however late in the period it is asked.
type usageLedger struct {
	billing  Billing
	halfLife engine.Time // 0 is no decay
	users    []userUsage // by tenant

	// Most users are brought up to date over the same span, so the effect of the last span is kept.
	span         engine.Time
	kept, gained float64
}

type userUsage struct {
	held allocation
	// usage holds at the time since. If that is inside the present period, atPeriodStart is valid.
	usage, atPeriodStart float64
	since                engine.Time
}

// change adds to what a user holds, from now on.
func (l *usageLedger) change(user *userUsage, by allocation, periodStart, now engine.Time) {
	user.atPeriodStart = l.usageAt(user, periodStart)
	l.advance(user, now)
	user.held = user.held.plus(by)
}

func (l *usageLedger) usageAt(user *userUsage, periodStart engine.Time) float64 {
	if user.since > periodStart {
		return user.atPeriodStart
	}
	l.advance(user, periodStart)
	return user.usage
}

func (l *usageLedger) advance(user *userUsage, to engine.Time) {
	span := to - user.since
	if span == 0 {
		return
	}
	if span != l.span {
		l.setSpan(span)
	}
	user.since = to
	user.usage = user.usage*l.kept + l.billing.rateOf(user.held)*l.gained
	// A usage that went on decaying would overflow the ratios that are made of it.
	const negligible = 1e-100
	if user.usage < negligible {
		user.usage = 0
	}
}

// setSpan works out what share of a usage is kept over a span, and what is left of a rate of 1 over that span.
func (l *usageLedger) setSpan(span engine.Time) {
	l.span = span
	l.kept, l.gained = 1, span.Seconds()
	if l.halfLife > 0 {
		meanLife := l.halfLife.Seconds() / math.Ln2
		l.kept = math.Exp(-span.Seconds() / meanLife)
		l.gained = -math.Expm1(-span.Seconds()/meanLife) * meanLife
	}
}
