import glob
import subprocess

import numpy as np
import pytest
import virga
from conftest import external, write
from test_environments import SCENARIOS

LEARNERS = {
    "reinforce": ("Workflow", 'scheduler={use="reinforce", episodes=400}'),
    "hgt": ("Weights", 'scheduler={use="hgt-marl-cs-pso", episodes=2, updates=2}'),
    "dqn": ("Upload", 'upload={use="dqn", episodes=20}'),
    "convolutional": ("Upload", 'upload={use="dqn", network="convolutional", episodes=1}'),
}


def train(learner):
    scenario, policy = LEARNERS[learner]
    subprocess.run(["virga", "train", write("s.toml", SCENARIOS[scenario]), "--set=policies." + policy], check=True)
    return glob.glob("results/s/models/*/model.safetensors")[0]


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_outputs_are_those_that_go_gave(learner):
    model = virga.Model(train(learner))
    assert model.networks
    for name, network in model.networks.items():
        inputs = np.sin(np.arange(network["inputs"]))
        assert any(network["probe"])
        assert model(inputs, name) == pytest.approx(network["probe"], rel=1e-4, abs=1e-5)
        assert model([0 * inputs, inputs], name)[1] == pytest.approx(network["probe"], rel=1e-4, abs=1e-5)


def test_a_model_plans_in_python_as_it_does_in_go():
    path = train("reinforce")
    script = f"""
class Planner(virga.Agent):
    environment = "workflow"
    model = virga.Model({path!r})
    def act(self, observation, mask):
        return self.model(observation.reshape(-1, 15)).argmax()
Planner.main()"""
    keys = {"replications": 4, "policies.scheduler": [{"use": "reinforce", "model": path}, external(script)]}
    makespans = virga.run("s.toml", keys, allow_exec=True, out="both").makespan_s
    assert list(makespans[:4]) == list(makespans[4:])


def test_damage_is_found():
    with open(train("dqn"), "rb") as file, open("damaged", "wb") as damaged:
        damaged.write(file.read()[:-4] + bytes(4))
    with pytest.raises(virga.VirgaError, match="damaged"):
        virga.Model("damaged")
