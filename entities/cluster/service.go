package cluster

import (
	"errors"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A service is the load of a VM that follows a utilization instead of running tasks. That begins once the VM has first booted.
type service struct {
	machine *machine
	timer   chore

	share   float64
	lasts   engine.Time // of the first piece, until it begins
	since   engine.Time
	running bool
	asked   float64 // MIPS x ns, whether it got them or not
}

// serve reads the first piece, which is what the VM is admitted by. A slot that is used again keeps its timer.
func (m *machine) serve() {
	c, l := m.cluster, m.life
	if l.service == nil {
		l.service = new(service)
		l.service.timer = c.newChore(engine.Arrival, l.service.next)
	}
	*l.service = service{machine: m, timer: l.service.timer}
	l.service.read()
	c.attentive, c.services = true, c.services+1
	c.startGauges()
}

func (s *service) read() (ok bool) {
	if s.share, s.lasts, ok = s.machine.life.spec.Utilization(); !ok {
		s.share, s.lasts = 0, 0
	} else if !(s.share >= 0 && s.share <= 1) || s.lasts <= 0 {
		s.machine.cluster.Fail(errors.New("a utilization must be from 0 to 1, and last for some time"))
		s.share, s.lasts = 0, engine.Horizon
	}
	return ok
}

func (s *service) begin() {
	s.since, s.running = s.machine.cluster.engine.Now(), true
	s.timer.after(s.lasts)
}

func (s *service) account() {
	now := s.machine.cluster.engine.Now()
	if s.running {
		s.asked += s.machine.appetite() * float64(now-s.since)
	}
	s.since = now
}

func (s *service) next() {
	m := s.machine
	if s.account(); !s.read() {
		m.cluster.Release(m.id)
		return
	}
	s.timer.after(s.lasts)
	m.advance()
	m.want()
	m.settle()
}

// stop ends it for good.
func (s *service) stop() {
	c := s.machine.cluster
	s.account()
	s.running, s.share = false, 0
	s.timer.cancel()
	c.services--
	c.checkOver()
}

// want puts a service's present demand into effect. The caller settles the machine.
func (m *machine) want() {
	m.attribute()
	if m.wanted, m.busy = 0, 0; m.speed > 0 && m.life.service.share > 0 {
		m.wanted, m.busy = m.appetite()*m.life.move.pace(), max(1, workloads.Cores(float64(m.size.Cores)*m.life.service.share))
	}
}
