package tenants

import (
	"cmp"
	"maps"
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/workload"
)

// A tree has every user of a workload, and the accounts that have some. Nothing changes it once it is built.
type tree struct {
	keys    *Keys
	tenants []cluster.Tenant
	byOwner map[workload.Owner]cluster.TenantID
	quotas  []cluster.Quota

	accounts map[string]cluster.TenantID
	// users gives, by name, a user's place in each of its accounts.
	users map[string][]cluster.TenantID
	// sources gives the source of each user, by the user's name.
	sources map[string]string
}

func newTree(keys *Keys, tasks *workload.Workload) *tree {
	t := &tree{
		keys: keys, tenants: []cluster.Tenant{{IsAccount: true}}, byOwner: map[workload.Owner]cluster.TenantID{},
		accounts: map[string]cluster.TenantID{}, users: map[string][]cluster.TenantID{}, sources: map[string]string{},
	}
	listedBy := map[string]string{}
	for name, account := range keys.Accounts {
		for _, user := range account.Users {
			listedBy[user] = name
		}
	}
	for _, owner := range tasks.Owners() {
		user, source := tasks.NamesOf(owner)
		t.sources[user] = source
		t.byOwner[owner] = t.user(user, t.account(cmp.Or(listedBy[user], listedBy[source], owner.Account)))
	}
	t.addQuotas()
	return t
}

func (t *tree) add(tenant cluster.Tenant) cluster.TenantID {
	t.tenants = append(t.tenants, tenant)
	return cluster.TenantID(len(t.tenants) - 1)
}

// account finds an account, or adds it after its parents. The empty name is that of the root.
func (t *tree) account(name string) cluster.TenantID {
	id, isKnown := t.accounts[name]
	if !isKnown && name != "" {
		keys := t.keys.Accounts[name]
		id = t.add(cluster.Tenant{Name: name, IsAccount: true, Account: t.account(keys.Parent), Shares: keys.shares()})
		t.accounts[name] = id
	}
	return id
}

// user finds a user in an account, or adds it.
func (t *tree) user(name string, account cluster.TenantID) cluster.TenantID {
	for _, id := range t.users[name] {
		if t.tenants[id].Account == account {
			return id
		}
	}
	id := t.add(cluster.Tenant{Name: name, Account: account, Shares: t.keysOfUser(name).shares()})
	t.users[name] = append(t.users[name], id)
	return id
}

// keysOfUser gives the user's own keys or, if it has none, those under the name of its source.
func (t *tree) keysOfUser(name string) Member {
	if keys, isListed := t.keys.Users[name]; isListed {
		return keys
	}
	return t.keys.Users[t.sources[name]]
}

// addQuotas lists the quotas of the accounts and the users. The common quota has the same owner, "each user", for all
// of them, so that a run has one note about it, and not one for each user.
func (t *tree) addQuotas() {
	for id, tenant := range t.tenants {
		if tenant.IsAccount {
			own := t.keys.Accounts[tenant.Name].Quota
			t.quotas = append(t.quotas, own.limits("the account "+tenant.Name, cluster.TenantID(id))...)
		} else if places := t.users[tenant.Name]; int(places[0]) == id {
			own := t.keysOfUser(tenant.Name).Quota
			t.quotas = append(t.quotas, own.limits("the user "+tenant.Name, places...)...)
			t.quotas = append(t.quotas, t.keys.UserQuota.except(own).limits("each user", places...)...)
		}
	}
}

// unusedKeys warns of each name that no task has. That is no error, since one table may serve several traces.
func (t *tree) unusedKeys() (warnings []string) {
	warn := func(key, what, name string, known []string) {
		warnings = append(warnings, key+" has no effect: "+unknownName(what, name, known).Error())
	}
	users := slices.Concat(slices.Collect(maps.Keys(t.sources)), slices.Collect(maps.Values(t.sources)))
	slices.Sort(users)
	users = slices.Compact(users)
	checkUser := func(key, name string) {
		if _, isKnown := slices.BinarySearch(users, name); !isKnown {
			warn(key, "user", name, users)
		}
	}
	for _, name := range document.Keys(t.keys.Accounts) {
		key, listed := "tenants.accounts."+name, t.keys.Accounts[name].Users
		if _, hasUsers := t.accounts[name]; hasUsers {
			for _, user := range listed {
				checkUser("a name in "+key+".users", user)
			}
		} else if listed != nil {
			checkUser(key, listed[0])
		} else {
			warn(key, "account", name, document.Keys(t.accounts))
		}
	}
	for _, name := range document.Keys(t.keys.Users) {
		checkUser("tenants.users."+name, name)
	}
	return warnings
}
