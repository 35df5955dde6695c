package external

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/virga/virga/policies/internal/agent"
)

// An environmentCopy is one of a server's copies of its environment. It plays one episode after another.
//
// An episode's simulation runs as a coroutine. It pauses wherever its policy asks the agent for an action, and the next
// step resumes it.
type environmentCopy struct {
	server *Server
	index  int // among the server's copies
	facts  wantedFacts

	seeds    *rand.Rand // It gives each episode its seed. It is nil before the first reset.
	episodes int        // the number that have begun since the last reset

	port   agent.Port
	action []float32 // what the simulation is given when it resumes

	// resume runs the simulation until it asks for an action or ends, and reports whether it is asking.
	resume func() (_ struct{}, asking bool)
	// stop ends the simulation early. It is nil before the first episode.
	stop func()

	// The simulation sets these when it ends.
	status  episodeStatus
	metrics map[string]float64
	err     error
}

// An episodeStatus says whether an episode has ended, and how. A frame holds it as one byte.
type episodeStatus byte

const (
	statusRunning    episodeStatus = 0
	statusTerminated episodeStatus = 1
	statusTruncated  episodeStatus = 2
)

// reset drops the current episode, and begins the first of a new series.
func (c *environmentCopy) reset(ctx context.Context, seeds *rand.Rand) error {
	c.abandonEpisode()
	c.seeds = seeds
	c.episodes = 0
	return c.beginEpisode(ctx)
}

// step gives the simulation an action, which is encoded as in a step request. If the episode has already ended, step
// ignores the action and begins the next episode.
func (c *environmentCopy) step(ctx context.Context, encodedAction []byte) error {
	if c.status != statusRunning {
		return c.beginEpisode(ctx)
	}
	for i := range c.action {
		c.action[i] = math.Float32frombits(binary.LittleEndian.Uint32(encodedAction[float32Bytes*i:]))
	}
	if err := checkAndClipAction(&c.port, c.action); err != nil {
		clear(c.action) // The simulation still needs a valid action while it is being abandoned.
		return fmt.Errorf("copy %d was given %w", c.index, err)
	}
	c.resume()
	if c.err == nil {
		c.readFacts()
	}
	return c.err
}

// readFacts reads the wanted facts while the simulation is paused or over. An episode that is over has no decision at
// hand, so it keeps the facts of its last, as it keeps the observation.
func (c *environmentCopy) readFacts() {
	if c.facts.progress {
		c.port.Progress.Read()
	}
	if c.facts.decision && c.status == statusRunning {
		c.port.Decision.Read()
	}
}

// beginEpisode runs a new episode up to its first decision. It skips episodes that end with no decision.
func (c *environmentCopy) beginEpisode(ctx context.Context) error {
	const maxEmptyEpisodes = 100
	for range maxEmptyEpisodes {
		c.abandonEpisode()
		if err := c.prepareSimulation(ctx); err != nil {
			return err
		}
		_, asking := c.resume()
		if c.err != nil {
			return c.err
		}
		if asking {
			c.port.Reward = 0 // The agent has not acted yet, so it has earned nothing.
			if c.facts.progress && c.port.Progress.LacksSource {
				return errors.New("there are no facts, since the episode has called neither WatchCloud nor WatchSites")
			}
			c.readFacts()
			return nil
		}
	}
	return fmt.Errorf("%d episodes in a row had nothing for the environment %s to decide",
		maxEmptyEpisodes, c.server.Environment)
}

// prepareSimulation makes the policy and the coroutine of the next episode. The first call of resume starts it.
func (c *environmentCopy) prepareSimulation(ctx context.Context) error {
	c.episodes++
	c.port = agent.Port{}
	c.status = statusRunning
	c.metrics = nil
	c.err = nil
	policy, err := c.server.newPolicy(&c.port)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(ctx)
	resume, stopCoroutine := iter.Pull(func(pause func(struct{}) bool) {
		c.port.Ask = func() []float32 {
			// Once the episode has been abandoned, pause returns at once. The last action is then repeated until the
			// simulation notices that its context has been cancelled.
			pause(struct{}{})
			return c.action
		}
		c.simulate(ctx, policy)
	})
	c.resume = resume
	c.stop = func() {
		cancel()
		stopCoroutine()
	}
	return nil
}

// simulate runs a whole episode, and records how it ended.
func (c *environmentCopy) simulate(ctx context.Context, policy any) {
	metrics, truncated, err := c.server.Episode(ctx, c.seeds.Uint64(), c.episodes, policy)
	c.metrics = metrics
	c.err = err
	if c.port.Settle != nil && err == nil {
		c.port.Settle()
	}
	if truncated {
		c.status = statusTruncated
	} else {
		c.status = statusTerminated
	}
}

// abandonEpisode ends the current episode, if there is any, and waits until its simulation has returned.
func (c *environmentCopy) abandonEpisode() {
	if c.stop != nil {
		c.stop()
	}
}
