"""Opens the models that Virga trains."""

import hashlib
import json
import os
from typing import Any

import numpy as np
import safetensors
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from ._binary import Path, VirgaError

FORMAT = 1

Array = NDArray[np.float32]


class Model:
    """A model.safetensors: its `tensors`, its `notes`, and its `networks`, which calling it runs."""

    def __init__(self, path: Path) -> None:
        try:
            with safetensors.safe_open(os.fspath(path), "np") as file:  # type: ignore[no-untyped-call, unused-ignore]
                self.notes: dict[str, str] = file.metadata() or {}
                self.tensors: dict[str, Array] = {name: file.get_tensor(name) for name in sorted(file.keys())}
        except safetensors.SafetensorError as error:
            raise VirgaError(f"{path} is not a whole safetensors file: {error}") from None
        if not 1 <= int(self.notes.get("format_version", 0)) <= FORMAT:
            raise VirgaError(f"{path} is not one of Virga's models, or needs a newer package")
        if hashlib.sha256(b"".join(t.tobytes() for t in self.tensors.values())).hexdigest() != self.notes["sha256"]:
            raise VirgaError(f"{path} is damaged; copy it again")
        self.networks: dict[str, Any] = json.loads(self.notes.get("networks", "{}"))

    def __call__(self, inputs: ArrayLike, network: str | None = None) -> Array:
        """Gives the outputs for one sample, or for each row of a batch. A model's only network need not be named."""
        if network is None and len(self.networks) == 1:
            (network,) = self.networks
        if network not in self.networks:
            raise VirgaError(f"name one of the model's networks: {sorted(self.networks)}")
        given = np.asarray(inputs, np.float32)
        x = np.atleast_2d(given)
        samples = len(x)
        for i, layer in enumerate(self.networks[network]["layers"]):
            if layer["type"] == "relu":
                x = np.maximum(x, 0)
            elif layer["type"] == "each":
                x = x.reshape(-1, layer["inputs"])
            elif layer["type"] == "duel":
                pairs = x.reshape(samples, -1, 2)
                mean = pairs[:, :, :1].mean(axis=1)
                x = np.hstack([mean + pairs[:, :, 1], mean])
            else:
                rows = patches(x, layer) if layer["type"] == "convolution" else x
                out = rows @ self.tensors[f"{network}.{i}.weight"] + self.tensors[f"{network}.{i}.bias"]
                x = out.reshape(len(x), -1)
        return x if given.ndim > 1 else x.ravel()


def patches(images: Array, layer: dict[str, Any]) -> Array:
    """Makes a row of each place of the kernel: its pixels row by row, each with all its channels."""
    above, beside = layer["padding"]
    padded = np.pad(
        images.reshape(len(images), *layer["image"], -1), ((0, 0), (above, above), (beside, beside), (0, 0))
    )
    windows = sliding_window_view(padded, tuple(layer["kernel"]), (1, 2)).transpose(0, 1, 2, 4, 5, 3)  # type: ignore[call-overload, unused-ignore]
    rows: Array = windows.reshape(-1, windows[0, 0, 0].size)
    return rows
