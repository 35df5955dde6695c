package model

import (
	"github.com/virga/virga/scenarios/internal/memory"
	"github.com/virga/virga/scenarios/internal/study"
)

// These are the bytes that a run holds for each thing. They are a little below what was measured with the plainest
// keys and policies, so that no study is refused that would fit. The benchmark "limits" checks them.
const (
	bytesPerHost         = 1100 // in a scenario without VMs
	bytesPerHostOfVMs    = 500
	bytesPerVM           = 1000
	bytesPerSite         = 45_000
	bytesPerTask         = 16
	bytesPerWorkflowTask = 400
	bytesPerBidder       = 150
	bytesPerUser         = 80
	bytesPerPeer         = 2000
	bytesPerPeerPiece    = 1
)

// Memory is what each run is known beforehand to need. It leaves out the policies' own data, and all that depends on
// the course of the run, such as a queue.
func (m *Model) Memory() memory.Needs { return m.memory }

func (a *assembly) estimateMemory() (needs memory.Needs) {
	add := func(count int, bytesEach int64, thing, key string) {
		if count > 0 {
			bytes := int64(count) * bytesEach
			needs = append(needs, memory.Need{Bytes: bytes, For: study.Count(count, thing), Key: key})
		}
	}
	hosts, vms := a.platform.MostHosts().Total(), a.platform.MostVMs().Total()
	if vms > 0 {
		add(hosts, bytesPerHostOfVMs, "host", "hosts.count")
	} else {
		add(hosts, bytesPerHost, "host", "hosts.count")
	}
	add(vms, bytesPerVM, "VM", "vms.count")
	sites := 0
	for _, group := range a.keys.Sites {
		sites += group.Count
	}
	add(sites, bytesPerSite, "site", "sites.count")

	tasks, workflowTasks := a.tasks.AtOnce()
	add(tasks, bytesPerTask, "simultaneous task", "workload.count")
	add(workflowTasks, bytesPerWorkflowTask, "simultaneous workflow task", "workload.workflows.tasks or count")

	if market := a.keys.Market; market != nil && market.Period == 0 && market.Bids == "" {
		add(market.Bidders, bytesPerBidder, "bidder", "market.bidders")
	}
	if users := a.keys.Users; users != nil {
		add(users.Count, bytesPerUser, "user", "users.count")
	}
	if swarm := a.keys.Swarm; swarm != nil && swarm.Size > 0 {
		add(swarm.Peers, bytesPerPeer+bytesPerPeerPiece*int64(swarm.Pieces), "peer", "swarm.peers or pieces")
	}
	return needs
}
