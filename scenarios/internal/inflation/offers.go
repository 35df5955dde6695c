package inflation

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/workloads"
)

// maxOffers keeps the list of offers within the memory of an ordinary computer.
const maxOffers = 2_000_000

// An offer is a task with the GPUs that it asks for.
type offer struct {
	task workloads.Task
	gpus workloads.GPUs
}

func listOffers(tasks workloads.Source, needOf func(*workloads.Task) workloads.GPUNeed) (offers []offer) {
	var task workloads.Task
	for tasks.Next(&task) {
		offers = append(offers, offer{task, needOf(&task).GPUs})
	}
	return offers
}

func demandOf(offers []offer) (demand workloads.GPUs) {
	for i := range offers {
		demand += offers[i].gpus
	}
	return demand
}

// resize inflates or thins the offers until they ask for about the limit.
func resize(offers []offer, limit workloads.GPUs, random *rand.Rand) ([]offer, error) {
	demand := demandOf(offers)
	switch {
	case demand == 0:
		return nil, errors.New("inflation: no task asks for a GPU; give the workload some, like gpus = 1")
	case demand > limit:
		return thin(offers, demand-limit, random), nil
	}
	return inflate(offers, limit-demand, random)
}

// inflate appends uniform draws from the offers. As in the paper's program, it stops at the first draw whose share of
// one device is more than is missing, so a task with several devices may take the demand a little beyond the limit.
func inflate(offers []offer, missing workloads.GPUs, random *rand.Rand) ([]offer, error) {
	for originals := len(offers); len(offers) < maxOffers; {
		drawn := offers[random.IntN(originals)]
		if min(drawn.gpus, workloads.GPU) > missing {
			return offers, nil
		}
		offers = append(offers, drawn)
		missing -= drawn.gpus
	}
	return nil, fmt.Errorf("inflation.to: takes more than the limit of %d offers; lower it, or use fewer hosts",
		maxOffers)
}

// thin deletes random offers until their GPUs add up to at least the excess. The others keep their order.
func thin(offers []offer, excess workloads.GPUs, random *rand.Rand) []offer {
	const deleted = -1
	for _, i := range random.Perm(len(offers)) {
		if excess <= 0 {
			break
		}
		excess -= offers[i].gpus
		offers[i].gpus = deleted
	}
	return slices.DeleteFunc(offers, func(o offer) bool { return o.gpus == deleted })
}
