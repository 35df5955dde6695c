package cluster

import (
	"errors"
	"fmt"
	"slices"

	"github.com/virga/virga/workloads"
)

// A Quota limits how much of one thing the tasks of some tenants hold together, at any one time.
// It binds neither standing load nor a Replayer.
type Quota struct {
	// Owner says in a reason whose quota it is, like "the account physics".
	Owner string
	// Tenants are those whose tasks count. An account stands for all the users below it.
	Tenants []TenantID
	Of      QuotaKind
	// Most is a number of tasks, or a value of workloads.Cores, Bytes or GPUs.
	Most int64
}

// A QuotaKind is what a Quota limits.
type QuotaKind uint8

// These are the kinds of quota.
const (
	CoreQuota QuotaKind = iota
	MemoryQuota
	GPUQuota
	TaskQuota
	quotaKinds
)

// A quotaDemand is what one task counts against each kind of quota.
type quotaDemand [quotaKinds]int64

func quotaDemandOf(task *workloads.Task, gpus workloads.GPUs) quotaDemand {
	return quotaDemand{int64(task.Need.Cores), int64(task.Need.Memory), int64(gpus), 1}
}

// check may be called on nil.
func (t *Tenancy) check() error {
	if t == nil {
		return nil
	}
	if t.Tenants == nil || t.UserOf == nil {
		return errors.New("a tenancy needs both Tenants and UserOf")
	}
	for _, quota := range t.Quotas {
		isUnknown := func(id TenantID) bool { return id < 0 || int(id) >= len(t.Tenants()) }
		if quota.Of >= quotaKinds || quota.Most < 0 || slices.ContainsFunc(quota.Tenants, isUnknown) {
			return fmt.Errorf("the quota of %s has an unknown kind or tenant, or is negative", quota.Owner)
		}
	}
	return nil
}

// quotasByTenant gives the positions of the quotas that bind each tenant.
func (t *Tenancy) quotasByTenant() [][]int {
	tenants := t.Tenants()
	binding := make([][]int, len(tenants))
	for position, quota := range t.Quotas {
		for _, id := range quota.Tenants {
			binding[id] = append(binding[id], position)
		}
	}
	for id, tenant := range tenants {
		binding[id] = slices.Concat(binding[id], binding[tenant.Account])
		slices.Sort(binding[id])
		binding[id] = slices.Compact(binding[id])
	}
	return binding
}
