import html
import zipfile
from pathlib import Path

import pytest
import virga
from helpers import REPOSITORY, SCENARIOS, write_scenario


def test_the_table_has_a_row_for_each_replication():
    overrides = {"replications": 3, "policies.scheduler": ["fcfs", "mct"], "sweep": {"workload.load": [0.5, 0.9]}}
    table = virga.run(write_scenario(SCENARIOS["Dispatch"]), overrides)
    assert len(table) == 3 * 2 * 2
    assert list(table.columns[:3]) == ["label", "workload.load", "replication"]

    means_of_rows = table.groupby(["workload.load", "label"], sort=False).response_mean_s.mean()
    means_in_summary = [result["metrics"]["response_mean_s"]["mean"] for result in table.attrs["summary"]["results"]]
    assert list(means_of_rows) == pytest.approx(means_in_summary)


def test_a_missing_binary_is_named(monkeypatch):
    monkeypatch.setenv("VIRGA_BINARY", "nowhere/virga")
    with pytest.raises(virga.VirgaError, match="nowhere/virga"):
        virga.run("scenario.toml")


STUDY = {
    "name": "as a dict",
    "replications": 2,
    "hosts": [{"count": 2}],
    "workload": {"count": 20, "runtime": {"exponential": 10}},
    "workload.load": 0.9,
    "policies": {"scheduler": ["fcfs", "sjf"]},
    "output": {"tasks": "csv"},
}


def test_a_dict_gives_the_results_of_the_same_file():
    text = """
    replications = 2
    hosts = [{ count = 2 }]
    workload = { count = 20, runtime.exponential = 10, load = 0.9 }
    policies.scheduler = ["fcfs", "sjf"]
    """
    assert virga.run(STUDY).equals(virga.run(write_scenario(text)))


def test_a_dict_names_files_from_the_working_folder():
    Path("tasks.csv").write_text("arrival,runtime\n0,7\n")
    assert virga.run({"hosts": [{}], "workload": {"trace": Path("tasks.csv")}}).makespan_s[0] == 7


def test_stored_results_open_as_tables():
    runs = virga.run(STUDY)
    results = virga.load("results/as-a-dict")
    assert results.runs().equals(runs)

    tasks = results.tasks()
    responses = (tasks.finish_s - tasks.arrival_s).groupby([tasks.label, tasks.replication]).mean()
    assert list(responses) == pytest.approx(list(runs.response_mean_s))
    assert len(results.tasks("sjf", 1)) == 20

    curves = results.curves("fcfs", 0)
    assert curves[curves.curve == "response"].y.max() == 0.999

    estimate = results.estimates().set_index(["label", "metric"]).loc["sjf", "response_mean_s"]
    assert estimate.low < estimate["mean"] == pytest.approx(runs.response_mean_s[2:].mean())


def test_a_notebook_shows_the_finding_and_the_report():
    virga.run(STUDY, out="out")
    results = virga.load("out")
    assert results._repr_markdown_().startswith("**Finding:**")
    assert html.unescape(results.report._repr_html_()).count(Path("out/report.html").read_text()) == 1


def test_the_names_of_sites_stay_text():
    scenario = {
        "sites": [{"name": "007"}],
        "hosts": [{"site": "007"}],
        "workload": {"count": 1, "runtime": 1, "origin": "007"},
        "output": {"tasks": "csv"},
    }
    virga.run(scenario, out="out")
    tasks = virga.load("out").tasks()
    assert (tasks.origin[0], tasks.site[0]) == ("007", "007")


def test_the_results_of_the_first_release_open():
    results = virga.load(REPOSITORY / "scenarios/cli/testdata/version1/results")
    assert len(results.runs()) > 1 and len(results.curves()) > 10


@pytest.mark.parametrize("name", ["sites", "trainings", "tuning", "cell"])
def test_the_results_of_the_second_release_open(name):
    with zipfile.ZipFile(REPOSITORY / f"scenarios/cli/testdata/release2/results/{name}.zip") as archive:
        archive.extractall("stored")
    results = virga.load("stored")
    assert len(results.runs()) > 1 and len(results.curves()) > 10
    assert name != "sites" or len(results.tasks()) >= 16


def test_what_results_lack_is_named():
    virga.run(STUDY | {"output": {}}, out="out")
    with pytest.raises(virga.VirgaError, match="output.tasks"):
        virga.load("out").tasks()
    with pytest.raises(virga.VirgaError, match=r"the labels are \['fcfs', 'sjf'\]"):
        virga.load("out").curves("easy")
    with pytest.raises(virga.VirgaError, match="has no summary.json"):
        virga.load(".")


class Counting(virga.Placer):
    def __init__(self, name="choices"):
        self.name = name
        self.choices = []

    def place(self, hosts):
        self.choices.append((hosts.now, len(hosts)))
        return hosts[0]

    def own_metrics(self):
        return {self.name: len(self.choices)}

    def own_curves(self):
        return {"free_hosts": self.choices}


def test_a_policy_reports_its_own_figures():
    described = {
        "use": Counting,
        "metrics": {"choices": {"title": "choices made", "better": "lower"}},
        "curves": {"free_hosts": {"title": "Hosts with room", "x": "time", "x_unit": "s"}},
    }
    runs = virga.run(STUDY | {"headline": "choices"}, {"policies": {"placement": described}}, out="out")
    assert list(runs.choices) == [20, 20]
    curves = virga.load("out").curves(replication=0)
    assert len(curves[curves.curve == "free_hosts"]) == 20
    assert "choices made" in str(virga.load("out"))
    assert "Hosts with room" in Path("out/report.html").read_text()


def test_a_policy_cannot_replace_a_metric_of_the_run():
    with pytest.raises(virga.VirgaError, match='"makespan_s", which the run has already'):
        virga.run(STUDY, {"policies.placement": {"use": Counting, "options": {"name": "makespan_s"}}})


def test_a_class_does_not_let_other_programs_start():
    scenario = write_scenario(SCENARIOS["Dispatch"] + 'policies.scheduler = { use = "external", command = ["true"] }')
    with pytest.raises(virga.VirgaError, match=r"starts \['true'\]; if you trust that, add allow_exec=True"):
        virga.run(scenario, {"policies.placement": Counting})


def test_two_classes_can_decide_in_one_run():
    class FCFS(virga.Scheduler):
        def __init__(self):
            self.queue = []

        def schedule(self, view):
            self.queue += view.arrived
            while self.queue and (shares := view.place(self.queue[0])):
                view.start(self.queue.pop(0), shares)

    runs = virga.run(STUDY, {"policies": {"scheduler": ["fcfs", FCFS], "placement": Counting}})
    assert list(runs.response_mean_s[:2]) == list(runs.response_mean_s[2:])
