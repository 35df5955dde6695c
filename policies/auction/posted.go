package auction

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virga/virga/entities/market"
)

// PostedOptions are those of PostedPrice.
type PostedOptions struct {
	Markup float64            `key:"markup" min:"1" max:"1e9" doc:"a unit's price, as a multiple of its cost"`
	Prices map[string]float64 `key:"prices" min:"0" max:"1e12" doc:"a unit's price for some resources, in place of that"`
}

type posted struct{ PostedOptions }

// PostedPrice serves bidders in order of arrival, if they bid at least the price of their bundles.
func PostedPrice(o PostedOptions) market.Mechanism { return posted{o} }

// CheckResources refuses a price for a resource that is not for sale.
func (p posted) CheckResources(resources []string) error {
	for _, name := range slices.Sorted(maps.Keys(p.Prices)) {
		if !slices.Contains(resources, name) {
			return fmt.Errorf("has a price for %q, but the resources are %s", name, strings.Join(resources, ", "))
		}
	}
	return nil
}

func (p posted) Clear(_ context.Context, a *market.Auction) (market.Outcome, error) {
	var list market.Supply
	for r, name := range a.Resources {
		price, given := p.Prices[name]
		if !given {
			price = p.Markup * a.UnitCost[r]
		}
		list.UnitCost = append(list.UnitCost, price)
	}
	o, room := market.Outcome{Won: make([]bool, len(a.Bids)), Payments: make([]float64, len(a.Bids))}, slices.Clone(a.Capacity)
	for i := range a.Bids {
		if b := &a.Bids[i]; list.Net(b) >= 0 && a.Eligible(b) && market.Take(room, b.Bundle) {
			o.Won[i], o.Payments[i] = true, min(b.Price, max(list.Cost(b.Bundle), a.Cost(b.Bundle)))
		}
	}
	return o, p.CheckResources(a.Resources)
}
