import gc

import gymnasium
import numpy as np
import pytest
import virga
from conftest import external, write
from gymnasium.utils.env_checker import check_env

VMS = "vms = [{ count = 4, mips.cycle = [500, 1000, 2000], cores.cycle = [1, 2], power = { idle = 1, peak = 3 } }]\n"
TASKS = "workload = { count = 60, runtime.exponential = 10, cores.choice = [1, 2], load = 0.6 }\n"
SCENARIOS = {
    "Dispatch": VMS + TASKS,
    "Workflow": VMS + "workload.workflows = { tasks = 20, ccr = 1 }\nnetwork.bandwidth = '10 MB/s'",
    "Weights": VMS + TASKS,
    "Autoscaling": "until = '2 h'\nvms = [{ scale.max = 6 }]\nworkload = { interarrival.exponential = 9, runtime = 20 }",
    "Upload": "swarm = { trials = 20 }",
    "Service": "users = { count = 20, steps = 60 }",
}


def make(name, **arguments):
    return gymnasium.make(f"virga/{name}-v0", scenario=write("s.toml", SCENARIOS[name]), **arguments)


def play(env, act, seed=1):
    (observation, info), rewards, over = env.reset(seed=seed), [], False
    while not over:
        observation, reward, terminated, truncated, info = env.step(act(observation, info.get("action_mask")))
        over = terminated or truncated
        rewards.append(reward)
    return rewards, info["metrics"]


def soonest(observation, mask):
    return np.where(mask, observation[2::3], np.inf).argmin()


@pytest.mark.parametrize("name", SCENARIOS)
def test_check_env(name):
    with make(name) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_vector_form_is_the_single_one_many_times(name):
    with make(name) as env:
        action = np.full(3, 0.5) if name == "Weights" else 1
        rewards, metrics = play(env, lambda *_: action)
        assert rewards == play(env, lambda *_: action)[0] != play(env, lambda *_: action, seed=2)[0]
    envs = gymnasium.make_vec(f"virga/{name}-v0", 3, scenario="s.toml")
    envs.reset(seed=1)
    steps = [envs.step(np.array([action] * 3)) for _ in range(len(rewards) + 1)]
    envs.close()
    assert [step[1][0] for step in steps] == [*rewards, 0] != [step[1][1] for step in steps]
    assert steps[-2][2][0] or steps[-2][3][0]
    assert {name: steps[-2][4]["metrics"][name][0] for name in metrics} == metrics
    assert steps[-1][0] in envs.observation_space


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_number_of_cores_changes_no_step(name, monkeypatch):
    def steps(cores):
        monkeypatch.setenv("GOMAXPROCS", cores)
        envs = gymnasium.make_vec(f"virga/{name}-v0", 50, scenario=write("s.toml", SCENARIOS[name]))
        envs.reset(seed=1)
        envs.action_space.seed(1)
        seen = [[part.tolist() for part in envs.step(envs.action_space.sample())[:4]] for _ in range(120)]
        envs.close()
        return seen

    assert steps("1") == steps("3")


@pytest.mark.filterwarnings("error")
def test_a_vector_that_cannot_start_gives_one_error():
    with pytest.raises(virga.VirgaError, match="no such file"):
        gymnasium.make_vec("virga/Dispatch-v0", 2, scenario="missing.toml")
    gc.collect()


def test_dispatch_is_rewarded_by_response_time():
    with make("Dispatch") as env:
        rewards, metrics = play(env, soonest)
    assert -np.mean(rewards) == pytest.approx(metrics["response_mean_s"], rel=1e-5)


def test_a_plan_as_hefts_earns_nothing():
    with make("Workflow") as env:
        assert not any(play(env, lambda observation, _: observation[3::15].argmin())[0])
        assert sum(play(env, lambda *_: 0)[0]) < 0


def test_a_users_fit_leads_uphill():
    def uphill(observation, _):
        return np.argmax([observation[4], -observation[4], observation[5], -observation[5]])

    with make("Service", set={"users.feedback": "utility"}) as env:
        assert np.mean([play(env, uphill, seed)[1]["reward_mean"] for seed in range(20)]) > 0.3


def test_an_agent_acts_in_a_study_as_in_its_environment():
    script = """
import numpy
class Soonest(virga.Agent):
    environment = "dispatch"
    def act(self, observation, mask):
        return numpy.where(mask, observation[2::3], numpy.inf).argmin()
Soonest.main()"""
    table = virga.run(
        write("s.toml", SCENARIOS["Dispatch"]), {"policies.scheduler": ["mct", external(script)]}, allow_exec=True
    )
    assert table.response_mean_s[0] == table.response_mean_s[1]


def test_faults_are_named():
    with pytest.raises(virga.VirgaError, match="is for the slot upload"):
        gymnasium.make("virga/Upload-v0", scenario=write("s.toml", SCENARIOS["Dispatch"]))
    with pytest.raises(virga.VirgaError, match='did you mean "period"'):
        make("Autoscaling", settings={"perod": 5})
    with make("Dispatch") as env:
        env.reset()
        with pytest.raises(virga.VirgaError, match="the action 9"):
            env.step(9)


def test_a_users_rewards_add_up():
    with make("Service") as env:
        rewards, metrics = play(env, lambda *_: 0)
    assert np.mean(rewards) == pytest.approx(metrics["reward_mean"])


def test_an_interrupted_step_needs_a_reset():
    class Interrupting:
        def read(self, _):
            raise KeyboardInterrupt

    with make("Dispatch") as env:
        first = env.reset(seed=1)[0]
        env.unwrapped._server.output = Interrupting()
        with pytest.raises(KeyboardInterrupt):
            env.step(1)
        with pytest.raises(virga.VirgaError, match="call reset"):
            env.step(1)
        assert list(env.reset(seed=1)[0]) == list(first)
