package auction

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/entities/market"
)

// ReserveOptions let a seller hold out for more than its cost.
type ReserveOptions struct {
	Reserve float64 `key:"reserve" min:"1" max:"1e6" doc:"the least price, as a multiple of the cost; the mechanism takes that for the cost"`
}

func (o ReserveOptions) raise(a *market.Auction) *market.Auction {
	raised := *a
	raised.UnitCost = slices.Clone(a.UnitCost)
	floats.Scale(max(1, o.Reserve), raised.UnitCost)
	return &raised
}
