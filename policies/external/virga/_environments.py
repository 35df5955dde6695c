"""Gymnasium's environments over a scenario file. Importing this registers them, as virga/Dispatch-v0 and so on."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, Space
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ._binary import Path
from ._server import Frame, Server

TERMINATED, TRUNCATED = 1, 2

Observation = NDArray[np.float32]
Info = dict[str, Any]


def spaces(server: Server) -> tuple[Box, Space[Any]]:
    observation = Box(-server.reach, server.reach, (server.size,), np.float32)
    return observation, Box(0, 1, (server.controls,), np.float32) if server.controls else Discrete(server.actions)


def next_seed(env: "Env | VectorEnv") -> int:
    return int(env.np_random.integers(2**63))


class Env(gymnasium.Env[Observation, Any]):
    """One simulation. The info has an `action_mask` where actions are discrete, and the `metrics` at an episode's end."""

    def __init__(
        self,
        environment: str,
        scenario: Path,
        set: Mapping[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        allow_exec: bool = False,
        render_mode: None = None,
    ) -> None:
        self._server = Server(environment, 1, scenario, set, settings, allow_exec)
        self.observation_space, self.action_space = spaces(self._server)

    def _info(self, frame: Frame) -> Info:
        self._mask: NDArray[np.int8] = frame.masks[0]
        info: Info = {"action_mask": self._mask} if self._server.actions else {}
        if frame.metrics:
            info["metrics"] = frame.metrics["0"]
        return info

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        frame = self._server.reset(next_seed(self))
        return frame.observations[0], self._info(frame)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        frame = self._server.step(action)
        ended = frame.ended[0]
        return frame.observations[0], frame.rewards.item(), ended == TERMINATED, ended == TRUNCATED, self._info(frame)

    def action_masks(self) -> NDArray[np.bool_]:
        """As sb3-contrib's MaskablePPO asks for them."""
        return self._mask.astype(np.bool_)

    def close(self) -> None:
        self._server.close()


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Any, Any]):
    """Many simulations in one process, all stepped by one message. One that has ended begins again at its next step."""

    def __init__(
        self,
        environment: str,
        scenario: Path,
        num_envs: int = 1,
        set: Mapping[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        allow_exec: bool = False,
        render_mode: None = None,
    ) -> None:
        self.closed = True  # if it cannot start, there is nothing for __del__ to close
        self._server = Server(environment, num_envs, scenario, set, settings, allow_exec)
        self.closed = False
        self.num_envs, self.metadata = num_envs, {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_observation_space, self.single_action_space = spaces(self._server)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def _info(self, frame: Frame) -> Info:
        info: Info = {}
        if self._server.actions:
            info = {"action_mask": frame.masks, "_action_mask": np.ones(self.num_envs, np.bool_)}
        for copy, metrics in frame.metrics.items():
            info = self._add_info(info, {"metrics": {name: float(value) for name, value in metrics.items()}}, int(copy))
        return info

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        frame = self._server.reset(next_seed(self))
        return frame.observations, self._info(frame)

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        frame = self._server.step(actions)
        ended = np.frombuffer(frame.ended, np.uint8)
        return frame.observations, frame.rewards, ended == TERMINATED, ended == TRUNCATED, self._info(frame)

    def close_extras(self, **_: Any) -> None:
        self._server.close()


for name in ("Dispatch", "Workflow", "Weights", "Autoscaling", "Upload", "Service"):
    gymnasium.register(
        f"virga/{name}-v0", "virga:Env", vector_entry_point="virga:VectorEnv", kwargs={"environment": name.lower()}
    )
