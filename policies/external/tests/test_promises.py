"""promises.txt lists what programs may rely on. Add to it, and never take a line out."""

import dataclasses
import inspect
from pathlib import Path

import virga


def parameters(name, function):
    names = [p for p in inspect.signature(function).parameters if p != "self"]
    return [name] + [f"{name}({position}: {p})" for position, p in enumerate(names)]


def surface():
    for name in virga.__all__:
        thing = getattr(virga, name)
        if inspect.isfunction(thing):
            yield from parameters(name, thing)
            continue
        yield name
        if dataclasses.is_dataclass(thing):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(thing))
        for owner in (base for base in thing.__mro__ if base.__module__.startswith("virga")):
            for key, member in vars(owner).items():
                if inspect.isfunction(member) and (key == "__init__" or not key.startswith("_")):
                    yield from parameters(f"{name}.{key}", member)
                elif not key.startswith("_"):
                    yield f"{name}.{key}"


def test_all_that_was_promised_is_still_there():
    promised, now = set(Path(__file__).with_name("promises.txt").read_text().splitlines()), set(surface())
    assert not promised - now, "these have gone or changed"
    assert not now - promised, "these are new; if they are to be kept for good, add them to promises.txt"
