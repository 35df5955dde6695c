"""Finds the virga command, and spells its arguments."""

import json
import os
import shutil
from collections.abc import Mapping
from typing import Any

PROTOCOL = 1

Path = str | os.PathLike[str]


class VirgaError(Exception):
    """Virga refused its input, or a run failed."""


def command(verb: str, scenario: Path, keys: Mapping[str, Any] | None, allow_exec: bool) -> list[str]:
    name = os.environ.get("VIRGA_BINARY") or "virga"
    binary = shutil.which(name)
    if binary is None:
        raise VirgaError(f"there is no program {name!r}; put virga on the PATH, or its path in VIRGA_BINARY")
    sets = [f"--set={key}={toml(value)}" for key, value in (keys or {}).items()]
    return [binary, verb, os.path.abspath(scenario), "--log-level=warn", f"--allow-exec={allow_exec}", *sets]


def toml(value: Any) -> str:
    """Writes one value on one line, which no TOML library offers."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{toml(str(key))} = {toml(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(toml, value)) + "]"
    if value is None:
        raise VirgaError("a scenario has no value for None; leave the key out")
    return json.dumps(value, ensure_ascii=False, default=os.fspath)
