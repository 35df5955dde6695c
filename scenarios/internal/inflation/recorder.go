package inflation

import (
	"math"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/cloud"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// mostPercent is the highest arrived load that a curve shows.
const mostPercent = 1000

// A recorder follows what has arrived and what is allocated, from offer to offer.
type recorder struct {
	needOf                       func(*workloads.Task) workloads.GPUNeed
	capacity, arrived, allocated amounts
	memoryIsLimited              bool
	offers                       int

	// byPercent sums up the allocation after each offer, by the arrived load, rounded to a percentage.
	byPercent []allocations
	// firstRejection is the GPUs that had arrived when an offer first found no room, including that offer's.
	firstRejection workloads.GPUs
	anyFoundNoRoom bool
}

type amounts struct {
	gpus         workloads.GPUs
	cores, bytes float64
}

func (a *amounts) add(sign int, resources workloads.Resources, gpus workloads.GPUs) {
	a.gpus += workloads.GPUs(sign) * gpus
	a.cores += float64(sign) * float64(resources.Cores)
	a.bytes += float64(sign) * float64(resources.Memory)
}

type allocations struct {
	sum, last workloads.GPUs
	count     int
}

func newRecorder(config *cluster.Config) *recorder {
	r := &recorder{needOf: config.GPUNeeds, memoryIsLimited: true}
	for i := range config.Hosts {
		host := &config.Hosts[i]
		var gpus workloads.GPUs
		if host.GPUs != nil {
			gpus = workloads.GPUs(host.GPUs.Count) * workloads.GPU
		}
		r.capacity.add(+1, workloads.Resources{Cores: host.Cores, Memory: host.Memory}, gpus)
		r.memoryIsLimited = r.memoryIsLimited && host.Memory > 0
	}
	return r
}

// observer counts each offer as allocated, and takes that back if it is rejected, which is before the next arrives.
func (r *recorder) observer() cluster.Observer {
	var latest offer
	return cluster.Observer{
		TaskArrived: func(task *workloads.Task) {
			r.recordLatestOffer()
			r.offers++
			latest = offer{*task, r.needOf(task).GPUs}
			r.arrived.add(+1, task.Need, latest.gpus)
			r.allocated.add(+1, task.Need, latest.gpus)
		},
		TaskEnded: func(outcome *cluster.Outcome) {
			if outcome.State != cluster.Rejected {
				return
			}
			r.allocated.add(-1, latest.task.Need, latest.gpus)
			// A task that no empty host could hold says nothing of the policy.
			if outcome.Reason == cloud.NoRoomReason && !r.anyFoundNoRoom {
				r.anyFoundNoRoom = true
				r.firstRejection = r.arrived.gpus
			}
		},
	}
}

func (r *recorder) share(gpus workloads.GPUs) float64 {
	return float64(gpus) / float64(r.capacity.gpus)
}

func (r *recorder) arrivedPercent() int { return int(math.Round(100 * r.share(r.arrived.gpus))) }

func (r *recorder) recordLatestOffer() {
	percent := r.arrivedPercent()
	if r.offers == 0 || percent > mostPercent {
		return
	}
	for len(r.byPercent) <= percent {
		r.byPercent = append(r.byPercent, allocations{})
	}
	own := &r.byPercent[percent]
	own.sum += r.allocated.gpus
	own.last = r.allocated.gpus
	own.count++
}

// curve gives the allocated share at each percentage of arrived load. Where no offer ended at a percentage, as in a
// small cluster, that has the allocation which the latest offer before it left.
func (r *recorder) curve(lastPercent int) (points [][2]float64) {
	var latest workloads.GPUs
	for percent := range lastPercent + 1 {
		share := r.share(latest)
		if percent < len(r.byPercent) && r.byPercent[percent].count > 0 {
			own := r.byPercent[percent]
			share = r.share(own.sum) / float64(own.count)
			latest = own.last
		}
		points = append(points, [2]float64{float64(percent) / 100, share})
	}
	return points
}

// addFigures ends the curves at the share that the offers were resized to, so that all replications have the same
// points. If that is 0, it ends them with the offers.
func (r *recorder) addFigures(record *study.Record, resizedTo float64) {
	r.recordLatestOffer()
	metrics := record.Metrics
	metrics["tasks_offered"] = float64(r.offers)
	metrics["cpu_allocated_share"] = r.allocated.cores / r.capacity.cores
	if r.memoryIsLimited {
		metrics["memory_allocated_share"] = r.allocated.bytes / r.capacity.bytes
	}
	if r.anyFoundNoRoom {
		metrics["first_rejection_load"] = r.share(r.firstRejection)
	}
	lastPercent := min(r.arrivedPercent(), mostPercent)
	if resizedTo > 0 {
		lastPercent = int(math.Round(100 * resizedTo))
	}
	points := r.curve(lastPercent)
	run.AddCurve(record, allocationCurve, points)
	if lastPercent >= 100 {
		metrics["gpu_allocated_at_full_load_share"] = points[100][1]
		run.AddCurve(record, closeUpCurve, points[closeUpFromPercent:])
	}
}
