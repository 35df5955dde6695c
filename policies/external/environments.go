package external

import (
	"fmt"
	"maps"
	"slices"

	"github.com/virga/virga/policies/internal/agent"
)

// An environment makes policies for one slot whose decisions come from an agent that sees only numbers.
type environment struct {
	slot      string
	newPolicy func(environmentConfig) (any, error)
}

// An environmentConfig is what an environment needs in order to make a policy.
type environmentConfig struct {
	setting Setting
	keys    map[string]any // the user's settings for the environment
	port    *agent.Port
}

// decodeOptions overwrites an environment's default options with the user's settings.
func (c environmentConfig) decodeOptions(options any) error {
	if err := c.setting.Decode(c.keys, options); err != nil {
		return fmt.Errorf("settings: %w", err)
	}
	return nil
}

// noOptions is decoded by an environment that has no options, so that any setting is refused as unknown.
type noOptions = struct{}

func environments() map[string]environment {
	return map[string]environment{
		"dispatch":      {slot: "scheduler", newPolicy: newDispatchPolicy},
		"backfilling":   {slot: "scheduler", newPolicy: newBackfillingPolicy},
		"workflow":      {slot: "scheduler", newPolicy: newWorkflowPolicy},
		"weights":       {slot: "scheduler", newPolicy: newWeightsPolicy},
		"placement":     {slot: "placement", newPolicy: newPlacementPolicy},
		"consolidation": {slot: "consolidation", newPolicy: newConsolidationPolicy},
		"autoscaling":   {slot: "autoscaler", newPolicy: newAutoscalingPolicy},
		"broker":        {slot: "broker", newPolicy: newBrokerPolicy},
		"upload":        {slot: "upload", newPolicy: newUploadPolicy},
		"service":       {slot: "service", newPolicy: newServicePolicy},
	}
}

func findEnvironment(name string) (environment, error) {
	all := environments()
	found, ok := all[name]
	if !ok {
		names := slices.Sorted(maps.Keys(all))
		return environment{}, fmt.Errorf("there is no environment %q; use one of %v", name, names)
	}
	return found, nil
}

// SlotOf returns the slot that the named environment fills.
func SlotOf(environment string) (string, error) {
	found, err := findEnvironment(environment)
	return found.slot, err
}

// newEnvironmentPolicy returns the named environment's policy, which gets its actions through the port.
// It also sets the sizes of the port's observations and actions.
func newEnvironmentPolicy(name string, setting Setting, keys map[string]any, port *agent.Port) (any, error) {
	found, err := findEnvironment(name)
	if err != nil {
		return nil, err
	}
	if found.slot != setting.Slot {
		return nil, fmt.Errorf("the environment %s is for the slot %s; move the policy there", name, found.slot)
	}
	if keys == nil {
		keys = map[string]any{}
	}
	return found.newPolicy(environmentConfig{setting: setting, keys: keys, port: port})
}
