// Package training is the contract between a policy that learns and the study that trains it.
package training

import (
	"context"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/entities/swarm"
)

// Options are those that every learner has. Its own options embed them.
type Options struct {
	Model   string `key:"model" json:"-" doc:"a model that was trained before; without one, the policy is trained first"`
	Retrain bool   `key:"retrain" doc:"train for each case and setting of the sweep, and not once for the study"`
}

// Training gives the options themselves, to those who only know a learner's as Courses.
func (o Options) Training() Options { return o }

// Courses is what a learner's options must be able to say.
type Courses interface {
	Training() Options
	// Course gives a value that JSON can hold, and that differs whenever the model would, on a platform
	// of at most so many machines or, for an uploader, among so many peers. It is nil if nothing is to be learnt before the runs.
	Course(machines int) any
}

// A Session is one training.
type Session struct {
	Seed     uint64
	Machines int               // the most that the model will meet
	Notes    map[string]string // on what it is trained on, to be stored in the model

	// Auction, for a mechanism, gives one of at most so many bidders. None of them bids in any run, and the capacity is as scarce.
	Auction func(bidders int) *market.Auction

	// Trials, for an uploader, plays the numbered series of trials of the round model, among so many Peers. No run has any of them.
	Trials func(ctx context.Context, number, trials int, u swarm.Uploader, observe func(*swarm.Trial)) error
	Peers  int

	// Episode, for a scheduler, simulates the numbered episode under a scheduler. No run of the study has its seed or its part of a trace.
	Episode func(ctx context.Context, number int, s cluster.Scheduler) (cluster.Result, error)
	// Opening is Episode with only the tasks that arrive first, which saves working out when the others would.
	Opening func(ctx context.Context, number int, s cluster.Scheduler) (cluster.Result, error)

	// Warn tells the user something about the learner, whose label it follows.
	Warn func(string)

	// Resume is the last checkpoint of a training that was interrupted, or nil.
	Resume []byte
	// Step reports the share that is done, and now and then asks for a checkpoint, unless that is nil. An error ends the training.
	Step func(done float64, checkpoint func() []byte) error
}

// A Result is what a training leaves.
type Result struct {
	Model  []byte
	Curves map[string][][2]float64 // points, by the name of their chart
}
