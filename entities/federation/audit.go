package federation

import (
	"fmt"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// This file has the checks of Config.Audit that span sites. Each cluster audits itself too.

func (f *Federation) failAudit(format string, args ...any) {
	f.fail(fmt.Errorf("audit failed: %s; this is a fault in Virga, please report it", fmt.Sprintf(format, args...)))
}

// auditTransfer checks that no data has outrun its links.
func (f *Federation) auditTransfer(t *task, taken engine.Time) {
	// Times are rounded to nanoseconds, and a long transfer also has the relative error of its arithmetic.
	tolerance := 2*engine.Nanosecond + t.leastTransfer/(1<<40)
	if taken < t.leastTransfer-tolerance {
		f.failAudit("the data of task %d took %v, where its links need %v", t.ID, taken, t.leastTransfer)
	}
}

// auditSites checks, once the clusters have finished, that each site counts only the tasks that are on their way there.
func (f *Federation) auditSites() {
	if !f.config.Audit {
		return
	}
	onTheirWay := make([]int, len(f.sites))
	placesKept := make([]int, len(f.sites))
	for _, t := range f.tasks.slots {
		switch t.stage {
		case atSite:
			f.failAudit("the site %s did not account for task %d", f.sites[t.site].Name, t.ID)
		case uploading, uploaded:
			onTheirWay[t.site]++
			if t.wasSpilled {
				placesKept[t.site]++
			}
		}
	}
	for i := range f.sites {
		if s := &f.sites[i]; s.sent.tasks != onTheirWay[i] || s.held.tasks != placesKept[i] {
			f.failAudit("the site %s counts %d tasks and holds %d, but %d are on their way and %d have a place",
				s.Name, s.sent.tasks, s.held.tasks, onTheirWay[i], placesKept[i])
		}
	}
}

// auditCounts checks that every task that arrived has ended in some state.
func (f *Federation) auditCounts() {
	if !f.config.Audit || f.err != nil {
		return
	}
	ended := -f.result.Reasons[cluster.Unfinished.String()+": "+arrivesTooLate]
	for _, n := range f.result.Tasks {
		ended += n
	}
	if ended != f.result.Offered.Tasks || f.tasks.live != 0 {
		f.failAudit("%d tasks arrived, %d ended and %d are left", f.result.Offered.Tasks, ended, f.tasks.live)
	}
}
