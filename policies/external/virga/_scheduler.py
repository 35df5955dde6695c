"""A scheduler, and its view of the cluster. Times are seconds, lengths MI for each core, and memory bytes."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ._policies import Line, Message, Policy


@dataclass(frozen=True, slots=True)
class Task:
    """Its id is reused after it has ended. A real scheduler would know the estimate, and not the length."""

    id: int
    arrival: float
    length: float
    estimate: float
    cores: float
    memory: int
    priority: int
    user: int
    spans: bool
    deadline: float | None


@dataclass(frozen=True, slots=True)
class Machine:
    """One that takes no tasks has no cores, and one that is not open starts none now. Memory is None for no limit."""

    id: int
    mips: float
    cores: float
    memory: int | None
    free_cores: float
    free_memory: int | None
    open: bool

    def holds(self, task: Task) -> bool:
        """Whether the task may be queued here."""
        return task.cores <= self.cores and (self.memory is None or task.memory <= self.memory)


@dataclass(frozen=True, slots=True)
class Share:
    """How many of a task's cores a machine gives."""

    machine: int
    cores: float


@dataclass(frozen=True, slots=True)
class Forecast:
    on: list[Share]
    start: float
    finish: float


Where = Machine | int | Sequence[Share]


class View:
    """What has happened since the last call, questions about the cluster, and commands, which take effect at once."""

    def __init__(self, message: Message, line: Line, tasks: dict[int, Task]) -> None:
        self._line = line
        self.now: float = message["now"]
        self.finished = [tasks.pop(id) for id in message["finished"]]
        self.interrupted = [tasks[id] for id in message["interrupted"]]
        """Their hosts have failed. Those with a retry left have also arrived again."""
        self.arrived = [Task(**task) for task in message["arrived"]]
        self.changed: list[int] = message["changed"]
        """Machines that have come, gone, or changed speed."""
        tasks.update((task.id, task) for task in self.arrived)

    def _ask(self, question: str, task: Task | None = None) -> Message:
        self._line.send({"ask": question, "task": None if task is None else task.id})
        return self._line.receive()

    def machines(self) -> list[Machine]:
        return [Machine(**machine) for machine in self._ask("machines")["machines"]]

    def place(self, task: Task) -> list[Share]:
        """Where a task could start now; empty if nowhere."""
        return [Share(**share) for share in self._ask("place", task)["on"]]

    def best(self, task: Task, earliest: Literal["start", "finish"] = "finish") -> Forecast | None:
        """The queue in which a task would start or finish first, if any could take it."""
        best = self._ask(f"earliest-{earliest}", task)
        on = [Share(**share) for share in best["on"]]
        return Forecast(on, best["start"], best["finish"]) if on else None

    def hopeless(self, task: Task) -> bool:
        """Whether the machines that could have held a task have gone for good."""
        return bool(self._ask("hopeless", task)["hopeless"])

    def _give(self, verb: str, task: Task, on: Where) -> None:
        if isinstance(on, Sequence):
            shares = [{"machine": share.machine, "cores": share.cores} for share in on]
        else:
            shares = [{"machine": on.id if isinstance(on, Machine) else on}]
        self._line.send({"do": verb, "task": task.id, "on": shares})

    def start(self, task: Task, on: Where) -> None:
        """Runs a waiting task now, where there is room."""
        self._give("start", task, on)

    def enqueue(self, task: Task, on: Where) -> None:
        """Puts a waiting task in a machine's own queue."""
        self._give("enqueue", task, on)

    def reject(self, task: Task) -> None:
        self._give("reject", task, [])

    def preempt(self, task: Task) -> None:
        """Stops a running task, which is then waiting again."""
        self._give("preempt", task, [])

    def wake_at(self, time: float) -> None:
        """Asks for a call then, instead of any asked for before."""
        self._line.send({"do": "wake", "at": time})


class Scheduler(Policy):
    """Decides when and where tasks run."""

    _slot = "scheduler"

    @abstractmethod
    def schedule(self, view: View) -> None:
        """Is called when tasks arrive and, while some wait, when one finishes or a machine changes."""

    def _greeting(self) -> Message:
        self.__tasks: dict[int, Task] = {}
        return {}

    def _answer(self, message: Message, line: Line) -> Message:
        self.schedule(View(message, line, self.__tasks))
        return {"do": "done"}
