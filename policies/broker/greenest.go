package broker

import (
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/federation"
	"github.com/virga/virga/policies/internal/timeshift"
	"github.com/virga/virga/workloads"
)

// SignalOptions configures a broker that follows the price or the carbon intensity of electricity.
type SignalOptions struct {
	Options
	Wait     bool        `key:"wait" doc:"a task with a deadline may wait at its origin for a better time"`
	Step     engine.Time `key:"step" min:"1" doc:"delayed tasks start at multiples of this time, at most 1,000 steps ahead"`
	Margin   engine.Time `key:"margin" doc:"a delayed task is planned to be back at least this long before its deadline"`
	Fill     float64     `key:"fill" above:"0" max:"1" doc:"a task is not delayed into a step if more than this share of its site would then be planned for it"`
	Forecast string      `key:"forecast" oneof:"perfect past-days" doc:"perfect knows the future; past-days expects the mean of the same time of day over the last days"`
	Days     int         `key:"days" min:"1" max:"366" doc:"the number of days that past-days looks back"`
}

// DefaultSignal lets tasks wait, with a perfect forecast.
func DefaultSignal() SignalOptions {
	return SignalOptions{Wait: true, Step: 15 * engine.Minute, Fill: 0.8, Forecast: "perfect", Days: 7}
}

// CheapestOptions configures Cheapest.
type CheapestOptions struct{ SignalOptions }

// NeedsSignal returns the key of [energy] that the broker needs.
func (CheapestOptions) NeedsSignal() string { return "price" }

// GreenestOptions configures Greenest.
type GreenestOptions struct{ SignalOptions }

// NeedsSignal returns the key of [energy] that the broker needs.
func (GreenestOptions) NeedsSignal() string { return "carbon" }

// Cheapest is Greenest for the price of electricity.
func Cheapest(o CheapestOptions) federation.Broker {
	return newSignalBroker(o.SignalOptions, o.NeedsSignal())
}

// Greenest picks the site, and for a task with a deadline also the start, at which the integral of the carbon intensity
// over the task's run, times the site's PUE, is least. So it takes a core to draw the same power at every site.
//
// A site must have room for the task, now or in the plan for a later start, and must let it meet its deadline. If there
// is no such site, the broker acts as Spill does. Ties go to the closer site, and then to the earlier start.
func Greenest(o GreenestOptions) federation.Broker {
	return newSignalBroker(o.SignalOptions, o.NeedsSignal())
}

// A signalBroker keeps the price or the carbon of the tasks' electricity low.
type signalBroker struct {
	siteFilter
	SignalOptions
	signal  string
	signals []siteSignal     // by site
	plans   []timeshift.Plan // by site
	// rates has the value of each site's signal times its PUE. They all hold until ratesUntil.
	rates      []float64
	ratesUntil engine.Time
}

func newSignalBroker(o SignalOptions, signal string) *signalBroker {
	return &signalBroker{siteFilter: siteFilter{options: o.Options}, SignalOptions: o, signal: signal}
}

// A siteSignal is what a signalBroker knows of a site's signal during the signal's present step.
type siteSignal struct {
	until    engine.Time
	pue      float64
	forecast timeshift.Forecast
}

// An offer is the best start at one site. Its cost is infinite if the site has no start to offer.
type offer struct {
	federation.Decision
	cost  float64
	run   timeshift.Run
	start engine.Time
}

func (b *signalBroker) Route(r *federation.Request) federation.Decision {
	if b.signals == nil {
		b.signals = make([]siteSignal, r.Sites())
		b.rates = make([]float64, r.Sites())
		b.plans = slices.Repeat([]timeshift.Plan{{Step: b.Step}}, r.Sites())
	}
	best := b.bestOffer(r)
	if best.Site == federation.NoSite {
		return federation.Decision{Site: b.closestWithRoom(r)}
	}
	if b.Wait {
		b.plans[best.Site].Book(best.run, best.start)
	}
	return best.Decision
}

