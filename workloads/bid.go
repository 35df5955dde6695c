package workloads

import (
	"math"

	"github.com/virga/virga/engine"
)

// A Quantity of a resource counts millionths of its unit, so that sums are exact.
type Quantity int64

// The limits of a market, which keep every sum finite.
const (
	MaxQuantity = 1e12
	MaxPrice    = 1e12
	MaxBidders  = 10_000_000 // in one auction
)

// QuantityOf rounds a number of units, of at most MaxQuantity.
func QuantityOf(units float64) Quantity {
	whole, fraction := math.Modf(units)
	return Quantity(whole)*1e6 + Quantity(math.Round(fraction*1e6))
}

// Float is the number of units.
func (q Quantity) Float() float64 { return float64(q) / 1e6 }

// A Bid offers a price for a whole bundle of resources, and nothing for a part of it.
type Bid struct {
	ID     int32 // position in the file, trace or generator that it came from
	Price  float64
	Bundle []Quantity // by resource

	// Where auctions are held in rounds, the price is for an hour. The bidder takes part in the first round from its
	// arrival on, and in later ones for as long as its patience lasts.
	Arrival, Duration, Patience engine.Time
}
