package inputs

import (
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads/trace"
)

// These are the keys under which Once keeps each kind of table.
type (
	bidsDigest    string
	seriesDigest  string
	latenciesPath string
	placesPath    string
)

// Bids reads a file of bids. If timed, the bids also have arrivals and durations.
func (c *Cache) Bids(path string, resources []string, timed bool) (*trace.Bids, error) {
	return Once(c, bidsDigest(study.Digest(path, resources, timed)), func() (*trace.Bids, error) {
		bids, err := trace.OpenBids(path, resources, timed)
		if err == nil {
			c.hashes[path] = bids.SHA256
			c.warnAll(bids.Warnings)
		}
		return bids, err
	})
}

// Series reads a file of prices or carbon intensities.
func (c *Cache) Series(path string, quantity trace.Quantity, column string) (*trace.Series, error) {
	return Once(c, seriesDigest(study.Digest(path, quantity, column)), func() (*trace.Series, error) {
		series, err := trace.OpenSeries(path, quantity, column)
		if err == nil {
			c.hashes[path] = series.SHA256
			c.warnAll(series.Warnings)
		}
		return series, err
	})
}

// Latencies reads a table of round trips.
func (c *Cache) Latencies(path string) (*trace.Latencies, error) {
	return Once(c, latenciesPath(path), func() (*trace.Latencies, error) {
		table, err := trace.OpenLatencies(path)
		if err == nil {
			c.hashes[path] = table.SHA256
			c.warnAll(table.Warnings)
		}
		return table, err
	})
}

// Places reads a file of places.
func (c *Cache) Places(path string) (*trace.Places, error) {
	return Once(c, placesPath(path), func() (*trace.Places, error) {
		places, err := trace.OpenPlaces(path)
		if err == nil {
			c.hashes[path] = places.SHA256
		}
		return places, err
	})
}
