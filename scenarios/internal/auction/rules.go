package auction

import (
	"cmp"
	"math"
	"slices"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/values"
	"github.com/virga/virga/workloads"
)

// A Rule gives each bidder an amount: times × of^exponent, rounded up to a step, and no more than most.
// Its key "of" names another amount, such as the cost of the bundle, and the rule is then said to be of that amount.
type Rule struct {
	Times    values.Varying[values.Amount] `key:"times"`
	Of       string                        `key:"of"`
	Exponent float64                       `key:"exponent" above:"0" max:"10"`
	Step     float64                       `key:"step" min:"1e-6" max:"1e12"`
	Most     float64                       `key:"most" above:"0" max:"1e12"`
}

// Decode also takes a bare name, which stands for of, and a bare number or distribution, which stands for times.
func (r *Rule) Decode(value any) error {
	if name, isText := value.(string); isText {
		if _, notNumber := document.Number(name); notNumber != nil {
			r.Of = name
			return nil
		}
	}
	table, _ := value.(document.Table)
	hasKeysOfRule := len(document.Without(table, "times", "of", "exponent", "step", "most")) < len(table)
	if !hasKeysOfRule {
		return r.Times.Decode(value)
	}
	type plain Rule // This type has no Decode method, so that decoding does not recur.
	return document.Decode(value, (*plain)(r))
}

// A rule may be of a resource, of the bundle's cost, or of an attribute of the task or the user that bids.
const (
	ofCost          = "cost"
	ofCores         = "task.cores"
	ofMemory        = "task.memory"
	ofMemoryPerCore = "task.memory_per_core"
	ofRuntime       = "task.runtime"
)

// A bidderKind says whose attributes the rules may read.
type bidderKind int

const (
	noAttributes bidderKind = iota
	generatedTasks
	tracedTasks
	biddingUsers
)

// bidRules are a market's rules, in an order in which they can be worked out.
//
// They work on a list of amounts. That has a bidder's demand for each resource, then the cost of that bundle,
// and then the bidder's attributes.
type bidRules struct {
	kind        bidderKind
	amountNames []string
	// demands has a rule for each resource. Each comes after the rule of the resource that it is of.
	demands []boundRule
	bid     boundRule
	// attributesRead has the positions of the attributes that some rule is of.
	attributesRead []int
}

// A boundRule is a rule with its names looked up in the list of amounts.
type boundRule struct {
	Rule
	// key is the rule's key within [market], and also names its random stream.
	key string
	// resource is the amount that the rule of a demand sets.
	resource int
	// of is the amount that the rule reads, or ofNothing.
	of int
}

const ofNothing = -1

func (b *bidRules) costPosition() int { return len(b.demands) }

func (b *bidRules) firstAttribute() int { return len(b.demands) + 1 }

// newBidRules checks and orders a market's rules.
func newBidRules(keys *Keys, resources []string, kind bidderKind) (*bidRules, error) {
	attributeNames := taskAttributeNames()
	if kind == biddingUsers {
		attributeNames = userAttributeNames()
	}
	b := &bidRules{kind: kind, amountNames: slices.Concat(resources, []string{ofCost}, attributeNames)}
	for i, resource := range resources {
		rule, err := demandRule(keys, resource, kind)
		if err != nil {
			return nil, err
		}
		rule.Step = cmp.Or(rule.Step, 1)
		b.demands = append(b.demands, boundRule{Rule: rule, key: "demand." + resource, resource: i})
	}
	b.bid = boundRule{Rule: *keys.Bid, key: "bid"}
	b.bid.Step = cmp.Or(b.bid.Step, 0.01)
	for i := range b.demands {
		if err := b.bind(&b.demands[i]); err != nil {
			return nil, err
		}
	}
	if err := b.bind(&b.bid); err != nil {
		return nil, err
	}
	return b, b.orderDemands()
}

// demandRule finds the rule for a resource. If tasks bid, their own cores and memory are the default.
func demandRule(keys *Keys, resource string, kind bidderKind) (Rule, error) {
	if rule, given := keys.Traced[resource]; given && kind == tracedTasks {
		return rule, nil
	}
	if rule, given := keys.Demand[resource]; given {
		return rule, nil
	}
	tasksBid := kind == generatedTasks || kind == tracedTasks
	switch {
	case tasksBid && containsName([]string{"cpu", "cores"}, resource):
		return Rule{Of: ofCores}, nil
	case tasksBid && document.Same(resource, "memory"):
		return Rule{Of: ofMemory}, nil
	}
	return Rule{}, document.Errorf("demand",
		"does not say how much %s a bidder wants; add it, like %s = { uniform = [1, 8] }", resource, resource)
}

