package external

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// This file describes the things that the messages of several slots share.
//
// The Python package of the first release refuses unknown fields in a task, a machine and a host that fits.
// So further facts about those go into other parts of a message, or into the answers to questions.

type taskMessage struct {
	ID       cluster.TaskID  `json:"id"`
	Arrival  float64         `json:"arrival"`
	Length   float64         `json:"length"`
	Estimate float64         `json:"estimate"`
	Cores    float64         `json:"cores"`
	Memory   workloads.Bytes `json:"memory"`
	Priority int16           `json:"priority"`
	User     int32           `json:"user"`
	Spans    bool            `json:"spans"`
	Deadline *float64        `json:"deadline"`
	// This is nil for a task without GPUs, so that scenarios of the first release get the messages that they did.
	*gpuNeedMessage
}

func describeTask(id cluster.TaskID, task workloads.Task, gpus workloads.GPUNeed, deadline engine.Time) taskMessage {
	return taskMessage{
		gpuNeedMessage: describeGPUNeed(gpus),

		ID:       id,
		Arrival:  task.Arrival.Seconds(),
		Length:   task.Length,
		Estimate: task.Estimate,
		Cores:    task.Need.Cores.Float(),
		Memory:   task.Need.Memory,
		Priority: task.Priority,
		User:     task.User,
		Spans:    task.Spans,
		Deadline: secondsOrNull(deadline),
	}
}

type vmMessage struct {
	ID      cluster.MachineID `json:"id"`
	Cores   float64           `json:"cores"`
	MIPS    float64           `json:"mips"` // of each core
	Memory  workloads.Bytes   `json:"memory"`
	Demand  float64           `json:"demand"`
	Movable bool              `json:"movable"`
	GPUs    int               `json:"gpus,omitempty"`
}

func describeVM(id cluster.MachineID, vm cluster.VMPlan) vmMessage {
	cores := vm.Cores.Float()
	return vmMessage{
		ID: id, Cores: cores, MIPS: vm.MIPS / cores, Memory: vm.Memory, Demand: vm.Demand, Movable: vm.Movable,
		GPUs: vm.GPUs,
	}
}

// A hardwareMessage has what never changes about a host.
type hardwareMessage struct {
	Cores      float64          `json:"cores"`
	MIPS       float64          `json:"mips"` // of each core
	Memory     *workloads.Bytes `json:"memory"`
	Power      cluster.Power    `json:"power"`
	SleepWatts *float64         `json:"sleep_watts"`
	GPUs       int              `json:"gpus,omitempty"`
	GPUType    string           `json:"gpu_type,omitempty"`
}

// describeHardware answers the question "hardware".
func describeHardware(hosts int, stateOf func(host int) cluster.HostState) jsonObject {
	messages := make([]hardwareMessage, hosts)
	for host := range messages {
		state := stateOf(host)
		messages[host] = hardwareMessage{Cores: state.Cores.Float(), MIPS: state.MIPS, Power: state.Power}
		if state.Memory > 0 {
			messages[host].Memory = &state.Memory
		}
		if state.GPUs != nil {
			messages[host].GPUs = state.GPUs.Count
			messages[host].GPUType = state.GPUs.Type
		}
		if state.Sleep != nil {
			messages[host].SleepWatts = &state.Sleep.Watts
		}
	}
	return jsonObject{"hardware": messages}
}

// A signalView is a view that knows what electricity costs and emits.
type signalView interface {
	Price() *workloads.Signal
	Carbon() *workloads.Signal
}

// describeSignals answers the question "signals".
func describeSignals(view signalView) jsonObject {
	return jsonObject{"price": describeSignal(view.Price()), "carbon": describeSignal(view.Carbon())}
}

type signalMessage struct {
	Times  []float64 `json:"times"`
	Values []float64 `json:"values"`
	Period float64   `json:"period"`
	Past   float64   `json:"past"`
}

// describeSignal lists the steps of one period from time 0. It returns nil for nil.
func describeSignal(signal *workloads.Signal) *signalMessage {
	if signal == nil {
		return nil
	}
	message := &signalMessage{Period: signal.Period().Seconds(), Past: signal.Past().Seconds()}
	for at := engine.Time(0); at < signal.Period(); {
		value, until := signal.At(at)
		message.Times = append(message.Times, at.Seconds())
		message.Values = append(message.Values, value)
		at = until
	}
	return message
}

// secondsOrNull returns a time as a message has it: in seconds, or null for a time that never comes.
func secondsOrNull(at engine.Time) *float64 {
	if at >= engine.Horizon {
		return nil
	}
	return new(at.Seconds())
}

// memoryOrNull returns memory as a message has it: a number of bytes, or null if there is no limit.
func memoryOrNull(memory workloads.Bytes) *workloads.Bytes {
	if memory > workloads.MaxBytes {
		return nil
	}
	return &memory
}

// nonNilCopy returns a copy of a slice that JSON writes as a list, and not as null, even if it is empty.
func nonNilCopy[T any](values []T) []T { return append([]T{}, values...) }
