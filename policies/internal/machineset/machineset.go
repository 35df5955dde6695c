// Package machineset has a set of machines, in which schedulers note the machines that they must look at again.
package machineset

import (
	"slices"

	"github.com/virga/virga/entities/cluster"
)

// A Set is a set of machines. Emptying it takes time in proportion to its members, not to all the machines.
type Set struct {
	members  []cluster.MachineID
	isMember []bool // by machine
	// taken is the last result of TakeAll, whose memory the next call reuses.
	taken []cluster.MachineID
}

// Add does nothing if the machine is a member already.
func (s *Set) Add(machine cluster.MachineID) {
	for len(s.isMember) <= int(machine) {
		s.isMember = append(s.isMember, false)
	}
	if !s.isMember[machine] {
		s.isMember[machine] = true
		s.members = append(s.members, machine)
	}
}

// Has reports whether a machine is a member.
func (s *Set) Has(machine cluster.MachineID) bool {
	return int(machine) < len(s.isMember) && s.isMember[machine]
}

// Members lists the machines in the order in which they were added. The list is valid until the set is emptied.
func (s *Set) Members() []cluster.MachineID { return s.members }

// Clear empties the set.
func (s *Set) Clear() {
	for _, machine := range s.members {
		s.isMember[machine] = false
	}
	s.members = s.members[:0]
}

// TakeAll empties the set, and returns its members in rising order. They stay valid until the next call of TakeAll.
func (s *Set) TakeAll() []cluster.MachineID {
	taken := s.members
	s.Clear()
	s.members = s.taken[:0]
	s.taken = taken
	slices.Sort(taken)
	return taken
}
