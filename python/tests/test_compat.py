"""Programs written against each release keep working."""

import runpy
from pathlib import Path

import pytest

COMPAT = Path(__file__).parents[2] / "tests/compat"
PROGRAMS = [
    pytest.param(
        path,
        id=str(path.relative_to(COMPAT)),
        marks=pytest.mark.torch if "import torch" in path.read_text() else (),
    )
    for path in sorted(COMPAT.glob("*/*.py"))
]
assert PROGRAMS


@pytest.mark.parametrize("path", PROGRAMS)
def test_program(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path), run_name="__main__")
