package sites

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/workload"
	"github.com/virga/virga/workloads"
)

// This file takes origins from a file of places, and from the column of a task CSV.

// originOf resolves the origin of the next source, whether its keys name the sites or a file does.
func (p *Part) originOf(source *workload.Source) (origin, error) {
	if err := source.CheckTravelColumns(); err != nil {
		return origin{}, err
	}
	if source.Origin.Trace != "" {
		o, err := p.originFromPlaces(source)
		return o, document.At(source.Key("origin.trace"), err)
	}
	o, err := resolveOrigin(source, p.places)
	if err != nil {
		return o, err
	}
	err = o.readColumn(p.places)
	return o, document.At(source.Key("trace"), err)
}

// originFromPlaces gives the points of a file to the tasks, or to the users, in turn. Each is at its nearest site.
func (p *Part) originFromPlaces(source *workload.Source) (origin, error) {
	path := source.Origin.Trace
	file, err := p.cache.Places(path)
	if err != nil {
		return origin{}, err
	}
	finder := newNearestFinder(p.places.all)
	if len(finder.sites) == 0 {
		return origin{}, fmt.Errorf("no site has coordinates, so none is nearest to the places in %s; "+
			"give the [[sites]] their coordinates, or a trace", path)
	}
	first, points := 0, len(file.All)
	if source.HasUsers() {
		first = p.usersAt(path)
		points = max(1, min(points, source.Users))
	}
	o := origin{source: source}
	var numbers, kilometres []float64
	for i := range points {
		point := file.All[(first+i)%len(file.All)]
		coordinates := coordinatesOf(point.Latitude, point.Longitude)
		site := finder.nearest(coordinates)
		o.sites = append(o.sites, site)
		numbers = append(numbers, float64(site))
		kilometres = append(kilometres, coordinates.kilometresTo(p.places.all[site].coordinates))
	}
	o.draw = workloads.Cycle(numbers...)
	p.originFiles = append(p.originFiles, accountOfPlaces(path, file, o.describePoints(kilometres)...))
	return o, nil
}

// usersAt counts the users that earlier sources have placed by a file. The next go on from there in the file.
func (p *Part) usersAt(path string) (users int) {
	for _, earlier := range p.origins {
		if earlier.source.Origin.Trace == path {
			users += earlier.source.Users
		}
	}
	return users
}

// describePoints says how a file's points are used. The argument has the distance from each point to its site.
func (o origin) describePoints(kilometres []float64) []string {
	takers := "The tasks come from them in turn."
	if o.source.HasUsers() {
		takers = "They are given in turn to " + study.Count(o.source.Users, "user") + "."
	}
	pointsAt := map[int]int{}
	most := 0
	for _, site := range o.sites {
		pointsAt[site]++
		most = max(most, pointsAt[site])
	}
	return []string{
		takers,
		fmt.Sprintf("Each belongs to its nearest site, which is %s away on average, and %s at most.",
			describeDistance(stat.Mean(kilometres, nil)), describeDistance(slices.Max(kilometres))),
		fmt.Sprintf("That makes origins of %s, of which the busiest has %s.",
			study.Count(len(pointsAt), "site"), study.Count(most, "place")),
	}
}

func describeDistance(kilometres float64) string {
	if kilometres < 1 {
		return inputs.Rounded(1000*kilometres) + " m"
	}
	return inputs.Rounded(kilometres) + " km"
}

// readColumn finds the sites that the source's column of origins names, if it uses such a column.
func (o *origin) readColumn(all *places) error {
	names, lines := o.source.OriginColumn()
	if names == nil {
		return nil
	}
	// An empty cell, if there is one, stands for the sites that a source without an origin has.
	if lines[0] == "" {
		o.sites = nil
	}
	o.byCell = [][]int{slices.Clone(o.sites)}
	for i := 1; i < len(names); i++ {
		found, err := all.find(names[i])
		if err != nil {
			return fmt.Errorf("%s: origin: %.600s", lines[i], err)
		}
		o.byCell = append(o.byCell, found)
		o.sites = append(o.sites, found...)
	}
	return nil
}

// sitesFromColumn is firstSites for a column of origins. Where a cell names a group, it draws one of the members.
func (o origin) sitesFromColumn(instance draws.Instance) func(*workloads.Task) int {
	cellOf := o.source.OriginCells(instance)
	share := o.source.Streams(instance).ByTask("origin", workloads.Uniform(0, 1))
	return func(task *workloads.Task) int {
		switch sites := o.byCell[cellOf(task.ID)]; len(sites) {
		case 0: // A streamed file that can no longer be read gives empty cells. Its error fails the run afterwards.
			return o.sites[0]
		case 1:
			return sites[0]
		default:
			return sites[int(share(task.ID)*float64(len(sites)))]
		}
	}
}
