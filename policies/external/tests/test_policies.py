import json
import subprocess

import pandas
import pytest
import virga
from conftest import data, external, follow, write

FCFS = """
import collections
class FCFS(virga.Scheduler):
    def __init__(self):
        self.queue = collections.deque()
    def schedule(self, view):
        self.queue.extend(view.arrived)
        while self.queue and (on := view.place(self.queue[0])):
            view.start(self.queue.popleft(), on)
FCFS.main()
"""

MCT = """
class MCT(virga.Scheduler):
    def schedule(self, view):
        print("this must not get in the way")
        for task in view.arrived:
            view.enqueue(task, view.best(task).on)
MCT.main()
"""

PLACER = """
class Fit(virga.Placer):
    def __init__(self, model):
        self.pick = {"best": min, "worst": max}[model]
    def place(self, hosts):
        return self.pick(hosts, key=lambda host: host.cpu_left)
Fit.main()
"""

POSTED = """
class Posted(virga.Mechanism):
    def clear(self, auction):
        left, payments = auction.capacity, {}
        for bid in auction.bids:
            after = [room - amount for room, amount in zip(left, bid.bundle)]
            if bid.price >= 2 * bid.cost and min(after) >= 0:
                left, payments[bid] = after, 2 * bid.cost
        return payments
Posted.main()
"""

REPAY = """
class Repay(virga.Uploader):
    def choose(self, neighbours, optimistic):
        return next((n for n in neighbours if n.eligible and n.got & 1), None)
Repay.main()
"""

TASKS = """
hosts = [{ count = 4, cores.cycle = [2, 4], mips.cycle = [1000, 2500, 1500], power = { idle = 1, peak = 3 } }]
workload = { count = 300, runtime.exponential = 10, cores.choice = [1, 2], load = 0.8 }
"""
BIDS = "market = { bidders = 50, demand.cpu.uniform = [1, 8], bid.uniform = [1, 30], unit_cost.cpu = 1, capacity.cpu = 60 }"


def same(table):
    metrics = table.drop(columns="label")
    assert len(metrics.columns) > 4
    pandas.testing.assert_series_equal(metrics.iloc[0], metrics.iloc[1], check_exact=True, check_names=False)


def test_fcfs_equals_the_built_in_one_on_das2():
    keys = {"workload.trace": data("traces/swf/DAS2-fs1-2003-1.swf.gz"), "policies.scheduler": ["fcfs", external(FCFS)]}
    table = virga.run(write("das.toml", "hosts = [{ count = 32, cores = 2 }]"), keys, allow_exec=True, audit=True)
    assert table.tasks_completed[1] == 38_294 and table.wait_mean_s[1] > 100
    same(table)


@pytest.mark.parametrize(
    ("scenario", "slot", "builtin", "script", "options"),
    [
        (TASKS, "scheduler", "mct", MCT, {}),
        (TASKS.replace("count = 4,", "count = 4, failures = { mtbf = 99, mttr = 9 },"), "scheduler", "fcfs", FCFS, {}),
        (TASKS, "placement", "worst-fit", PLACER, {"model": "worst"}),
        (BIDS, "auction", "posted-price", POSTED, {}),
        ("swarm = { peers = 2, trials = 30, opponents.random = 1 }", "upload", "tit-for-tat", REPAY, {}),
    ],
    ids=["mct", "failures", "placer", "mechanism", "uploader"],
)
def test_each_kind_equals_its_built_in_twin(scenario, slot, builtin, script, options):
    keys = {f"policies.{slot}": [builtin, external(script, options=options)]}
    same(virga.run(write("s.toml", scenario), keys, allow_exec=True))


def test_a_traceback_is_shown():
    with pytest.raises(virga.VirgaError, match=r'(?s)"external" ended before the run did.*mine.py.*ZeroDivisionError'):
        virga.run(
            write("s.toml", TASKS),
            {"policies.scheduler": external(MCT.replace("view.arrived", "1/0"))},
            allow_exec=True,
        )


def test_the_table_has_a_row_for_each_replication():
    keys = {"replications": 3, "policies.scheduler": ["fcfs", "mct"], "sweep": {"workload.load": [0.5, 0.9]}}
    table = virga.run(write("s.toml", TASKS), keys)
    means = table.groupby(["workload.load", "label"], sort=False).response_mean_s.mean()
    assert len(table) == 12 and list(table.columns[:3]) == ["label", "workload.load", "replication"]
    assert list(means) == pytest.approx(
        [r["metrics"]["response_mean_s"]["mean"] for r in table.attrs["summary"]["results"]]
    )


def test_a_missing_binary_is_named(monkeypatch):
    monkeypatch.setenv("VIRGA_BINARY", "nowhere/virga")
    with pytest.raises(virga.VirgaError, match="nowhere/virga"):
        virga.run("s.toml")


def test_the_tutorial():
    for command in follow("python.md"):
        subprocess.run(command, shell=True, check=True)
    with open("results/study/summary.json") as file:
        means = {r["label"]: r["metrics"]["response_mean_s"]["mean"] for r in json.load(file)["results"]}
    assert means["mine"] < means["fcfs"]
