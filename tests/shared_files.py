"""Reference data from outside the project, read where it lies."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not beside the checkout")
    return path


def shared_lines(name):
    return [json.loads(line) for line in shared(name).read_text().splitlines()]
