"""The base class for auction mechanisms."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from ._connection import Connection, Message
from ._protocol import Policy, id_of, mistake


@dataclass(frozen=True, slots=True)
class Bid:
    """An offer of a price for a bundle of resources."""

    id: int
    """The bid's index in `Auction.bids`."""
    price: float
    bundle: tuple[float, ...]
    """The amount of each resource, in the order of `Auction.resources`."""
    cost: float
    """What the bundle costs the seller."""


@dataclass(frozen=True, slots=True)
class Auction:
    """The resources that are for sale, and the bids for them."""

    resources: list[str]
    """The names of the resources. `capacity` and `unit_cost` list them in the same order."""
    capacity: list[float]
    unit_cost: list[float]
    bids: list[Bid]
    """The bids, in the order of their arrival."""


class Mechanism(Policy):
    """Decides who wins an auction, and what the winners pay."""

    _slot = "auction"

    @abstractmethod
    def clear(self, auction: Auction) -> Mapping[Bid, float]:
        """Returns the payment for each winning bid. A bid that is left out loses."""

    def _answer(self, message: Message, connection: Connection) -> Message:
        unit_costs = message["unit_cost"]
        bids = []
        for index, fields in enumerate(message["bids"]):
            bundle = tuple(fields["bundle"])
            cost = sum(amount * unit_cost for amount, unit_cost in zip(bundle, unit_costs))
            bids.append(Bid(index, fields["price"], bundle, cost))
        payments = self.clear(Auction(message["resources"], message["capacity"], unit_costs, bids))
        rule = "clear must return a dict from the winning bids to their payments"
        if not hasattr(payments, "items"):
            raise mistake(payments, rule)
        return {"payments": {id_of(bid, rule): payment for bid, payment in payments.items()}}