func (b *signalBroker) bestOffer(r *federation.Request) offer {
	best := offer{Decision: federation.Decision{Site: federation.NoSite}, cost: math.Inf(1)}
	toBeat := best.cost
	now, deadline := r.Now(), r.Deadline()
	nextStep := (now/b.Step + 1) * b.Step
	mayWait := b.Wait && deadline < engine.Horizon && deadline >= nextStep
	outlines, _ := r.Outlines()
	length, cores := r.Task().Estimate, r.Task().Need.Cores
	// A run that ends before any signal changes costs just its time multiplied by the rate, which rules out most sites.
	steadySeconds := -1.0
	if input, _, isOnPath := dataOnPath(r); isOnPath && !mayWait && r.GPUNeed().GPUs == 0 {
		steadySeconds = (b.steadyUntil(r) - now).Seconds() - b.paths(r).slowest.of(input)
	}
	for _, site := range b.sites(r) {
		outline := &outlines[site]
		seconds := length * outline.SecondsPerMI
		costsTooMuch := seconds < steadySeconds && b.rates[site]*seconds >= toBeat
		if costsTooMuch || !mayWait && cores > outline.MostCores {
			continue
		}
		if math.IsInf(outline.SecondsPerMI, 1) || !mayWait && !r.HasRoom(site) || !r.Accepts(site) {
			continue
		}
		if now >= b.signals[site].until && !b.readSignal(r, site) {
			break
		}
		if o := b.offerOf(r, site, deadline); o.cost < toBeat {
			best = o
			toBeat = timeshift.ToBeat(o.cost)
		}
	}
	return best
}

func (b *signalBroker) signalOf(state *federation.SiteState) *workloads.Signal {
	if b.signal == "price" {
		return state.Price
	}
	return state.Carbon
}

// steadyUntil brings the rates up to date, and says when the first of them changes.
func (b *signalBroker) steadyUntil(r *federation.Request) engine.Time {
	if r.Now() < b.ratesUntil {
		return b.ratesUntil
	}
	b.ratesUntil = engine.Horizon
	for site := range b.rates {
		state := r.Site(site)
		b.rates[site] = math.Inf(-1) // This rules nothing out, so that a site without the signal is noticed.
		if signal := b.signalOf(&state); signal != nil {
			value, until := signal.At(r.Now())
			b.rates[site] = value * state.PUE
			b.ratesUntil = min(b.ratesUntil, until)
		}
	}
	return b.ratesUntil
}

// readSignal renews what is known of a site's signal. If the site has none, it fails the run and reports false.
func (b *signalBroker) readSignal(r *federation.Request, site int) bool {
	state := r.Site(site)
	signal := b.signalOf(&state)
	if signal == nil {
		r.Fail(fmt.Errorf("the broker needs energy.%s for the site %s", b.signal, state.Name))
		return false
	}
	_, until := signal.At(r.Now())
	forecast := timeshift.NewForecast(b.Forecast, b.Days, signal, r.Now())
	b.signals[site] = siteSignal{until: until, pue: state.PUE, forecast: forecast}
	return true
}

func (b *signalBroker) offerOf(r *federation.Request, site int, deadline engine.Time) offer {
	known, plan := &b.signals[site], &b.plans[site]
	upload, download := transfersAlone(r, site)
	_, duration := r.TimeAt(site)
	load, capacity := loadAt(r, site)
	run := timeshift.Run{Load: load, Duration: duration, Earliest: r.Now().Add(upload)}
	o := offer{Decision: federation.Decision{Site: site}, cost: math.Inf(1), run: run, start: run.Earliest}
	end := run.Earliest.Add(duration)
	if end.Add(download) > deadline {
		return o
	}
	if r.HasRoom(site) {
		o.cost = known.forecast.Integral(run.Earliest, end)
	}
	plan.Advance(r.Now())
	if b.Wait && deadline < engine.Horizon {
		run.Latest = deadline - download - duration - b.Margin
		o.start, o.cost = plan.Delay(run, known.forecast, o.cost, b.Fill*capacity)
		o.Depart = o.start - upload
	}
	o.cost *= known.pue
	return o
}

// transfersAlone leaves out the transfers that are under way, since they say little about a later time.
func transfersAlone(r *federation.Request, site int) (upload, download engine.Time) {
	for _, input := range r.Inputs() {
		upload = max(upload, r.Link(input.Site, site).Duration(input.Data))
	}
	if output, ok := r.Output(); ok {
		download = r.Link(site, r.Origin()).Duration(output)
	}
	return upload, download
}

// loadAt gives how much of a site a task takes, and how much there is, in the unit by which that site is full.
func loadAt(r *federation.Request, site int) (load, capacity float64) {
	state := r.Site(site)
	if state.MaxTasks > 0 {
		return 1, float64(state.MaxTasks)
	}
	if gpus := r.GPUNeed().GPUs; gpus > 0 {
		return gpus.Float(), state.GPUs.Float()
	}
	return r.Task().Need.Cores.Float(), state.Cores.Float()
}
