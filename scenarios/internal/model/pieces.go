package model

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/upload"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// pieces is a swarm's piece model: a subject of its own, or what brings a cluster's hosts their image.
type pieces struct {
	*spec.Swarm
	model     *Model
	opponents *mix
}

func (m *Model) preparePieces(inputs *Inputs) (p *pieces, err error) {
	const most = 1e9 // each is a byte of memory, and a transfer
	p = &pieces{Swarm: m.spec.Swarm, model: m}
	if hosts, _ := m.mostCounts(); float64(p.Peers+sum(hosts))*float64(p.Pieces) > most {
		return nil, document.Errorf("swarm", "peers × pieces is above the limit of %s; take fewer, larger pieces", study.Figure(most))
	}
	if n := m.spec.Network; n.RackBandwidth > 0 && p.OriginUpload > n.RackBandwidth {
		inputs.Warn("the origin sits in a rack, so it reaches the others at network.rack_bandwidth, which is below swarm.origin_upload")
	}
	p.opponents, err = newMix(p.Opponents, map[string]float64{same: 1})
	return p, err
}

func (*pieces) slots() []policies.Slot { return []policies.Slot{policies.UploadSlot} }

func (p *pieces) varies() bool {
	return p.From != "origin" || p.Upload.Random || p.Download.Random || p.Interarrival.Random || p.Lifetime.Random
}

func (p *pieces) describe(Run) []string {
	who := "hosts fetch an image"
	if p.Peers > 0 {
		who = study.Count(p.Peers, "peer") + " fetch a file"
	}
	if p.From == "origin" {
		return []string{fmt.Sprintf("%s of %v from its origin", who, p.Size)}
	}
	return []string{fmt.Sprintf("%s of %v from each other, in %s", who, p.Size, study.Count(p.Pieces, "piece"))}
}

// A sharing is the piece model of one run.
type sharing struct {
	*pieces
	swarm *swarm.Swarm
	plays []string // by peer
}

// open gives the peers their uploaders, and adds the origin to the network.
func (s *sharing) open(e *engine.Engine, run Run, env study.Env, config swarm.Config, originUpload float64) (err error) {
	var observed any = upload.FreeRider()
	if s.From != "origin" {
		if observed, err = run.build(policies.UploadSlot, env.Models); err != nil {
			return err
		}
	}
	uploaders, r := s.opponents.uploaders(observed.(swarm.Uploader)), e.Stream("swarm/opponents")
	for i := range config.Peers {
		drawn := s.opponents.draw(r)
		config.Peers[i].Uploader, s.plays = uploaders[drawn], append(s.plays, s.opponents.names[drawn])
	}
	config.Peers[0].Uploader, s.plays[0] = observed.(swarm.Uploader), same
	config.Origin = swarm.Peer{Port: config.Tree.AddHost(cmp.Or(float64(s.OriginUpload), originUpload), 0), SeedTime: *cmp.Or(s.OriginSeedTime, new(engine.Horizon))}
	config.Size, config.Pieces, config.Direct, config.Audit = s.Size, s.Pieces, s.From == "origin", env.Audit
	config.Slots, config.Neighbours, config.Rechoke = cmp.Or(s.Slots, 4), cmp.Or(s.Neighbours, 20), cmp.Or(s.Rechoke, 10*engine.Second)
	config.Optimistic = int(max(1, math.Round(float64(cmp.Or(s.OptimisticPeriod, 3*config.Rechoke))/float64(config.Rechoke))))
	s.swarm, err = swarm.New(e, config)
	return err
}

// serve makes it the source of a cluster's images. The origin is as fast as the first host, unless the scenario says.
func (s *sharing) serve(e *engine.Engine, run Run, env study.Env, fail func(error)) cluster.Images {
	return func(tree *network.Tree, flows *network.Network, hosts []network.Port) (cluster.ImageSource, error) {
		config := swarm.Config{Tree: tree, Network: flows, Done: func(err error) {
			if err != nil {
				fail(err)
			}
		}}
		for _, port := range hosts {
			config.Peers = append(config.Peers, swarm.Peer{Port: port, SeedTime: engine.Horizon})
		}
		up, _ := tree.Bandwidths(hosts[0])
		err := s.open(e, run, env, config, up)
		return s.swarm, err
	}
}

