"""One `virga serve`, and the frames that it answers with."""

import json
import subprocess
import tempfile
import warnings
import weakref
from collections.abc import Mapping
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._binary import PROTOCOL, Path, VirgaError, command


class Frame(NamedTuple):
    observations: NDArray[np.float32]
    rewards: NDArray[np.float32]
    ended: bytes
    masks: NDArray[np.int8]
    metrics: dict[str, dict[str, float]]


def stop(process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
    with errors:
        try:
            process.communicate(timeout=5)  # closing its input lets it end the programs that it has started
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


class Server:
    def __init__(
        self,
        environment: str,
        copies: int,
        scenario: Path,
        keys: Mapping[str, Any] | None,
        settings: Mapping[str, Any] | None,
        allow_exec: bool,
    ) -> None:
        arguments = command("serve", scenario, keys, allow_exec)
        arguments += [f"--environment={environment}", f"--copies={copies}", f"--settings={json.dumps(settings or {})}"]
        self.arguments, self.copies = arguments, copies
        self.start()

    def start(self) -> None:
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the process
        # In a session of its own it outlives a Ctrl-C at the prompt. It ends when its input does.
        self.process = subprocess.Popen(
            self.arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.errors, start_new_session=True
        )
        self.interrupted = False
        self.close = weakref.finalize(self, stop, self.process, self.errors)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

        line = self.output.readline()
        if not line:
            raise self.failure()
        hello = json.loads(line)
        if hello["protocol"] != PROTOCOL:
            raise VirgaError(f"virga speaks protocol {hello['protocol']}, and this package {PROTOCOL}; update one")
        if said := self.said():
            warnings.warn(said, stacklevel=3)
        self.size, self.reach = hello["observation"], hello["reach"]
        self.actions, self.controls = hello["actions"], hello["controls"]

    def said(self) -> str:
        self.errors.seek(0)
        return self.errors.read().decode(errors="replace").strip()

    def failure(self) -> VirgaError:
        self.process.wait()
        error = VirgaError(self.said() or f"virga ended with status {self.process.returncode}")
        self.close()
        return error

    def reset(self, seed: int) -> Frame:
        if self.interrupted and self.close.alive:  # an answer may be half read
            self.close()
            self.start()
        return self.exchange(b"r" + (seed % 2**64).to_bytes(8, "little"))

    def step(self, actions: Any) -> Frame:
        numbers = np.asarray(actions, "<f4")
        if numbers.size != self.copies * max(1, self.controls):
            raise ValueError(f"{numbers.size} numbers are not an action for each of {self.copies} environments")
        return self.exchange(b"s" + numbers.tobytes())

    def exchange(self, request: bytes) -> Frame:
        n = self.copies
        rewards = 4 + 4 * n * self.size
        ended, masks = rewards + 4 * n, rewards + 5 * n
        if not self.close.alive:
            raise VirgaError("the environment is closed")
        if self.interrupted:
            raise VirgaError("a step was interrupted, so the episode is lost; call reset")
        self.interrupted = True
        try:
            self.input.write(request)
            self.input.flush()
        except BrokenPipeError:
            raise self.failure() from None
        data = bytearray(self.output.read(masks + n * self.actions))
        if len(data) < masks + n * self.actions:
            raise self.failure()
        more = int.from_bytes(data[:4], "little")
        metrics = json.loads(self.output.read(more)) if more else {}
        self.interrupted = False
        return Frame(
            np.ndarray((n, self.size), "<f4", data, 4),
            np.ndarray(n, "<f4", data, rewards),
            bytes(data[ended:masks]),
            np.ndarray((n, self.actions), np.int8, data, masks),
            metrics,
        )
