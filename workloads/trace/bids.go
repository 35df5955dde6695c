package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/text"
)

// Bids are those of one CSV file, in order of arrival and then of id. Ids that are not all numbers keep the file's order.
type Bids struct {
	All         []workloads.Bid
	Names       []string // the file's own ids, by Bid.ID
	HasPatience bool
	SHA256      string
	Warnings    []string
}

// BidColumns lists the headings that no resource can have.
func BidColumns() []string { return []string{"id", "bid", "arrival", "duration", "patience"} }

type bidReader struct {
	*text.Table
	id, price                   text.Column
	bundle                      []text.Column
	arrival, duration, patience unitColumn
}

// OpenBids reads a file with the columns id, bid and one for each resource. If timed, it also has
// arrival and duration, and may have patience. Its errors name the file, the line and the cause.
func OpenBids(path string, resources []string, timed bool) (*Bids, error) {
	f, err := text.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	needed := []string{"bid"}
	for _, resource := range resources {
		name, _ := text.Heading(resource)
		needed = append(needed, name)
	}
	if timed {
		needed = append(needed, "arrival", "duration")
	}
	layout, ok := findBidHeader(f, append(needed, "id"))
	if !ok {
		return nil, fmt.Errorf("%s:1: there is no header with the columns %s; add one", path, strings.Join(needed, ", "))
	}
	r, bids := &bidReader{Table: f.Table(layout)}, new(Bids)
	bids.Warnings, bids.HasPatience = r.readHeader(needed, len(resources), timed), r.patience.Column != text.Absent
	lines := map[string]int{}
	for r.Next() {
		if isTotals(r.Table) {
			bids.Warnings = append(bids.Warnings, fmt.Sprintf("%s:%d: the row of totals is left out", path, r.Line))
			continue
		}
		name := r.name(len(bids.All))
		if line := lines[name]; line > 0 {
			r.Fail("id %q is also on line %d; give each bidder its own", name, line)
		} else if len(bids.All) == workloads.MaxBidders {
			r.Fail("there are more than the limit of %d bids", workloads.MaxBidders)
		}
		lines[name], bids.All, bids.Names = r.Line, append(bids.All, r.readBid(len(bids.All))), append(bids.Names, name)
	}
	if len(bids.All) == 0 {
		r.FailFile("has a header but no bids; export it again")
	}
	if bids.sort(); len(bids.All) > 0 && bids.All[0].Arrival > 365*engine.Day {
		bids.Warnings = append(bids.Warnings, path+": no bid arrives in the first year; if these are Unix times, subtract the first")
	}
	bids.SHA256 = f.SHA256()
	return bids, f.Err()
}

// findBidHeader takes the line with most of the names, since a title may hold some.
func findBidHeader(f *text.File, names []string) (layout text.Layout, ok bool) {
	for least := len(names); least > 0 && !ok; least-- {
		layout, ok = f.FindRow(func(cells []string) bool {
			return len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return text.Find(cells, name) == text.Absent })) >= least
		})
	}
	return layout, ok
}

func (r *bidReader) readHeader(needed []string, resources int, timed bool) (warnings []string) {
	time := func(name string) unitColumn {
		c := findWithUnit(r.Header, name)
		if unit, ok := engine.ParseUnit(c.unit); !timed {
			c.Column = text.Absent
		} else if ok {
			c.factor = unit.Seconds()
		} else if c.unit != "" {
			r.Fail("column %q has the wrong unit; a time is in s, ms, min or h", r.Header[c.Column])
		}
		return c
	}
	r.id, r.price, r.arrival, r.duration, r.patience = r.Column("id", "bidder", "bidder_id"), r.Column("bid"), time("arrival"), time("duration"), time("patience")
	for _, name := range needed[1:][:resources] {
		r.bundle = append(r.bundle, r.Column(name))
	}
	used := slices.Concat([]text.Column{r.price}, r.bundle, []text.Column{r.arrival.Column, r.duration.Column, r.patience.Column, r.id})
	for i, name := range needed {
		if used[i] == text.Absent {
			r.Fail("the column %s is missing; the header has %.200s, and needs %s", name, strings.Join(r.Header, ", "), strings.Join(needed, ", "))
		}
	}
	for i, heading := range r.Header {
		if heading != "" && !slices.Contains(used, text.Column(i)) {
			warnings = append(warnings, fmt.Sprintf("%s: column %q is not used; a resource needs a capacity, and times need a period", r.Path, heading))
		} else if _, unit := text.Heading(heading); unit != "" && slices.Contains(used[:1+resources], text.Column(i)) {
			warnings = append(warnings, fmt.Sprintf("%s: column %q is not converted; give the market's capacity and costs in the same unit", r.Path, heading))
		}
	}
	return warnings
}

func (r *bidReader) name(position int) string {
	if r.id == text.Absent {
		return strconv.Itoa(position + 1)
	} else if r.Text(r.id) == "" {
		r.Fail("the bid has no id; fill it in, or remove the column")
	}
	return strings.Clone(r.Text(r.id))
}

func (r *bidReader) amount(c text.Column, most float64) float64 {
	switch v, ok := r.Float(c); {
	case r.Err() != nil:
	case !ok:
		r.Fail("%s is empty; fill it in, with 0 if that is meant", r.Header[c])
	case v < 0:
		r.FailCell(c, "is negative; it must be 0 or more")
	case v > most:
		r.FailCell(c, fmt.Sprintf("is above the limit of %.3g", most))
	default:
		return v
	}
	return 0
}

func (r *bidReader) time(c unitColumn) engine.Time {
	if c.Column == text.Absent {
		return 0
	}
	return engine.Seconds(r.amount(c.Column, engine.Horizon.Seconds()/c.factor) * c.factor)
}

func (r *bidReader) readBid(position int) workloads.Bid {
	b := workloads.Bid{ID: int32(position), Price: r.amount(r.price, workloads.MaxPrice), Bundle: make([]workloads.Quantity, len(r.bundle))}
	for i, c := range r.bundle {
		b.Bundle[i] = workloads.QuantityOf(r.amount(c, workloads.MaxQuantity))
	}
	b.Arrival, b.Duration, b.Patience = r.time(r.arrival), r.time(r.duration), r.time(r.patience)
	return b
}

func (b *Bids) sort() {
	numbers := make([]int64, len(b.Names))
	for i, name := range b.Names {
		var err error
		if numbers[i], err = strconv.ParseInt(name, 10, 64); err != nil {
			clear(numbers)
			break
		}
	}
	slices.SortFunc(b.All, func(x, y workloads.Bid) int {
		return cmp.Or(cmp.Compare(x.Arrival, y.Arrival), cmp.Compare(numbers[x.ID], numbers[y.ID]), cmp.Compare(x.ID, y.ID))
	})
}
