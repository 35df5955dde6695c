package platform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/values"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// Nodes are some equal nodes of a list that is written in the scenario, in the place of a trace.
type Nodes struct {
	Count   int                               `key:"count" min:"1" max:"2000000"`
	Cores   values.Fixed[values.Cores]        `key:"cores"`
	Memory  values.Fixed[values.MachineBytes] `key:"memory"`
	GPUs    int                               `key:"gpus" min:"0" max:"100000"`
	GPUType string                            `key:"gpu_type"`
}

// Defaults makes it one node.
func (n *Nodes) Defaults() { n.Count = 1 }

// Check requires the cores, and the devices of a type.
func (n *Nodes) Check() error {
	if n.Cores == 0 {
		return errors.New("needs the cores of each node, like cores = 64")
	}
	if n.GPUType != "" && n.GPUs == 0 {
		return document.Errorf("gpu_type", "needs the number of devices, like gpus = 8")
	}
	return nil
}

func listNodes(written []Nodes) (nodes []trace.Node, err error) {
	for _, n := range written {
		if len(nodes)+n.Count > values.MaxCount {
			return nil, fmt.Errorf("are more than the limit of %d hosts; lower the counts", values.MaxCount)
		}
		size := workloads.Resources{Cores: workloads.CoresOf(float64(n.Cores)), Memory: workloads.Bytes(n.Memory)}
		nodes = append(nodes, slices.Repeat([]trace.Node{{Size: size, GPUs: n.GPUs, GPUType: n.GPUType}}, n.Count)...)
	}
	return nodes, nil
}
