"""Runs a study, and gives its results as a table."""

import json
import os
import subprocess
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._binary import Path, VirgaError, command

if TYPE_CHECKING:
    import pandas


def run(
    scenario: Path,
    set: Mapping[str, Any] | None = None,
    *,
    out: Path | None = None,
    jobs: int | None = None,
    audit: bool = False,
    force: bool = False,
    allow_exec: bool = False,
) -> "pandas.DataFrame":
    """Does `virga run`, and gives a row for each combination and replication.

    The columns are label, case if there are any, the sweep's keys, replication, and the metrics.
    `set` has dotted keys, as for --set. The whole summary is in the table's `attrs["summary"]`.
    """
    import pandas  # takes longer than many a policy's whole run

    arguments = [*command("run", scenario, set, allow_exec), "--json", f"--audit={audit}", f"--force={force}"]
    if out is not None:
        arguments.append(f"--out={os.fspath(out)}")
    if jobs is not None:
        arguments.append(f"--jobs={jobs}")
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace") as process:
        try:
            output, said = process.communicate()
        except BaseException:
            process.terminate()  # unlike a kill, this lets it store its runs and end its policies
            process.communicate()
            raise
    if process.returncode != 0:
        raise VirgaError(said.strip())
    if said:
        warnings.warn(said.strip(), stacklevel=2)
    summary = json.loads(output)
    table = pandas.DataFrame([row for result in summary["results"] for row in rows(result)])
    table.attrs["summary"] = summary
    return table


def rows(result: dict[str, Any]) -> list[dict[str, Any]]:
    names = {"label": result["label"]} | ({"case": result["case"]} if result["case"] else {}) | (result["sweep"] or {})
    table = [names | {"replication": i} for i in range(len(result["runs"]))]
    for name, metric in result["metrics"].items():
        for i, value in zip(metric.get("replications") or range(len(table)), metric["values"]):
            table[i][name] = value
    return table
