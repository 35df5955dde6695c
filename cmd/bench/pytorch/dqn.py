"""Times PyTorch's DQN updates on the networks of Virga's upload learner: dqn.py shared|convolutional.

The replay is held as ready-made tensors, which is the quickest way that we know. It prints updates a second.
"""

import copy
import sys
import time

import torch
from torch import Tensor, nn

NEIGHBOURS, HISTORY, BATCH, MEMORY = 9, 20, 32, 10_000


class Shared(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(7, 32), nn.ReLU(inplace=True), nn.Linear(32, 2))

    def forward(self, states: Tensor) -> Tensor:
        values, advantages = self.layers(states).unbind(2)
        mean = values.mean(1, keepdim=True)
        return torch.cat([mean + advantages, mean], 1)


def convolutional(as_products: bool) -> nn.Module:
    """The second layer's filters span a whole row, so it can also be written as a product."""
    first = [nn.Conv2d(2, 16, (1, 2)), nn.ReLU(inplace=True)]
    second = [Rows(), nn.Linear(16 * (HISTORY - 1), 32)] if as_products else [nn.Conv2d(16, 32, (1, HISTORY - 1))]
    head = [nn.ReLU(inplace=True), nn.Flatten(), nn.Linear(32 * NEIGHBOURS, 64), nn.ReLU(inplace=True)]
    return nn.Sequential(*first, *second, *head, nn.Linear(64, NEIGHBOURS + 1))


class Rows(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return maps.permute(0, 2, 3, 1).flatten(2)


def rate(online: nn.Module, states: Tensor) -> float:
    target = copy.deepcopy(online)
    adam = torch.optim.Adam(online.parameters(), lr=1e-3, fused=True)
    actions, rewards = torch.randint(NEIGHBOURS + 1, (MEMORY, 1)), torch.rand(MEMORY)
    barred = torch.rand(MEMORY, NEIGHBOURS + 1) < 0.1

    def update() -> None:
        rows = torch.randint(MEMORY - 1, (BATCH,))
        with torch.no_grad():
            wanted = rewards[rows] + 0.9 * target(states[rows + 1]).masked_fill_(barred[rows], -1e9).amax(1)
        loss = nn.functional.huber_loss(online(states[rows]).gather(1, actions[rows]).squeeze(1), wanted)
        adam.zero_grad()
        loss.backward()
        adam.step()

    for _ in range(100):
        update()
    started, updates = time.perf_counter(), 0
    while time.perf_counter() - started < 1:
        update()
        updates += 1
    return updates / (time.perf_counter() - started)


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    if sys.argv[1] == "shared":
        print(rate(Shared(), torch.rand(MEMORY, NEIGHBOURS, 7)))
        return
    bits = (torch.rand(MEMORY, 2, NEIGHBOURS, HISTORY) < 0.1).float()
    layouts = (bits, bits.contiguous(memory_format=torch.channels_last))
    print(max(rate(convolutional(as_products), states) for as_products in (False, True) for states in layouts))


if __name__ == "__main__":
    main()
