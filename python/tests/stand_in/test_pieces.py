"""What only the stand-in driver can show of `map_files` and of Dask's questions."""

import ctypes
import pickle

import numpy as np
import pytest
from dask.sizeof import sizeof
from dask.tokenize import tokenize

import serrate

DRIVER = ctypes.CDLL("libcuda.so.1")
MEGABYTE = 2**20


def driver_calls():
    census = (ctypes.c_uint64 * 5)()
    assert DRIVER.serrate_stand_in_census(census) == 0
    return census[0]


@pytest.fixture
def small_gpu():
    device = serrate.Device.cuda(0)
    device.release_unused_memory()
    assert DRIVER.serrate_stand_in_limit_memory(ctypes.c_size_t(3 * MEGABYTE)) == 0
    yield device
    assert DRIVER.serrate_stand_in_limit_memory(ctypes.c_size_t(-1)) == 0


def test_a_row_group_larger_than_the_gpu_is_halved(small_gpu, tmp_path):
    numbers, path = np.arange(MEGABYTE // 2), tmp_path / "numbers.arrow"
    serrate.write(serrate.table({"n": numbers}, device="cpu"), path)
    total, pieces = serrate.map_files(
        lambda table: ((table.n * 2).row_sum()[0], 1), path, device=small_gpu
    )
    # The whole fails as it is uploaded, and a half within the function.
    assert (total, pieces) == (2 * numbers.sum(), 4)


def test_a_token_and_a_size_ask_nothing_of_the_gpu():
    x = serrate.array([[1.0], [2.0, 3.0]])
    things = [x, serrate.table({"x": x}), x.histogram(serrate.Bins.uniform(2, 0, 4))]
    before = driver_calls()
    assert all(tokenize(thing) and sizeof(thing) for thing in things)
    assert driver_calls() == before
    pickle.dumps(things)
    assert driver_calls() > before
