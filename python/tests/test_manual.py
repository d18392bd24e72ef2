"""The manual's code runs, and the package's own examples."""

import doctest
import re
from pathlib import Path

import pytest

import serrate

ROOT = Path(__file__).parents[2]
BLOCKS = [
    pytest.param(code, id=f"{page} {number}", marks=pytest.mark.torch if "torch" in code else ())
    for page in ("README.md", "docs/python.md")
    for number, code in enumerate(re.findall(r"(?s)```python\n(.*?)```", (ROOT / page).read_text()))
]
# Its blocks build on each other.
CLUSTER = "".join(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/cluster.md").read_text()))


@pytest.mark.parametrize("code", [*BLOCKS, pytest.param(CLUSTER, id="docs/cluster.md")])
def test_code(code, tmp_path, monkeypatch):
    assert "assert" in code
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})  # noqa: S102


@pytest.mark.parametrize("module", [serrate, serrate.program])
def test_docstrings(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed
