"""The classes that a policy derives from. A script ends by calling `main` on its own."""

import json
import os
import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._binary import PROTOCOL

Message = dict[str, Any]


def plain(value: Any) -> Any:
    """Lets NumPy's and PyTorch's numbers into JSON."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a policy cannot answer with a {type(value).__name__}")


class Line:
    """The process's standard input and output. Whatever else is printed goes to standard error instead."""

    def __init__(self) -> None:
        self.output = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self.encode = json.JSONEncoder(default=plain, allow_nan=False).encode

    def send(self, message: Message) -> None:
        self.output.write(self.encode(message) + "\n")

    def receive(self) -> Message:
        self.output.flush()
        line = sys.stdin.buffer.readline()
        if not line:
            raise SystemExit
        message: Message = json.loads(line)
        return message


class Policy(ABC):
    """Is made once for each run, with the scenario's `options` as its arguments."""

    seed: int
    """The run's. It is set before `__init__`, as is `random`."""
    random: random.Random

    _slot: ClassVar[str | None] = None

    @classmethod
    def main(cls) -> None:
        """Serves one run, and ends the program."""
        if sys.stdin.isatty():
            raise SystemExit('Virga starts this itself: { use = "external", command = ["python3", "THIS.py"] }')
        line = Line()
        hello = line.receive()
        if cls._slot not in (None, hello["slot"]):
            raise SystemExit(f"{cls.__name__} is a policy for {cls._slot}, not for {hello['slot']}")
        policy = cls.__new__(cls)
        policy.seed, policy.random = hello["seed"], random.Random(hello["seed"])
        cls.__init__(policy, **hello["options"])
        line.send({"protocol": PROTOCOL} | policy._greeting())
        while True:
            line.send(policy._answer(line.receive(), line))

    def _greeting(self) -> Message:
        return {}

    @abstractmethod
    def _answer(self, message: Message, line: Line) -> Message: ...


@dataclass(frozen=True, slots=True)
class Host:
    """One that fits, with what it would have left: MIPS for a VM or cores for a task, and bytes, or None for no limit."""

    id: int
    cpu_left: float
    memory_left: int | None


class Placer(Policy):
    """Picks the host for each VM or, where there are none, for each task."""

    _slot = "placement"

    @abstractmethod
    def place(self, hosts: list[Host]) -> Host | None:
        """Gives one of the hosts, of which there is at least one, or None to take none."""

    def _answer(self, message: Message, line: Line) -> Message:
        host = self.place([Host(**host) for host in message["hosts"]])
        return {"host": None if host is None else host.id}


@dataclass(frozen=True, slots=True)
class Bid:
    id: int
    price: float
    bundle: tuple[float, ...]
    cost: float
    """Of the bundle, to the seller."""


@dataclass(frozen=True, slots=True)
class Auction:
    """Its lists, like a bid's bundle, are by resource. The bids are in order of arrival."""

    resources: list[str]
    capacity: list[float]
    unit_cost: list[float]
    bids: list[Bid]


class Mechanism(Policy):
    """Decides who wins an auction, and what they pay."""

    _slot = "auction"

    @abstractmethod
    def clear(self, auction: Auction) -> Mapping[Bid, float]:
        """Gives each winner's payment."""

    def _answer(self, message: Message, line: Line) -> Message:
        costs = message["unit_cost"]
        bids = [
            Bid(i, bid["price"], tuple(bid["bundle"]), sum(amount * cost for amount, cost in zip(bid["bundle"], costs)))
            for i, bid in enumerate(message["bids"])
        ]
        payments = self.clear(Auction(message["resources"], message["capacity"], costs, bids))
        return {"payments": {bid.id: payment for bid, payment in payments.items()}}


@dataclass(frozen=True, slots=True)
class Neighbour:
    """Bit k of `sent` and `got` is set if anything went that way k+1 ticks ago. `received` is of the last tick."""

    id: int
    sent: int
    got: int
    received: float
    eligible: bool


class Uploader(Policy):
    """Picks whom a peer uploads to. One may serve many peers."""

    _slot = "upload"

    @abstractmethod
    def choose(self, neighbours: list[Neighbour], optimistic: bool) -> Neighbour | None:
        """Gives an eligible neighbour, or None to idle. An optimistic choice lasts for several ticks."""

    def _answer(self, message: Message, line: Line) -> Message:
        chosen = self.choose([Neighbour(i, **n) for i, n in enumerate(message["neighbours"])], message["optimistic"])
        return {"neighbour": None if chosen is None else chosen.id}


class Agent(Policy):
    """Acts in a study as it did in an environment, with the same observations and actions."""

    environment: str
    """Its name in lower case, such as "dispatch"."""
    settings: Mapping[str, Any] = {}

    @abstractmethod
    def act(self, observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> ArrayLike: ...

    def _greeting(self) -> Message:
        return {"environment": self.environment, "settings": dict(self.settings)}

    def _answer(self, message: Message, line: Line) -> Message:
        action = self.act(np.array(message["observation"], np.float32), np.array(message["mask"], np.bool_))
        return {"action": np.asarray(action, np.float32).ravel()}
