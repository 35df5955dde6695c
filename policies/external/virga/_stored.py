"""Opens the results that a study has stored."""

import html
import json
import pathlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._command import Path, VirgaError

if TYPE_CHECKING:
    import pandas

# pandas is imported where it is used, because that takes longer than the whole run of many a policy.

Row = dict[str, Any]


def identity_of(result: Row) -> Row:
    """Returns the columns that name one entry of the summary's results."""
    identity = {"label": result["label"]}
    if result["case"]:
        identity["case"] = result["case"]
    return {**identity, **(result["sweep"] or {}), **result.get("tuned", {})}


def count_replications(result: Row) -> int:
    return len(result["runs"]) // int(result.get("trainings", 1))


def table_of_runs(summary: Row) -> "pandas.DataFrame":
    """Returns a table with a row for each combination and replication. A learner's is the mean over its trainings."""
    import pandas

    all_rows = []
    for result in summary["results"]:
        all_replications = range(count_replications(result))
        rows = [identity_of(result) | {"replication": replication} for replication in all_replications]
        for name, metric in result["metrics"].items():
            # A metric lists its replications only if some of them have no value for it.
            replications = metric.get("replications") or all_replications
            for replication, value in zip(replications, metric["values"]):
                rows[replication][name] = value
        all_rows += rows
    table = pandas.DataFrame(all_rows)
    table.attrs["summary"] = summary
    return table


@dataclass(frozen=True)
class Report:
    """The report of a study. A notebook shows it whole, with its charts."""

    path: pathlib.Path

    def _repr_html_(self) -> str:
        page = html.escape(self.path.read_text(encoding="utf-8"))
        style = "width: 100%; height: 800px; border: 0"
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'


class Results:
    """A results folder. A notebook shows it as the study's finding and its comparison table."""

    def __init__(self, folder: Path) -> None:
        self.folder = pathlib.Path(folder).resolve()
        try:
            self.summary: Row = json.loads((self.folder / "summary.json").read_bytes())
            """The content of summary.json."""
        except (FileNotFoundError, NotADirectoryError):
            raise VirgaError(
                f"{folder} has no summary.json; name a folder that a study has finished, like results/quickstart"
            ) from None
        self.report = Report(self.folder / "report.html")

    def runs(self) -> "pandas.DataFrame":
        """Returns the metrics of each run, in the table that `virga.run` returns."""
        return table_of_runs(self.summary)

    def estimates(self) -> "pandas.DataFrame":
        """Returns a row for each combination and metric, with its `mean` and its 95% interval from `low` to `high`."""
        import pandas

        rows = []
        for result in self.summary["results"]:
            for name, metric in result["metrics"].items():
                low, high = metric.get("ci95") or (float("nan"), float("nan"))
                rows.append(identity_of(result) | {"metric": name, "mean": metric["mean"], "low": low, "high": high})
        return pandas.DataFrame(rows)

    def curves(self, label: str | None = None, replication: int | None = None) -> "pandas.DataFrame":
        """Returns a row for each point of each curve, with the columns `curve`, `x` and `y`.

        It covers every run, or only those with the given label and replication.
        """
        import pandas

        tables = []
        for identity, folder in self._run_folders(label, replication):
            for name, curve in json.loads((folder / "run.json").read_bytes()).get("curves", {}).items():
                tables.append(pandas.DataFrame(identity | {"curve": name, "x": curve["x"], "y": curve["y"]}))
        if not tables:
            raise VirgaError("these runs have no curves")
        return pandas.concat(tables, ignore_index=True)

    def tasks(self, label: str | None = None, replication: int | None = None) -> "pandas.DataFrame":
        """Returns a row for each task of every run, or only of those with the given label and replication."""
        import pandas

        tables = []
        for identity, folder in self._run_folders(label, replication):
            tasks = read_tasks(folder)
            tables.append(pandas.concat([pandas.DataFrame(identity, tasks.index), tasks], axis="columns"))
        return pandas.concat(tables, ignore_index=True)

    def _run_folders(self, label: str | None, replication: int | None) -> list[tuple[Row, pathlib.Path]]:
        found = [
            (identity, self._runs_folder() / run)
            for identity, run in self._finished_runs()
            if label in (None, identity["label"]) and replication in (None, identity["replication"])
        ]
        if not found:
            labels = sorted({result["label"] for result in self.summary["results"]})
            raise VirgaError(f"no finished run has that label and replication; the labels are {labels}")
        return found

    def _finished_runs(self) -> Iterator[tuple[Row, str]]:
        for result in self.summary["results"]:
            absent = (result.get("failed") or []) + (result.get("missing") or [])
            for position, run in enumerate(result["runs"]):
                training, replication = divmod(position, count_replications(result))
                place = {"replication": replication} | ({"training": training} if "trainings" in result else {})
                if run not in absent:
                    yield identity_of(result) | place, run

    def _runs_folder(self) -> pathlib.Path:
        # The runs of a study that a later one has replaced stay where they were.
        is_replaced = self.folder.parent.name == "earlier" and not (self.folder / "runs").exists()
        return (self.folder.parents[1] if is_replaced else self.folder) / "runs"

    def _repr_markdown_(self) -> str:
        return (self.folder / "summary.md").read_text(encoding="utf-8")

    def __repr__(self) -> str:
        return f"virga.load({str(self.folder)!r})"

    def __str__(self) -> str:
        return self._repr_markdown_()


def read_tasks(run_folder: pathlib.Path) -> "pandas.DataFrame":
    import pandas

    if (run_folder / "tasks.parquet").exists():
        return pandas.read_parquet(run_folder / "tasks.parquet")
    if not (run_folder / "tasks.csv").exists():
        raise VirgaError('the study kept no tasks; run it with output.tasks = "csv"')
    # Names stay text even if they look like numbers, or like "NA".
    text_columns: Any = dict.fromkeys(["id", "source", "machine", "state", "reason", "user", "origin", "site"], str)
    return pandas.read_csv(run_folder / "tasks.csv", dtype=text_columns, keep_default_na=False, na_values=[""])


def load(folder: Path) -> Results:
    """Opens the results folder of a study, such as "results/quickstart"."""
    return Results(folder)
