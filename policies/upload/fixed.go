// Package upload holds the policies by which a peer picks whom to upload to.
package upload

import (
	"math/bits"

	"github.com/virga/virga/entities/swarm"
)

type rule func(*swarm.View) int

func (r rule) Choose(v *swarm.View) int { return r(v) }

// Random uploads to any neighbour that wants something.
func Random() swarm.Uploader { return rule((*swarm.View).Any) }

// FreeRider never uploads.
func FreeRider() swarm.Uploader { return rule(func(*swarm.View) int { return swarm.Idle }) }

// TitForTat uploads to the neighbour that gave it most in the last tick, and otherwise idles.
func TitForTat() swarm.Uploader { return rule(repay) }

func repay(v *swarm.View) int { return v.Best(func(n *swarm.Neighbour) float32 { return n.Received }) }

// Optimistic is TitForTat that picks at random instead of idling, and in the optimistic slot.
func Optimistic() swarm.Uploader {
	return rule(func(v *swarm.View) int {
		if !v.Optimistic {
			if giver := repay(v); giver != swarm.Idle {
				return giver
			}
		}
		return v.Any()
	})
}

// HistoryOptions say how far a policy looks back.
type HistoryOptions struct {
	History int `key:"history" min:"2" max:"24" doc:"ticks that it looks back"`
}

func (o HistoryOptions) recent(bits uint64) uint64 { return bits & (1<<o.History - 1) }

// tally counts uploads that were answered in the next tick, those that were not, and what came unasked.
func tally(sent, got uint64) (replies, unanswered, gifts int) {
	return bits.OnesCount64(sent >> 1 & got), bits.OnesCount64(sent >> 1 &^ got), bits.OnesCount64(got &^ (sent >> 1))
}

// ReplyRate uploads to the neighbour that is likeliest to answer, and would not have given anyway.
func ReplyRate(o HistoryOptions) swarm.Uploader {
	return rule(func(v *swarm.View) int {
		return v.Best(func(n *swarm.Neighbour) float32 {
			const lift = 4 // so that every score is above 0
			replies, unanswered, gifts := tally(o.recent(n.Sent), o.recent(n.Got))
			return lift + (float32(replies)+1.4)/float32(replies+unanswered+2) - 0.1*float32(gifts)
		})
	})
}
