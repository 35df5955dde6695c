// Package placement holds the policies that pick a host for a VM, or for a task where there are no VMs.
package placement

import "github.com/virga/virga/entities/cluster"

type rule func(*cluster.Request) (host int, ok bool)

func (pick rule) Place(r *cluster.Request) (host int, ok bool) { return pick(r) }

// FirstFit takes the lowest-numbered host that fits.
func FirstFit() cluster.Placer { return rule((*cluster.Request).FirstFit) }

// BestFit takes the host that is left with the least free CPU. Ties go to the lower number.
func BestFit() cluster.Placer { return rule((*cluster.Request).BestFit) }

// WorstFit takes the host that is left with the most free CPU. Ties go to the lower number.
func WorstFit() cluster.Placer { return rule((*cluster.Request).WorstFit) }
