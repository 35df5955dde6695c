"""Policies in Python see GPUs."""

import gymnasium
import pytest
import virga

CLUSTER = {
    "replications": 1,
    "hosts": [
        {"cores": 64},
        {"count": 2, "gpus": 2, "gpu_type": "T4"},
        {"count": 2, "gpus": 4, "gpu_type": "V100"},
    ],
    "gpus": {"types": {"V100": {"speed": 2}}, "power": {"idle": 10, "peak": 100}},
    "workload": {
        "count": 300,
        "runtime": {"exponential": "10 min"},
        "gpus": {"choice": [0, 0.3, 0.5, 1, 2, 4]},
        "load": 0.6,
    },
}


def compare(slot, built_in, own, **overrides):
    table = virga.run(CLUSTER, {f"policies.{slot}": [built_in, own]} | overrides, audit=True)
    assert table.tasks_completed[0] == 300
    return table


def assert_equal(table):
    for metric in ["response_mean_s", "gpu_utilization", "energy_kwh"]:
        assert table[metric][0] == pytest.approx(table[metric][1], rel=1e-9)


class FirstCome(virga.Scheduler):
    """Finds the machine by the free share of each device, and asks Virga nothing else."""

    def __init__(self):
        self.queue = []

    def schedule(self, view):
        self.queue += view.arrived
        while self.queue:
            task = self.queue[0]
            fitting = [machine for machine in view.machines() if machine.holds(task) and has_room(machine, task)]
            assert [machine.id for machine in fitting] == [i for i, cores in enumerate(view.fits(task)) if cores]
            if not fitting:
                return
            view.start(self.queue.pop(0), fitting[0])


def has_room(machine, task):
    idle = sum(share == 1 for share in machine.free_gpus)
    return task.cores <= machine.free_cores and task.gpus <= (idle or max(machine.free_gpus, default=0))


@pytest.mark.parametrize("types", [["T4", "V100"], "v100"])
def test_a_scheduler_sees_devices_and_types(types):
    assert_equal(compare("scheduler", "fcfs", FirstCome, **{"workload.gpu_type": types}))


class FullestDevice(virga.Placer):
    sign = 1

    def place(self, hosts):
        host, need = hosts[0], hosts.task.gpus
        assert sum(host.free_gpus) + sum(host.held_gpus) == pytest.approx(host.hardware.gpus)
        if not 0 < need < 1:
            return host
        return host.on_gpu(min((self.sign * free, i) for i, free in enumerate(host.free_gpus) if free >= need)[1])


class EmptiestDevice(FullestDevice):
    sign = -1


def test_a_placer_picks_the_device():
    assert_equal(compare("placement", "first-fit", FullestDevice))
    spread = compare("placement", "first-fit", EmptiestDevice)
    assert spread.energy_kwh[1] > spread.energy_kwh[0]


class LatestFirst(virga.Scheduler):
    def __init__(self):
        self.stack = []
        self.left = None

    def schedule(self, view):
        for _ in view.finished:
            self.stack.pop()
        if view.arrived and self.stack:
            self.left = view.suspend(self.stack[-1]).length
        self.stack += view.arrived
        view.start(self.stack[-1], view.place(self.stack[-1]))

    def own_metrics(self):
        return {"left_mi": self.left}


def test_a_suspended_task_keeps_its_progress():
    scenario = {
        "hosts": [{"count": 2, "gpus": 1}],
        "workload": {"count": 2, "interarrival": 4, "runtime": 10, "gpus": 2, "gang": "pooled"},
        "recovery": {"resume": 1},
        "policies": {"scheduler": LatestFirst},
    }
    table = virga.run(scenario, audit=True)
    assert (table.makespan_s[0], table.left_mi[0]) == (21, 6000)


def test_an_agent_is_offered_only_the_machines_with_its_gpus():
    env = gymnasium.make("virga/Dispatch-v0", scenario=CLUSTER, facts="all")
    _, info = env.reset(seed=1)
    needs = set()
    while "metrics" not in info:
        facts, mask = info["facts"], info["action_mask"]
        needs.add(facts["task_gpus"])
        assert list(mask) == [facts["task_gpus"] <= gpus for gpus in [0, 2, 2, 4, 4]]
        assert facts["machine_gpus"][4] == 4
        *_, info = env.step(4)
    env.close()
    assert needs == {0, 0.3, 0.5, 1, 2, 4}


class CountsGPUs(virga.Consolidator):
    def consolidate(self, plan):
        self.gpus = sum(vm.gpus for host in plan.hosts for vm in host.vms)

    def own_metrics(self):
        return {"gpus_of_vms": self.gpus}


@pytest.mark.filterwarnings("ignore:.*would migrate in no time")
def test_a_consolidator_sees_the_gpus_of_vms():
    scenario = {
        "hosts": [{"gpus": 4}],
        "vms": [{"gpus": 3}],
        "workload": {"count": 1, "runtime": "10 min", "gpus": 1},
        "policies": {"consolidation": CountsGPUs},
    }
    assert virga.run(scenario).gpus_of_vms[0] == 3
