package sites

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/external"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/spec"
)

// This file gives each site its policies. Each site has an instance of its own of each.

// maxPrograms limits the sites that each start a process for a policy in another program.
const maxPrograms = 64

// Slots puts the broker first, and then the decisions within the sites.
func (p *Part) Slots() []policies.Slot {
	return append([]policies.Slot{policies.BrokerSlot}, p.whole.Slots()...)
}

// readPolicies reads the policies that a site has in place of the scenario's.
func (s *site) readPolicies(registry []policies.Policy) error {
	if document.Get(s.keys.Policies, string(policies.BrokerSlot)) != nil {
		return document.Errorf(s.key("policies.broker"), "is one for all the sites; move it to [policies]")
	}
	slots, err := spec.ReadSlots(s.keys.Policies, registry, s.cloud.Slots())
	if err != nil {
		return document.At("sites."+s.keys.Name, err)
	}
	s.policies = run.LineUp{}
	for _, slot := range slots {
		if !slot.Given {
			continue
		}
		if err := s.checkOwnPolicy(slot.Choices); err != nil {
			return document.At(s.key("policies."+string(slot.Name)), err)
		}
		s.policies[slot.Name] = slot.Choices[0]
	}
	return nil
}

func (s *site) checkOwnPolicy(choices []spec.Choice) error {
	if len(choices) > 1 {
		return errors.New("must be one policy; to compare several, list them in [policies], or sweep this key")
	}
	_, isProgram := choices[0].Options.(external.Options)
	if isProgram || choices[0].Train != nil {
		return errors.New("cannot be a learner or another program; name that in [policies], " +
			"and give the other sites policies of their own")
	}
	return s.checkOptions(choices[0].Options)
}

func (s *site) checkOptions(options any) error {
	if reference, ok := options.(policies.Reference); ok && reference.IsReference() {
		return errors.New("repeats what happened in one data centre, and cannot go with [[sites]]")
	}
	return s.errorIn(s.cloud.CheckOptions(options))
}

// CheckOptions refuses a learner that is yet to be trained, and a policy that needs something which a site lacks.
func (p *Part) CheckOptions(options any) error {
	learner, learns := options.(training.Courses)
	if learns && learner.Training().Model == "" && learner.Course(0) != nil {
		return errors.New(`cannot be trained on several sites; train it on one data centre with "virga train", ` +
			"and give its model")
	}
	if broker, ok := options.(interface{ NamedSites() []string }); ok {
		if _, err := p.places.findAll(broker.NamedSites()); err != nil {
			return err
		}
	}
	if broker, ok := options.(interface{ NamedSources() []string }); ok {
		for _, name := range broker.NamedSources() {
			if _, err := document.Choose("source", name, p.sourceNames()); err != nil {
				return err
			}
		}
	}
	for _, number := range p.withMachines {
		if err := p.sites[number].checkOptions(options); err != nil {
			return err
		}
	}
	return nil
}

// policiesOf gives the function that builds a site's policy for a slot.
func (p *Part) policiesOf(s *site, r *run.Run) func(policies.Slot) (any, error) {
	return func(slot policies.Slot) (any, error) {
		if own, ok := s.policies[slot]; ok {
			return r.NewPolicy(own)
		}
		choice, sites := r.Choice(slot), p.sitesUsing[slot]
		_, isProgram := choice.Options.(external.Options)
		switch {
		case sites == 1:
			return r.Policy(slot)
		case choice.IsBuilt:
			return nil, fmt.Errorf("one agent cannot be the %s of %d sites; let it be the broker, "+
				"or give all the sites but one a policy of their own", slot, sites)
		case isProgram && sites > maxPrograms:
			return nil, fmt.Errorf("another program can be the %s of at most %d sites, since each starts its own; "+
				"give the other sites policies of their own, or write the policy in Go", slot, maxPrograms)
		}
		return r.NewPolicy(choice)
	}
}

// countSitesUsing counts, for each slot, the sites that take their policy from [policies].
func (p *Part) countSitesUsing() {
	p.sitesUsing = map[policies.Slot]int{}
	for _, number := range p.withMachines {
		s := &p.sites[number]
		for _, slot := range s.cloud.Slots() {
			if _, hasOwn := s.policies[slot]; !hasOwn {
				p.sitesUsing[slot]++
			}
		}
	}
}

func (s *site) hasRandomPolicy() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.policies)), spec.Choice.Random)
}
