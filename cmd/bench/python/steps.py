"""Prints the steps a second of the dispatch environment: for one, or for the vector form with the copies given."""

import sys
import time

import gymnasium
import numpy as np
import virga  # noqa: F401 - it registers the environments


def rate(scenario: str, copies: int) -> float:
    keys = {"vms.0.count": 8, "workload.count": 500}
    steps = 60_000 // copies * (1 if copies == 1 else 20)
    actions = np.random.default_rng(1).integers(8, size=(steps, copies))
    if copies == 1:
        env = gymnasium.make("virga/Dispatch-v0", scenario=scenario, set=keys)
        env.reset(seed=1)
        began = time.perf_counter()
        for action in actions[:, 0]:
            if env.step(action)[2]:
                env.reset()
    else:
        envs = gymnasium.make_vec("virga/Dispatch-v0", copies, scenario=scenario, set=keys)
        envs.reset(seed=1)
        began = time.perf_counter()
        for row in actions:
            envs.step(row)
    return steps * copies / (time.perf_counter() - began)


print(rate(sys.argv[1], int(sys.argv[2])))
