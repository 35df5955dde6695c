package main

import "fmt"

// workflows times a large plan with its run, and the study of the learnt scheduler with its training.
func (b *bench) workflows() error {
	s, err := b.race(b.virgaWith("run", "scenarios/benchmarks/heft.toml").giving(map[string]float64{"tasks_completed": 100_000}))
	if err != nil {
		return err
	}
	if planned, took := s[0].metrics["makespan_planned_s"], s[0].metrics["makespan_s"]; planned != took {
		return fmt.Errorf("wrong answer: heft planned %v s, and the run took %v s", planned, took)
	}
	b.report(s[0].cpu < 5, "5 s", "heft plans and runs 100,000 tasks on 100 VMs in %.2f s, with %.0f MB", s[0].cpu, s[0].megabytes)
	paper, err := b.virgaWith("run", "scenarios/papers/dag-rl.toml")()
	if err == nil {
		b.report(paper.wall < 180, "180 s", "dag-rl trains and evaluates in %.0f s (%.0f s of CPU)", paper.wall, paper.cpu)
	}
	return err
}
