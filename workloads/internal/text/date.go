package text

import (
	"slices"
	"strings"
	"time"
)

// A Calendar reads dates as people write them. One without a zone is taken to be in UTC.
type Calendar struct {
	MonthFirst bool // in a date like 3/4/2025
	last       string
}

// Instant reads a date, with or without a time of day.
func (c *Calendar) Instant(cell string) (time.Time, bool) {
	cell = strings.ToUpper(strings.TrimSuffix(cell, " UTC"))
	if t, err := time.Parse(c.last, cell); err == nil && c.last != "" {
		return t, true
	}
	slashed := []string{"2/1/2006", "2/1/06", "2-1-2006"}
	if c.MonthFirst {
		slashed = []string{"1/2/2006", "1/2/06", "1-2-2006"}
	}
	if cell == "" || !strings.ContainsAny(cell, "-/. ") {
		return time.Time{}, false
	}
	for _, date := range slices.Concat([]string{"2006-1-2", "2006/1/2", "2.1.2006", "2.1.06", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "2 January 2006", "January 2, 2006"}, slashed) {
		for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ""} {
			for _, zone := range []string{"", "Z07:00", "Z0700", " Z07:00"} {
				if t, err := time.Parse(date+clock+zone, cell); err == nil {
					c.last = date + clock + zone
					return t, true
				}
			}
		}
	}
	return time.Time{}, false
}
