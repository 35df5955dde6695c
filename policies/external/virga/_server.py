"""Runs `virga serve`, and exchanges requests and frames with it. docs/protocol.md describes the bytes."""

import json
import os
import subprocess
import tempfile
import warnings
import weakref
from collections.abc import Mapping
from enum import IntEnum
from typing import IO, Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from ._command import PROTOCOL_VERSION, STANDARD_INPUT, Path, VirgaError, command_line
from ._facts import FactsLayout
from ._in_process import Serve
from ._studies import Study, with_relays

WantedFacts = Literal["none", "totals", "all"]

RESET_REQUEST = b"r"
STEP_REQUEST = b"s"
MIXED_REQUEST = b"m"
END_OF_SCENARIO = b"\0"

# A frame gives one of these statuses to a copy whose episode has ended. While an episode goes on, its status is 0.
TERMINATED = 1
TRUNCATED = 2

FLOAT32 = "<f4"  # This is NumPy's name for a little-endian float32.
FLOAT64 = "<f8"
UINT64 = "<u8"
FLOAT32_BYTES = 4
FLOAT64_BYTES = 8
UINT32_BYTES = 4
UINT64_BYTES = 8

EXIT_TIMEOUT_SECONDS = 5


class Command(IntEnum):
    """What a mixed request can ask of one copy."""

    RESET = ord("r")
    RESET_ALONE = ord("a")
    """Resets the copy as if it were the only one."""
    STEP = ord("s")
    NEXT_EPISODE = ord("n")
    KEEP = ord("k")


class Frame(NamedTuple):
    """The server's answer to a request. Each field has an entry for every copy of the environment, except `metrics`."""

    observations: NDArray[np.float32]
    rewards: NDArray[np.float32]
    statuses: bytes
    action_masks: NDArray[np.int8]
    facts: NDArray[np.float64]
    metrics: dict[str, dict[str, float]]
    """The metrics of each episode that has ended, by the index of its copy as a string."""


class FrameLayout:
    """Says where each part of a frame starts. A frame begins with the length of its metrics, which come last."""

    def __init__(self, copies: int, observation_size: int, actions: int, facts_size: int) -> None:
        self.observations_shape = (copies, observation_size)
        self.rewards_shape = (copies,)
        self.masks_shape = (copies, actions)
        self.facts_shape = (copies, facts_size)

        self.observations_start = UINT32_BYTES
        self.rewards_start = self.observations_start + FLOAT32_BYTES * copies * observation_size
        self.statuses_start = self.rewards_start + FLOAT32_BYTES * copies
        self.masks_start = self.statuses_start + copies
        self.facts_start = self.masks_start + copies * actions
        self.metrics_start = self.facts_start + FLOAT64_BYTES * copies * facts_size

    def decode(self, data: bytearray, metrics: dict[str, dict[str, float]]) -> Frame:
        """Returns the frame whose bytes, up to its metrics, are `data`. The frame's arrays share those bytes."""
        return Frame(
            np.ndarray(self.observations_shape, FLOAT32, data, self.observations_start),
            np.ndarray(self.rewards_shape, FLOAT32, data, self.rewards_start),
            bytes(data[self.statuses_start : self.masks_start]),
            np.ndarray(self.masks_shape, np.int8, data, self.masks_start),
            np.ndarray(self.facts_shape, FLOAT64, data, self.facts_start),
            metrics,
        )


