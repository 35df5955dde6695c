"""The base class for upload policies."""

from abc import abstractmethod
from dataclasses import dataclass

from ._connection import Connection, Message, from_message
from ._protocol import Policy, id_of


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A peer that the deciding peer is connected to."""

    id: int
    """The neighbour's index in the list of neighbours."""
    sent: int
    """Bit k is set if anything was sent to this neighbour k+1 ticks ago."""
    got: int
    """Bit k is set if anything was received from this neighbour k+1 ticks ago."""
    received: float
    """How much was received from this neighbour in the last tick."""
    eligible: bool
    """Whether this neighbour may be chosen."""


class Uploader(Policy):
    """Picks the neighbour that a peer uploads to. One instance may decide for many peers."""

    _slot = "upload"

    @abstractmethod
    def choose(self, neighbours: list[Neighbour], optimistic: bool) -> Neighbour | None:
        """Returns an eligible neighbour, or None to stay idle. An optimistic choice lasts for several ticks."""

    def _answer(self, message: Message, connection: Connection) -> Message:
        neighbours = [from_message(Neighbour, fields | {"id": i}) for i, fields in enumerate(message["neighbours"])]
        chosen = self.choose(neighbours, message["optimistic"])
        if chosen is None:
            return {"neighbour": None}
        return {"neighbour": id_of(chosen, "choose must return one of the neighbours")}
