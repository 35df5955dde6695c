"""Runs or tunes a study, and returns its results as a pandas table."""

import json
import os
import subprocess
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _relay
from ._command import STANDARD_INPUT, Path, VirgaError, command_line, inline_toml
from ._in_process import PolicyServer, Serve, serving
from ._protocol import Policy
from ._search import Search
from ._stored import table_of_runs

if TYPE_CHECKING:
    import pandas


def run(
    scenario: Path | Mapping[str, Any],
    set: Mapping[str, Any] | None = None,
    *,
    out: Path | None = None,
    jobs: int | None = None,
    audit: bool = False,
    force: bool = False,
    allow_exec: bool = False,
    figures: bool = False,
) -> "pandas.DataFrame":
    """Runs `virga run` on a scenario, and returns a table with a row for each combination and replication.

    The scenario is the path of a file, or a dict with the same keys. `set` overrides keys of the scenario, which are
    written with dots as for --set. The other arguments are the command's flags of the same names.

    Wherever a policy is named, a subclass of `Policy` may stand instead. It then runs inside this process.

    The table's columns are `label`, `case` if the study has cases, the keys of the sweep, `replication`, and the
    metrics. The study's whole summary is in the table's `attrs["summary"]`.
    """
    flags = {"audit": audit, "force": force, "figures": figures}
    return carry_out("run", scenario, set, out=out, jobs=jobs, allow_exec=allow_exec, flags=flags)


def tune(
    scenario: Path | Mapping[str, Any],
    set: Mapping[str, Any] | None = None,
    *,
    out: Path | None = None,
    jobs: int | None = None,
    audit: bool = False,
    force: bool = False,
    allow_exec: bool = False,
    figures: bool = False,
) -> "pandas.DataFrame":
    """Runs `virga tune` on a scenario that has a table `tune`. The arguments are those of `run`.

    It returns the table that `run` would for the winners, with a column for each tuned key. That column is empty where
    a policy does not have the key, or has no winner. Each result in `attrs["summary"]` has the course of its `search`.
    It raises VirgaError if no policy has a winner.
    """
    flags = {"audit": audit, "force": force, "figures": figures}
    return carry_out("tune", scenario, set, out=out, jobs=jobs, allow_exec=allow_exec, flags=flags)


def carry_out(
    subcommand: str,
    scenario: Path | Mapping[str, Any],
    overrides: Mapping[str, Any] | None,
    *,
    out: Path | None,
    jobs: int | None,
    allow_exec: bool,
    flags: Mapping[str, bool],
) -> "pandas.DataFrame":
    """Runs a command that prints the summary of a study, and returns the table of its runs."""
    classes: dict[str, Serve] = {}
    study = Study.of(with_relays(scenario, classes), with_relays(overrides or {}, classes))
    if classes and not allow_exec:
        study.refuse_other_programs()

    arguments = study.command(subcommand, allow_exec or bool(classes))
    arguments += [f"--{name}={value}" for name, value in flags.items()]
    if out is not None:
        arguments.append(f"--out={os.fspath(out)}")
    if jobs is not None or classes:
        # Python runs one thread at a time, and a debugger is confusing if it stops several.
        arguments.append(f"--jobs={1 if jobs is None else jobs}")
    if classes:
        with serving(classes) as server:
            ended = run_to_end(arguments, study.text, server)
    else:
        ended = run_to_end(arguments, study.text)
    summary = output_of(ended)
    if ended.stderr:
        warnings.warn(ended.stderr.strip(), stacklevel=3)
    return table_of_runs(summary)


@dataclass(frozen=True)
class Study:
    """A scenario and its overrides, in the form that the command takes."""

    path: Path
    text: str
    """The scenario, if it comes through the standard input."""
    overrides: Mapping[str, Any]

    @classmethod
    def of(cls, scenario: Path | Mapping[str, Any], overrides: Mapping[str, Any]) -> "Study":
        if not isinstance(scenario, Mapping):
            return cls(scenario, "", overrides)
        # A key with dots may reach into a table that another key gives whole, which only an override can do.
        dotted = {key: value for key, value in scenario.items() if "." in key}
        lines = [f"{inline_toml(key)} = {inline_toml(value)}\n" for key, value in scenario.items() if key not in dotted]
        return cls(STANDARD_INPUT, "".join(lines), {**dotted, **overrides})

    def command(self, subcommand: str, allow_exec: bool) -> list[str]:
        return [*command_line(subcommand, self.path, self.overrides, allow_exec), "--json"]

    def refuse_other_programs(self) -> None:
        """Makes sure that the permission to start the relays lets no other program start."""
        for program in output_of(run_to_end(self.command("check", False), self.text))["programs"]:
            if program[:-1] != relay_command():
                raise VirgaError(f"the scenario starts {program}; if you trust that, add allow_exec=True")


def relay_command() -> list[str]:
    return [sys.executable, "-I", _relay.__file__]


def is_policy_class(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, Policy)


def with_relays(value: Any, classes: dict[str, Serve]) -> Any:
    """Returns a copy of a scenario's value in which each policy class has become a program, and lists the classes."""
    if isinstance(value, Policy):
        name = type(value).__name__
        raise VirgaError(
            f'each run makes its own {name}, so give the class, like {{"use": {name}, "options": {{...}}}}'
        )
    if is_policy_class(value):
        value = {"use": value}
    if isinstance(value, list | tuple):
        return [with_relays(member, classes) for member in value]
    if not isinstance(value, Mapping):
        return value
    if not is_policy_class(value.get("use")):
        return {key: with_relays(member, classes) for key, member in value.items()}
    policy = value["use"]
    name = f"{policy.__name__} {len(classes)}"
    classes[name] = policy._serve
    defaults: dict[str, Any] = {"search": {}} if issubclass(policy, Search) else {}
    return {"label": policy.__name__, **defaults, **value, "use": "external", "command": [*relay_command(), name]}


def run_to_end(
    arguments: list[str], scenario_text: str, server: PolicyServer | None = None
) -> "subprocess.CompletedProcess[str]":
    """Runs virga, and returns how it ended."""
    pipe = subprocess.PIPE
    environment = server.environment() if server else None
    with subprocess.Popen(
        arguments, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, encoding="utf-8", errors="replace"
    ) as process:
        if server:
            server.virga = process
        try:
            output, error_output = process.communicate(scenario_text)
        except BaseException:
            # Unlike a kill, this lets virga store its finished runs and end the programs of its policies.
            process.terminate()
            process.communicate()
            raise
    return subprocess.CompletedProcess(arguments, process.returncode, output, error_output)


def output_of(ended: "subprocess.CompletedProcess[str]") -> Any:
    """Returns the JSON that virga has printed. It raises VirgaError if virga has failed."""
    if ended.returncode != 0:
        raise VirgaError(ended.stderr.strip())
    return json.loads(ended.stdout)