func (p *pieces) simulate(ctx context.Context, run Run, env study.Env) (study.Record, error) {
	e, n, d := engine.New(run.Seed), &p.model.spec.Network, draws{run.Seed, "swarm/"}
	s, driver := &sharing{pieces: p}, &player{engine: e, until: p.model.spec.Until}
	config := swarm.Config{Tree: new(treeOf(n)), Network: network.New(e, true), Done: driver.done}
	up, down := d.of("upload", p.Upload.Or(float64(n.Bandwidth))), d.of("download", p.Download.Or(float64(n.Bandwidth)))
	gap, stay, lifetime := d.of("interarrival", p.Interarrival.Or(0)), d.of("stay", p.SeedTime.Or(math.Inf(1))), d.of("lifetime", p.Lifetime.Or(0))
	var at engine.Time
	for i := range p.Peers {
		peer, downlink := swarm.Peer{SeedTime: engine.Seconds(stay(i)), Lifetime: engine.Seconds(lifetime(i))}, down(i)
		if p.Lifetime.Given() {
			peer.Lifetime = max(1, peer.Lifetime)
		}
		if p.Download.Given() {
			downlink = max(1e-3, downlink)
		}
		peer.Port = config.Tree.AddHost(max(1e-3, up(i)), downlink)
		config.Peers = append(config.Peers, peer)
		e.At(at, engine.Arrival, func() { s.swarm.Join(i, nil) })
		at = at.Add(engine.Seconds(gap(i)))
	}
	err := s.open(e, run, env, config, *cmp.Or(p.Upload.Constant, new(float64(n.Bandwidth))))
	if steps := 0; err == nil {
		driver.progress = func() {
			if steps++; steps%16384 == 0 {
				env.Progress(s.swarm.Progress())
			}
		}
		err = driver.play(ctx)
	}
	record := newRecord()
	if err == nil {
		err = s.record(&record)
	}
	return record, run.blame(err)
}

func (s *sharing) record(record *study.Record) error {
	r, err := s.swarm.Result()
	all, groups, counts := []float64(nil), map[string][]float64{}, map[swarm.State]int{}
	for i, fate := range r.Fates {
		if counts[fate.State]++; fate.State == swarm.Finished {
			took := (fate.Ended - fate.Joined).Seconds()
			all, groups[s.plays[i]] = append(all, took), append(groups[s.plays[i]], took)
		}
	}
	m, stuck := record.Metrics, counts[swarm.Unfinished]
	if s.Peers > 0 { // a host without a VM never asks
		stuck += counts[swarm.Awaited]
	}
	m["peers_finished"], m["peers_left"], m["peers_unfinished"] = float64(len(all)), float64(counts[swarm.Left]), float64(stuck)
	if left := counts[swarm.Left]; left > 0 {
		record.Notes["peers left before they had the file"] = left
	}
	if stuck > 0 {
		record.Notes["peers unfinished: "+cmp.Or(r.Reason, "the run ended first")] = stuck
	} else if all != nil {
		m["distribution_time_s"], m["distribution_bound_s"] = r.Time.Seconds(), r.Bound.Seconds()
	}
	if all != nil {
		m["download_mean_s"], m["origin_share"] = stat.Mean(all, nil), r.FromOrigin/r.Delivered
	}
	if own := r.Fates[0]; own.State == swarm.Finished && s.Opponents != nil {
		m["time_to_seed_s"] = (own.Ended - own.Joined).Seconds()
	}
	if s.Opponents != nil && s.Peers > 0 {
		record.Groups = map[string]map[string]float64{}
		for name, times := range groups {
			record.Groups[name] = map[string]float64{"download_mean_s": stat.Mean(times, nil), "peers_finished": float64(len(times))}
		}
	}
	progress := [][2]float64{{}}
	for _, point := range r.Progress {
		progress = append(progress, [2]float64{point[0], point[1] / float64(s.Size) / float64(len(all)+counts[swarm.Left]+stuck)})
	}
	addCurves(record.Curves, map[string][][2]float64{"download": distribution(all), "progress": progress})
	return err
}
