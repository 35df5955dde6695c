package spec

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/workloads"
)

// A Swarm is the round model or, with a size, the piece model. Absent values are 0.
type Swarm struct {
	Peers     int                `key:"peers" min:"1" max:"1000000"`
	Pieces    int                `key:"pieces" min:"1" max:"1000000"`
	Opponents map[string]float64 `key:"opponents" min:"0" max:"1e9"`

	Trials   int `key:"trials" min:"1" max:"1000000"`
	MaxTicks int `key:"max_ticks" min:"1" max:"10000000"`

	Size workloads.Bytes `key:"size" above:"0"`
	Exchange
	Visitors
}

// Exchange is how the piece model's peers deal with each other.
type Exchange struct {
	From             string           `key:"from" oneof:"peers origin"`
	OriginUpload     Fixed[bandwidth] `key:"origin_upload"`
	Slots            int              `key:"slots" min:"1" max:"254"`
	Neighbours       int              `key:"neighbours" min:"1" max:"127"`
	Rechoke          engine.Time      `key:"rechoke" min:"0.001"`
	OptimisticPeriod engine.Time      `key:"optimistic_period" min:"0.001"`
}

// Visitors describes peers that are not hosts.
type Visitors struct {
	Upload         Varying[bandwidth] `key:"upload"`
	Download       Varying[bandwidth] `key:"download"`
	Interarrival   Varying[seconds]   `key:"interarrival"`
	SeedTime       Varying[seconds]   `key:"seed_time"`
	Lifetime       Varying[seconds]   `key:"lifetime"`
	OriginSeedTime *engine.Time       `key:"origin_seed_time"`
}

// firstGiven names a key of a struct that the scenario has, or is empty.
func firstGiven(keys any) string {
	for _, f := range document.Fields(reflect.ValueOf(keys)) {
		if !f.Value.IsZero() {
			return f.Key
		}
	}
	return ""
}

func (s *Scenario) checkSwarm() error {
	w, hosted := s.Swarm, len(s.Hosts)+len(s.VMs) > 0 || s.Market != nil
	if w.Pieces = cmp.Or(w.Pieces, 100); hosted {
		hosts, _ := s.Groups()
		switch key := firstGiven(w.Visitors); {
		case !s.Virtual() || w.Size == 0:
			return errors.New(`brings hosts the image that their VMs boot from, so it needs [[hosts]], [[vms]] or a [market], and the image's size, like size = "2 GB"`)
		case key != "" || w.Peers > 0:
			return document.Errorf(cmp.Or(key, "peers"), "is for peers that are not hosts; remove it")
		case s.Network.Bandwidth == 0 && slices.ContainsFunc(hosts, func(g Group) bool { return !g.Bandwidth.Given() }):
			return errors.New(`needs the hosts' bandwidth, like [network] bandwidth = "10 Gb/s"`)
		}
		s.Network.Contention = true
	} else if w.Peers = cmp.Or(w.Peers, 10); s.Workload.Given() || len(s.Changes) > 0 {
		return errors.New("can only have a workload or changes if it has [[hosts]] and [[vms]]")
	}
	if w.Size == 0 {
		return s.checkRounds()
	}
	switch {
	case w.Trials+w.MaxTicks > 0:
		return errors.New("with a size it is the piece model, which has no trials and no max_ticks; use replications and until")
	case w.Size < workloads.Bytes(w.Pieces):
		return document.Errorf("pieces", "are more than the file has bytes")
	case !hosted && s.Network.Bandwidth == 0 && !w.Upload.Given():
		return errors.New(`needs the peers' bandwidth, like upload = "10 Mb/s"`)
	case !hosted && w.OriginUpload+s.Network.Bandwidth == 0 && w.Upload.Constant == nil:
		return errors.New(`needs the origin's bandwidth, since the peers' varies, like origin_upload = "10 Mb/s"`)
	}
	return nil
}

func (s *Scenario) checkRounds() error {
	const mostPeers = 1000
	w := s.Swarm
	if key := cmp.Or(firstGiven(w.Exchange), firstGiven(w.Visitors)); key != "" {
		return document.Errorf(key, `is for the piece model; give the file's size, like size = "1 GB"`)
	} else if s.Until > 0 || firstGiven(s.Network) != "" {
		return errors.New("the round model has no network and no until; limit a trial with max_ticks")
	} else if w.Peers < 2 || w.Peers > mostPeers {
		return document.Errorf("peers", "must be from 2 to %d in the round model, where all are neighbours", mostPeers)
	}
	w.Trials, w.MaxTicks = cmp.Or(w.Trials, 1000), cmp.Or(w.MaxTicks, max(100, 10*w.Pieces))
	if float64(w.Trials)*float64(w.MaxTicks) >= engine.Horizon.Seconds() {
		return fmt.Errorf("trials × max_ticks is above the limit of %.2g; lower the trials, and use replications", engine.Horizon.Seconds())
	}
	return nil
}
