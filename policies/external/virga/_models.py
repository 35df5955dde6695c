"""Opens the models that Virga trains, and runs their networks in NumPy."""

import hashlib
import json
import os
from typing import Any

import numpy as np
import safetensors
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from ._command import Path, VirgaError

NEWEST_FORMAT_VERSION = 1

Array = NDArray[np.float32]
Layer = dict[str, Any]


class Model:
    """The content of a model.safetensors file. Calling the model runs one of its networks."""

    def __init__(self, path: Path) -> None:
        notes, tensors = read_safetensors(path)
        if not 1 <= int(notes.get("format_version", 0)) <= NEWEST_FORMAT_VERSION:
            raise VirgaError(f"{path} is not one of Virga's models, or needs a newer package")
        data = b"".join(tensor.tobytes() for tensor in tensors.values())
        if hashlib.sha256(data).hexdigest() != notes["sha256"]:
            raise VirgaError(f"{path} is damaged; copy it again")

        self.tensors: dict[str, Array] = tensors
        """The model's matrices, by name."""
        self.notes: dict[str, str] = notes
        """The file's metadata, which says what the model is and what it was trained on."""
        self.networks: dict[str, Any] = json.loads(notes.get("networks", "{}"))
        """The description of each network, by name."""

    def __call__(self, inputs: ArrayLike, network: str | None = None) -> Array:
        """Returns a network's outputs for one sample, or for each row of a batch.

        If the model has only one network, that network need not be named.
        """
        if network is None and len(self.networks) == 1:
            network = next(iter(self.networks))
        if network not in self.networks:
            raise VirgaError(f"name one of the model's networks: {sorted(self.networks)}")

        given = np.asarray(inputs, np.float32)
        values = np.atleast_2d(given)
        samples = len(values)
        for index, layer in enumerate(self.networks[network]["layers"]):
            values = self._run_layer(f"{network}.{index}", layer, values, samples)
        is_batch = given.ndim > 1
        return values if is_batch else values.ravel()

    def _run_layer(self, name: str, layer: Layer, inputs: Array, samples: int) -> Array:
        match layer["type"]:
            case "relu":
                return np.maximum(inputs, 0)
            case "each":
                # A sample is a set of members, and each member becomes a row of its own.
                return inputs.reshape(-1, layer["inputs"])
            case "duel":
                return combine_dueling(inputs, samples)
            case "convolution":
                pixels = self._run_dense(name, extract_patches(inputs, layer))
                return pixels.reshape(len(inputs), -1)
            case _:
                return self._run_dense(name, inputs).reshape(len(inputs), -1)

    def _run_dense(self, name: str, inputs: Array) -> Array:
        return inputs @ self.tensors[f"{name}.weight"] + self.tensors[f"{name}.bias"]


def read_safetensors(path: Path) -> tuple[dict[str, str], dict[str, Array]]:
    """Returns a file's metadata, and its tensors in the order of their names. Virga stores them in that order."""
    try:
        with safetensors.safe_open(os.fspath(path), "np") as file:  # type: ignore[no-untyped-call, unused-ignore]
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in sorted(file.keys())}
    except safetensors.SafetensorError as error:
        raise VirgaError(f"{path} is not a whole safetensors file: {error}") from None
    return metadata, tensors


def combine_dueling(member_rows: Array, samples: int) -> Array:
    """Runs the last layer of a dueling network, whose input has a value and an advantage for each member of a sample.

    A sample's outputs are its mean value plus each member's advantage, and last the mean value alone.
    """
    members = member_rows.reshape(samples, -1, 2)
    mean_values = members[:, :, 0].mean(axis=1, keepdims=True)
    advantages = members[:, :, 1]
    return np.hstack([mean_values + advantages, mean_values])


def extract_patches(flat_images: Array, layer: Layer) -> Array:
    """Returns a row for each position of a convolution's kernel in each image.

    The row holds the pixels under the kernel, row by row, and each pixel holds all its channels.
    """
    height, width = layer["image"]
    images = flat_images.reshape(len(flat_images), height, width, -1)

    # The axes of the windows are: image, row, column, channel, row in the kernel, and column in the kernel.
    kernel = tuple(layer["kernel"])
    windows = sliding_window_view(images, kernel, axis=(1, 2))  # type: ignore[call-overload, unused-ignore]
    channels_last = np.moveaxis(windows, 3, -1)
    patch_size = channels_last[0, 0, 0].size
    patches: Array = channels_last.reshape(-1, patch_size)
    return patches
