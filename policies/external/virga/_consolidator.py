"""The base class for consolidators, and the plan in which they move VMs."""

from abc import abstractmethod
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ._connection import Connection, Message, from_message
from ._hardware import VM, Hardware, hardware_of_hosts
from ._protocol import Policy, require
from ._signals import GridView


@dataclass(eq=False, slots=True)
class PlannedHost:
    """A host as it will be once the moves under way, and those planned so far, have ended."""

    id: int
    hardware: Hardware = field(repr=False)
    awake: bool
    """Whether it is neither asleep nor down."""
    vms: tuple[VM, ...] = field(repr=False)
    """Its VMs. A move replaces this tuple, so you can move VMs while you loop over it."""
    demand: float
    """The MIPS that its VMs want."""

    @property
    def utilization(self) -> float:
        """Its demand, as a share of its capacity. It may exceed 1."""
        return self.demand / self.hardware.capacity

    @property
    def history(self) -> NDArray[np.float64]:
        """The utilization that its present VMs would have caused in each of the last rounds. The present comes last."""
        total = np.zeros(max((len(vm.history) for vm in self.vms), default=0))
        for vm in self.vms:
            total[len(total) - len(vm.history) :] += vm.history
        return total / self.hardware.capacity

    def added_watts(self, mips: float) -> float:
        """Returns how much its power would rise if so many more MIPS were wanted, with any cost of being awake."""
        return self.hardware.added_watts(self.demand, mips, not self.vms)

    def _set_vms(self, vms: tuple[VM, ...]) -> None:
        self.vms = vms
        self.demand = sum(vm.demand for vm in vms)


class Plan(GridView):
    """The moves of one round. Each shows at once in the hosts, and they all start when the round ends."""

    def __init__(self, now: float, hosts: list[PlannedHost], connection: Connection) -> None:
        self.now = now
        """The simulated time, in seconds."""
        self.hosts = hosts
        """All the hosts, by their ids."""
        self._connection = connection
        self._host_by_vm = {vm.id: host for host in hosts for vm in host.vms}
        self._origins: list[tuple[VM, PlannedHost]] = []

    def host_of(self, vm: VM) -> PlannedHost:
        """Returns the host that the plan now has a VM on."""
        return self._host_by_vm[require(vm, VM, "host_of needs a VM").id]

    def targets(self, vm: VM, occupied: bool = False) -> list[PlannedHost]:
        """Returns the other hosts that have room for a VM, or with `occupied` only those that have VMs.

        The list is empty if the VM cannot move. A host gets back the room of a departing VM only when that has left.
        """
        answer = self._connection.ask("targets", vm=require(vm, VM, "targets needs a VM").id, occupied=occupied)
        return [self.hosts[host] for host in answer["hosts"]]

    def move(self, vm: VM, host: PlannedHost) -> None:
        """Plans to move a VM to one of its `targets`."""
        require(vm, VM, "move needs a VM first")
        require(host, PlannedHost, "move needs one of the plan's hosts second")
        self._connection.send({"do": "move", "vm": vm.id, "host": host.id})
        self._origins.append((vm, self.host_of(vm)))
        self._put(vm, host)

    def undo(self, moves: int = 1) -> None:
        """Takes back the last so many moves."""
        self._connection.send({"do": "undo", "moves": moves})
        for _ in range(min(moves, len(self._origins))):
            self._put(*self._origins.pop())

    def close(self, host: PlannedHost) -> None:
        """Keeps a host out of all `targets` for the rest of this round."""
        self._connection.send({"do": "close", "host": require(host, PlannedHost, "close needs a host").id})

    def _put(self, vm: VM, host: PlannedHost) -> None:
        origin = self._host_by_vm[vm.id]
        origin._set_vms(tuple(other for other in origin.vms if other.id != vm.id))
        host._set_vms((*host.vms, vm))
        self._host_by_vm[vm.id] = host


class Consolidator(Policy):
    """Decides which VMs migrate, and where to."""

    _slot = "consolidation"

    period: float = 300
    """The seconds between two rounds. The first round is at time 0."""
    history_length: int = 30
    """The number of rounds for which each VM's demand is kept."""

    @abstractmethod
    def consolidate(self, plan: Plan) -> None:
        """Plans the moves of one round."""

    def _greeting(self) -> Message:
        # The record is made here because a subclass's __init__ need not call that of its base class.
        self.__histories: dict[int, list[float]] = {}
        return {"period": self.period}

    def _answer(self, message: Message, connection: Connection) -> Message:
        hosts = []
        for number, (fields, hardware) in enumerate(zip(message["hosts"], hardware_of_hosts(connection))):
            vms = tuple(self.__with_history(vm) for vm in fields["vms"])
            hosts.append(PlannedHost(number, hardware, fields["awake"], vms, sum(vm.demand for vm in vms)))
        self.__histories = {vm.id: vm.history for host in hosts for vm in host.vms}
        self.consolidate(Plan(message["now"], hosts, connection))
        return {"do": "done"}

    def __with_history(self, vm: Message) -> VM:
        history = [*self.__histories.get(vm["id"], ()), vm["demand"]][-max(1, self.history_length) :]
        return from_message(VM, vm | {"history": history})
