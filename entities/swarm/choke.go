package swarm

// stir has a peer look at its slots at the end of the instant and, if it is lonely, for neighbours.
func (s *Swarm) stir(p *peer, lonely bool) {
	if p.lonely = p.lonely || lonely; p.restless || s.over {
		return
	}
	if p.restless, s.restless = true, append(s.restless, p); !s.serving.IsSet() {
		s.serving.Set(s.engine.Now())
	}
}

// tick closes an interval of every history, and has all slots chosen anew.
func (s *Swarm) tick() {
	if s.quiet++; s.transfers > 0 || len(s.present.members) > len(s.leechers.members) {
		s.quiet = 0
	}
	if s.config.Audit {
		s.audit()
	}
	if len(s.leechers.members) == 0 || s.over {
		return
	} else if s.quiet >= patience {
		s.end(EveryoneWaits, nil)
		return
	}
	s.ticks++
	for _, id := range s.present.members {
		p := &s.peers[id]
		for i := range p.links {
			l := &p.links[i]
			if l.transfer != nil {
				l.sent++ // a piece may take longer than a tick
			}
			own, theirs := &p.history[i], &s.peers[l.peer].history[l.back]
			if own.Sent, theirs.Got, theirs.Received = own.Sent<<1, theirs.Got<<1, l.sent; l.sent > 0 {
				own.Sent, theirs.Got, l.sent = own.Sent|1, theirs.Got|1, 0
			}
			l.optimistic = l.optimistic && s.ticks%s.config.Optimistic != 0
			l.chosen = l.optimistic
		}
		s.stir(p, true)
	}
	for _, id := range s.leechers.members {
		if p := &s.peers[id]; s.starves(p) {
			s.dropOne(p)
		} else {
			s.endgame(p)
		}
	}
	s.rechoke.Set(s.engine.Now().Add(s.config.Rechoke))
}

// serveAll makes every connection before any choice, so that peers who come together are mixed well.
func (s *Swarm) serveAll() {
	for i := 0; i < len(s.restless); i++ {
		if p := s.restless[i]; p.online && p.lonely {
			s.announce(p)
		}
	}
	for _, p := range s.restless {
		if p.restless, p.lonely = false, false; p.online && !s.over {
			s.serve(p)
		}
	}
	s.restless = s.restless[:0]
	s.serving.Cancel()
}

// serve fills a peer's slots. A neighbour that wants nothing more gives its up at once; one that is choked finishes its piece.
func (s *Swarm) serve(p *peer) {
	regular, optimistic, eligible := max(1, s.config.Slots-1), min(1, s.config.Slots-1), 0
	for i := range p.links {
		l := &p.links[i]
		interested := l.wants > 0 || l.transfer != nil
		l.chosen, l.optimistic = l.chosen && interested, l.optimistic && interested
		if p.history[i].Eligible = interested && !l.chosen; l.optimistic {
			optimistic--
		} else if l.chosen {
			regular--
		} else if interested {
			eligible++
		}
	}
	for ; regular > 0 && eligible > 0 && s.choose(p, false); regular-- {
		eligible--
	}
	if optimistic > 0 && eligible > 0 {
		s.choose(p, true)
	}
	for i := 0; i < len(p.links) && p.uploads < s.config.Slots; i++ {
		if l := &p.links[i]; l.chosen && l.transfer == nil {
			s.start(p, i)
		}
	}
}

func (s *Swarm) choose(p *peer, optimistic bool) bool {
	uploader := p.Uploader
	if p.missing == 0 {
		uploader = nil
	}
	s.view = View{Neighbours: p.history, Observed: p.id == 0, Optimistic: optimistic, draw: s.luck.Float64()}
	i, err := ask(uploader, &s.view)
	if err != nil {
		s.end("", err)
	} else if i != Idle {
		p.links[i].chosen, p.links[i].optimistic, p.history[i].Eligible = true, optimistic, false
	}
	return i != Idle
}
