package experiment

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A scenario may be refused, and a run may fail with a reason, but nothing may panic or break the audit.
func FuzzScenario(f *testing.F) {
	const tasks = "workload={count=9,runtime={exponential='5 s'},cores={choice=[1,2]},load=0.9,slack=2}\n"
	for _, seed := range []string{
		tasks + "hosts=[{count=2,cores=2,memory='1 GiB',power={idle=1,peak=2},sleep={after=1,up=2},failures={mtbf=50,mttr=5},frequencies=[0.5,1]}]\nenergy={pue=1.2,carbon={values=[1,2],step=9}}",
		tasks + "vms=[{cores=2,scale={min=0,max=3},boot=1,price=1,billing_period=9}]\nrecovery={retries=1,checkpoint={interval=2,write=1}}\nchanges=[{at=3,vms='0',speed=0.5}]",
		"until=900\nhosts=[{count=2,admission='demand'}]\nvms=[{count=3,memory='1 MB',utilization={mean=0.3,sd=0.2}}]\nmigration.bandwidth='1 MB/s'\npolicies.consolidation={use='mad',history=3}",
		"vms=[{count=2}]\nnetwork={bandwidth='1 Gb/s',contention=true,rack_size=1}\nworkload={noise=0.1,workflows={count=2,tasks=5,ccr=1}}\npolicies.scheduler=['heft',{use='min-min',period=2}]",
		"market={bidders=9,capacity.cpu=5,demand.cpu={uniform=[1,3]},bid={of='cpu',times=2},audited_bidders=1}\nsweep={'market.bidders'=[2,3]}\ncases=[{label='a'},{label='b',set={seed=2}}]",
		"hosts=[{cores=4}]\nusers={count=2,steps=3,radius=1}\nmarket={period=1,duration=2,demand.cpu='profile.first',bid=3}\nswarm={size='1 MB',pieces=2}\nnetwork.bandwidth='1 MB/s'",
		"swarm={peers=3,pieces=4,trials=2,opponents={random=1}}\nreplications=2", "swarm={size='9 kB',pieces=3,upload='1 kB/s',lifetime={normal=[9,1]}}",
		"hosts=[{mips={sequence={first=1,step=2,modulo=5}}}]\nworkload={preset='das2-like',window={tasks=5},rescale={length=[1,9]},tide={period=9,ratio=2},warmup=0.1}\noutput={tasks='csv',group_by='user'}",
	} {
		f.Add(seed)
	}
	// Files are other targets' matter, and a large study only takes long.
	unfit := regexp.MustCompile(`(?i)trace|include|files|model|bids|\\|\d[\d_]{3}|\d[e]\d|0[xob]`)
	f.Fuzz(func(t *testing.T, text string) {
		if unfit.MatchString(text) {
			t.Skip()
		}
		s, err := Parse(text, Options{})
		if err != nil || len(s.plan.Runs) > 20 {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		summary, err := s.Run(ctx, RunOptions{Out: t.TempDir(), Audit: true, Jobs: 1})
		for i := 0; err == nil && i < len(summary.Results); i++ {
			for _, why := range summary.Results[i].Errors {
				if strings.Contains(why, "panic") || strings.Contains(why, "audit failed") || strings.Contains(why, "finite") {
					t.Fatal(why)
				}
			}
		}
	})
}
