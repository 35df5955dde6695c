import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]
ROOT = PACKAGE.parents[1]


@pytest.fixture(scope="session", autouse=True)
def binary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    subprocess.run(["go", "build", "-o", folder, "./cmd/virga"], cwd=ROOT, check=True)
    os.environ["PATH"] = os.pathsep.join([str(folder), os.path.dirname(sys.executable), os.environ["PATH"]])
    os.environ["PYTHONPATH"] = str(PACKAGE)
    os.environ.pop("VIRGA_BINARY", None)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_text(text)
    return name


def external(script, **keys):
    return {"use": "external", "command": [sys.executable, write("mine.py", "import virga\n" + script)], **keys}


def data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs ../shared/data/{name}")
    return path


def follow(page):
    """Saves each block of a tutorial that begins with its file's name, and gives its commands."""
    text = (ROOT / "docs" / "tutorials" / page).read_text()
    for block, name in re.findall(r"```\w+\n(# (\S+\.(?:py|toml))\n.*?)```", text, re.DOTALL):
        write(name, block)
    return re.findall(r"^(?:virga|python3) .*", "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)), re.MULTILINE)
