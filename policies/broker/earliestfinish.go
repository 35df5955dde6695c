package broker

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/federation"
)

// EarliestFinish sends each task to the site with the least sum of upload, wait, run and download, as
// federation.Forecast estimates them. Ties go to the closer site.
func EarliestFinish(o Options) federation.Broker { return &earliestFinish{siteFilter{options: o}} }

type earliestFinish struct{ siteFilter }

// Route takes the sites from the closest on. A forecast is costly, so it first tries lower bounds on the response.
func (b *earliestFinish) Route(r *federation.Request) federation.Decision {
	best, least := federation.NoSite, engine.Horizon
	leastSeconds := math.Inf(1)
	length, cores := leastLength(r), r.Task().Need.Cores
	now := r.Now().Seconds()
	outlines, leastSecondsPerMI := r.Outlines()
	input, output, isOnPath := dataOnPath(r)
	sites, paths := b.sites(r), b.paths(r)
	// leastTransfers is the least that the transfers take to this site or to any later one.
	leastTransfers := 0.0
	for i, site := range sites {
		if isOnPath && i%sitesPerBound == 0 {
			leastTransfers = paths.leastFrom(i, input, output)
			if leastTransfers+length*leastSecondsPerMI >= leastSeconds && best != federation.NoSite {
				break
			}
		}
		atSite := length*outlines[site].SecondsPerMI + outlines[site].LeastWait(cores, now)
		if leastTransfers+atSite >= leastSeconds && best != federation.NoSite {
			continue
		}
		isTooFar := isOnPath && paths.all[i].of(input, output)+atSite >= leastSeconds
		if isTooFar && best != federation.NoSite || !r.Accepts(site) {
			continue
		}
		if response := r.Forecast(site).Response(); best == federation.NoSite || response < least {
			best, least = site, response
			leastSeconds = (least - negligibleGain).Seconds()
		}
	}
	return federation.Decision{Site: best}
}

// sitesPerBound is how many sites share one bound on the transfers. Reading the path to every site would be slow,
// because the paths of all the origins do not fit in the cache.
const sitesPerBound = 32

// negligibleGain is less than any gain that could matter. Without it, rounding errors would keep the bounds from ruling
// out the sites that only tie with the best.
const negligibleGain = 2 * engine.Nanosecond

// leastLength is the task's estimate, for bounds that go by the speed of cores. A task with GPUs may be quicker.
func leastLength(r *federation.Request) float64 {
	if r.GPUNeed().GPUs > 0 {
		return 0
	}
	return r.Task().Estimate
}
