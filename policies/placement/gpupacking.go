package placement

import (
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// GPUPacking keeps devices and hosts idle for as long as it can, as the baseline of Weng et al. (ATC 2023) does.
// It prefers the fullest device in use, then the idle devices of a host in use, and last the smallest idle host.
// Ties go to the lower host, and so does a request without GPUs.
func GPUPacking() cluster.Placer { return cluster.HighestScore(packingScore) }

// packingScore gives each kind of host a band of scores: about 100 for a device in use, just below 50 for idle devices
// on a host in use, and below 33 for an idle host.
func packingScore(r *cluster.Request, host int) int {
	gpus, wanted := r.GPUs(host), r.GPUNeed().GPUs
	switch {
	case wanted == 0:
		return 0
	case gpus.Idle == gpus.Count:
		return 33 - gpus.Count
	case !wanted.IsFraction():
		return 50 - int(wanted/workloads.GPU)
	}
	fullest := workloads.GPU
	for _, share := range gpus.Free {
		if share >= wanted {
			fullest = min(fullest, share)
		}
	}
	if fullest == workloads.GPU {
		return 50 - 1
	}
	return 100 - int(fullest/100)
}
