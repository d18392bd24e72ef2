"""Every test runs on the device that `--device` names. `gpu/` and `stand_in/` run only by name."""

import zlib

import numpy as np
import pytest

import serrate


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", help="cpu, cuda or cuda:N")


@pytest.fixture(scope="session")
def device(request):
    return serrate.Device(request.config.getoption("--device"))


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a failure repeats."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def make(device):
    return lambda data, dtype=None: serrate.array(data, dtype, device)