def stop_process(process: "subprocess.Popen[bytes]", error_file: IO[bytes]) -> None:
    """Closes the server's input, which lets it end the programs that it has started. It is killed if it lingers."""
    with error_file:
        try:
            process.communicate(timeout=EXIT_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


class Server:
    """One process of `virga serve`, which simulates some copies of an environment."""

    def __init__(
        self,
        environment: str,
        copies: int,
        scenario: Path | Mapping[str, Any],
        overrides: Mapping[str, Any] | None,
        settings: Mapping[str, Any] | None,
        allow_exec: bool,
        facts: WantedFacts,
    ) -> None:
        if facts not in get_args(WantedFacts):
            raise ValueError(f'facts must be "none", "totals" or "all", and not {facts!r}')
        classes: dict[str, Serve] = {}
        self._study = Study.of(with_relays(scenario, classes), with_relays(overrides or {}, classes))
        if classes:
            raise VirgaError("the scenario of an environment cannot have a class as a policy; name its script instead")
        self._folder = os.getcwd()  # The paths in a dict start from here, also if the process has to start again.
        self._copies = copies
        self._arguments = [
            *command_line("serve", self._study.path, self._study.overrides, allow_exec),
            f"--environment={environment}",
            f"--copies={copies}",
            f"--settings={json.dumps(settings or {})}",
            f"--facts={facts}",
        ]
        self._start_process()
        self._read_greeting()

    @property
    def has_episodes(self) -> bool:
        """Whether the copies are in episodes that can go on."""
        return self._has_been_reset and not self._awaiting_frame

    def reset(self, seed: int) -> Frame:
        """Begins a new episode in every copy."""
        self._recover()
        return self._exchange(RESET_REQUEST + (seed % 2**64).to_bytes(UINT64_BYTES, "little"))

    def step(self, actions: Any) -> Frame:
        """Gives every copy its action."""
        return self._exchange(STEP_REQUEST + self._encode_actions(actions))

    def command(self, commands: NDArray[np.uint8], seeds: NDArray[np.uint64], actions: Any = None) -> Frame:
        """Gives every copy a `Command` of its own. Only a reset uses its seed, and only a step its action."""
        if actions is None:
            self._recover()
            actions = np.zeros((self._copies, max(1, self.controls)))
        body = commands.tobytes() + seeds.astype(UINT64).tobytes() + self._encode_actions(actions)
        return self._exchange(MIXED_REQUEST + body)

    def close(self) -> None:
        """Ends the process. That also happens when this object is collected, or Python exits."""
        self._finalizer()

    def _encode_actions(self, actions: Any) -> bytes:
        numbers = np.asarray(actions, FLOAT32)
        numbers_per_action = max(1, self.controls)
        if numbers.size != self._copies * numbers_per_action:
            raise ValueError(f"{numbers.size} numbers are not an action for each of {self._copies} environments")
        return numbers.tobytes()

    def _recover(self) -> None:
        if self._awaiting_frame and self._finalizer.alive:
            # The last request was interrupted, and its frame may be half read. Only a new process can recover.
            self.close()
            self._start_process()
            self._read_greeting()

    def _start_process(self) -> None:
        self._error_file = tempfile.TemporaryFile()  # noqa: SIM115 - the file must stay open as long as the process
        # In a session of its own, the process survives a Ctrl-C at the user's prompt. It ends when its input does.
        self._process = subprocess.Popen(
            self._arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._error_file,
            cwd=self._folder,
            start_new_session=True,
        )
        self._awaiting_frame = False
        self._has_been_reset = False
        self._finalizer = weakref.finalize(self, stop_process, self._process, self._error_file)
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._answers = self._process.stdout
        if self._study.path is STANDARD_INPUT:
            self._write(self._study.text.encode() + END_OF_SCENARIO)

    def _read_greeting(self) -> None:
        line = self._answers.readline()
        if not line:
            raise self._close_after_failure()
        hello = json.loads(line)
        if hello["protocol"] != PROTOCOL_VERSION:
            raise VirgaError(
                f"virga speaks protocol {hello['protocol']}, and this package {PROTOCOL_VERSION}; update one"
            )
        if scenario_warnings := self._error_output():
            warnings.warn(scenario_warnings, stacklevel=3)

        self.observation_size: int = hello["observation"]
        self.observation_limit: float = hello["reach"]
        """No number in an observation is larger in magnitude than this."""
        self.actions: int = hello["actions"]
        """The number of discrete actions, or 0 if an action is continuous."""
        self.controls: int = hello["controls"]
        """The size of a continuous action, or 0 if the actions are discrete."""
        self.facts = FactsLayout(hello.get("facts", []))
        self._layout = FrameLayout(self._copies, self.observation_size, self.actions, self.facts.size)

    def _write(self, data: bytes) -> None:
        try:
            self._requests.write(data)
            self._requests.flush()
        except BrokenPipeError:
            raise self._close_after_failure() from None

    def _exchange(self, request: bytes) -> Frame:
        """Sends a request, and reads the frame that answers it."""
        if not self._finalizer.alive:
            raise VirgaError("the environment is closed")
        if self._awaiting_frame:
            raise VirgaError("a step was interrupted, so the episode is lost; call reset")

        # If an exception such as KeyboardInterrupt ends this method early, the flag stays set.
        self._awaiting_frame = True
        self._write(request)
        data = bytearray(self._answers.read(self._layout.metrics_start))
        if len(data) < self._layout.metrics_start:
            raise self._close_after_failure()
        metrics_length = int.from_bytes(data[:UINT32_BYTES], "little")
        # A vector takes an array's type from its first value, so a whole number must not become an int.
        metrics = json.loads(self._answers.read(metrics_length), parse_int=float) if metrics_length else {}
        self._awaiting_frame = False
        self._has_been_reset = True
        return self._layout.decode(data, metrics)

    def _error_output(self) -> str:
        self._error_file.seek(0)
        return self._error_file.read().decode(errors="replace").strip()

    def _close_after_failure(self) -> VirgaError:
        """Waits for a process that has stopped answering, and returns an error with the reason that it gave."""
        self._process.wait()
        error = VirgaError(self._error_output() or f"virga ended with status {self._process.returncode}")
        self.close()
        return error