// bind looks up the amount that a rule is of.
func (b *bidRules) bind(rule *boundRule) (err error) {
	if rule.Of == "" {
		rule.of = ofNothing
		return nil
	}
	if rule.of, err = document.Choose("amount", rule.Of, b.amountNames); err != nil {
		return document.At(rule.key, err)
	}
	if rule.of < b.firstAttribute() {
		return nil
	}
	if b.kind == noAttributes {
		return document.Errorf(rule.key, "is of a task, but there is no [workload]")
	}
	b.attributesRead = append(b.attributesRead, rule.of-b.firstAttribute())
	return nil
}

// orderDemands sorts the rules topologically. A demand cannot be of the cost, which depends on all the demands.
func (b *bidRules) orderDemands() error {
	isKnown := map[int]bool{ofNothing: true}
	for i := b.firstAttribute(); i < len(b.amountNames); i++ {
		isKnown[i] = true
	}
	for done := range b.demands {
		remaining := b.demands[done:]
		next := slices.IndexFunc(remaining, func(rule boundRule) bool { return isKnown[rule.of] })
		if next < 0 {
			return document.Errorf(remaining[0].key, "depends on itself, through %s; break the circle", remaining[0].Of)
		}
		remaining[0], remaining[next] = remaining[next], remaining[0]
		isKnown[remaining[0].resource] = true
	}
	return nil
}

func (b *bidRules) random() bool {
	return b.bid.Times.Random || slices.ContainsFunc(b.demands, func(rule boundRule) bool { return rule.Times.Random })
}

// namesRead lists the attributes that some rule is of, each once and in order of name.
func (b *bidRules) namesRead() (names []string) {
	for _, position := range b.attributesRead {
		names = append(names, b.amountNames[b.firstAttribute()+position])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// needMemory reports whether some rule is of a task's memory.
func (b *bidRules) needMemory() bool {
	names := b.namesRead()
	return slices.Contains(names, ofMemory) || slices.Contains(names, ofMemoryPerCore)
}

// canUse reports whether a trace has recorded all the attributes that the rules read. It gives 0 for a missing one.
func (b *bidRules) canUse(recorded attributes) bool {
	return !slices.ContainsFunc(b.attributesRead, func(position int) bool { return recorded[position] == 0 })
}

// bidMaker returns a function that makes an instance's next bid from a bidder's attributes. Bids are numbered from 0.
func (b *bidRules) bidMaker(instance draws.Instance, supply *market.Supply) func(attributes) workloads.Bid {
	streams := instance.Streams("market/")
	var drawDemandFactors []func(int) float64
	for _, rule := range b.demands {
		drawDemandFactors = append(drawDemandFactors, streams.Of(rule.key, rule.Times.Or(1)))
	}
	drawBidFactor := streams.Of(b.bid.key, b.bid.Times.Or(1))
	amounts := make([]float64, len(b.amountNames))
	number := 0
	return func(bidder attributes) workloads.Bid {
		bid := workloads.Bid{ID: int32(number), Bundle: make([]workloads.Quantity, len(b.demands))}
		copy(amounts[b.firstAttribute():], bidder[:])
		for i := range b.demands {
			rule := &b.demands[i]
			demand := rule.round(rule.apply(drawDemandFactors[i](number), amounts))
			amounts[rule.resource] = demand
			bid.Bundle[rule.resource] = workloads.QuantityOf(demand)
		}
		amounts[b.costPosition()] = supply.Cost(bid.Bundle)
		price := b.bid.apply(drawBidFactor(number), amounts)
		if b.kind == biddingUsers {
			price *= max(0, bidder[userLiking])
		}
		bid.Price = b.bid.round(price)
		number++
		return bid
	}
}

// apply gives the rule's amount before rounding, for one value of its times.
func (r *boundRule) apply(times float64, amounts []float64) float64 {
	if r.of == ofNothing {
		return times
	}
	return times * math.Pow(amounts[r.of], cmp.Or(r.Exponent, 1))
}

// round rounds an amount up to the rule's step, and keeps it within the rule's limit.
func (r *boundRule) round(amount float64) float64 {
	steps := max(0, math.Ceil(amount/r.Step-1e-9))
	// Dividing by the inverse of the step gives the cents that people would write: 0.07, and not 0.07000000000000001.
	return min(steps/(1/r.Step), cmp.Or(r.Most, workloads.MaxQuantity))
}
