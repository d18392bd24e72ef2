"""Order, release and contexts, on the stand-in driver.

Its streams run only when something waits for them, and it faults on freed memory. So a missing
order gives a wrong value, and an early free an error. ctypes plays the other library.
"""

import ctypes
import weakref
from ctypes import byref, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest
from support import run_alone

import serrate
from serrate import _native

DRIVER = ctypes.CDLL("libcuda.so.1")
NON_BLOCKING, COUNT = 1, 100
BYTES = c_size_t(4 * COUNT)


def call(name, *arguments):
    assert getattr(DRIVER, name)(*arguments) == 0, name


def made(name, *arguments, kind=c_void_p):
    handle = kind()
    call(name, byref(handle), *arguments)
    return handle


def waits():
    census = (c_uint64 * 5)()
    call("serrate_stand_in_census", census)
    return census[1]


@pytest.fixture(autouse=True)
def gpu():
    device = serrate.Device.cuda(0)
    call("cuCtxSetCurrent", made("cuDevicePrimaryCtxRetain", 0))
    return device


@pytest.fixture
def stream():
    return made("cuStreamCreate", NON_BLOCKING)


class Foreign:
    """Memory that is filled with sevens on a stream, and zeroed when the object goes."""

    def __init__(self, stream):
        self.address = made("cuMemAlloc_v2", BYTES)
        call("cuMemsetD32Async", self.address, 7, c_size_t(COUNT), stream)
        weakref.finalize(self, overwrite, self.address, stream)
        self.__cuda_array_interface__ = {
            "version": 3,
            "typestr": "<i4",
            "shape": (COUNT,),
            "data": (self.address.value, False),
            "stream": stream.value,
        }


def overwrite(address, stream):
    call("cuMemsetD32Async", address, 0, c_size_t(COUNT), stream)
    call("cuStreamSynchronize", stream)


def queue_copy(address, stream):
    """Gives a function that waits for the copy, and gives its values."""
    copy = made("cuMemAlloc_v2", BYTES)
    call("cuMemcpyDtoDAsync_v2", copy, c_void_p(address), BYTES, stream)

    def values():
        call("cuStreamSynchronize", stream)
        found = np.empty(COUNT, "int32")
        call("cuMemcpyDtoH_v2", c_void_p(found.ctypes.data), copy, BYTES)
        return found.tolist()

    return values


def test_dlpack_orders_the_consumers_stream_and_does_not_wait(gpu, stream):
    x = serrate.full(COUNT, 3, "int32", gpu) + 4
    before = waits()
    capsule = x.__dlpack__(stream=stream.value)
    assert waits() == before and capsule is not None
    assert queue_copy(x.address, stream)() == [7] * COUNT


@pytest.mark.parametrize(
    "lend", [lambda x: x.__dlpack__(stream=-1), lambda x: x.__cuda_array_interface__]
)
def test_lent_memory_outlasts_the_work_of_any_stream(lend, gpu, stream):
    x = serrate.full(COUNT, 7, "int32", gpu)
    gpu.synchronize()
    loan, values = lend(x[:]), queue_copy(x.address, stream)
    del x, loan
    gpu.synchronize()
    assert values() == [7] * COUNT


def test_foreign_memory_is_read_after_it_is_written_and_before_it_is_released(stream):
    foreign = Foreign(stream)
    alive, x = weakref.ref(foreign), serrate.asarray(foreign)
    assert x.address == foreign.address.value
    del foreign
    total = x.row_sum()
    assert alive() is not None
    del x
    assert alive() is None and total.tolist() == [7 * COUNT]


def test_dlpack_between_two_streams(gpu):
    other = gpu.new_stream()
    theirs = serrate.full(COUNT, 3, "int32", other) + 4
    ours = serrate.from_dlpack(theirs, device=gpu)
    assert (ours.device, ours.address) == (gpu, theirs.address)
    total = ours.row_sum()
    del ours, theirs
    other.synchronize()
    assert total.tolist() == [7 * COUNT]


def test_the_cuda_array_interface_describes_padding_and_strides(gpu):
    x = serrate.array(np.arange(6).reshape(2, 3), "int16", gpu) + 0
    described = x.__cuda_array_interface__
    assert (described["shape"], described["strides"], described["typestr"]) == (
        (2, 3),
        (32, 2),
        "<i2",
    )
    assert described["stream"] == gpu.raw_stream and x[:0].__cuda_array_interface__["data"] == (
        0,
        False,
    )
    turned = type(
        "Turned",
        (),
        {"__cuda_array_interface__": described | {"shape": (3, 2), "strides": (2, 32)}},
    )
    assert serrate.asarray(turned()).tolist() == [[0, 3], [1, 4], [2, 5]]
    with pytest.raises(ValueError, match="allocation ends"):
        serrate.asarray(
            type("Long", (), {"__cuda_array_interface__": described | {"shape": (2**20, 3)}})()
        )
    assert not hasattr(serrate.array([[1], []], device=gpu), "__cuda_array_interface__")


def test_work_on_a_borrowed_stream_never_waits(gpu, stream):
    """These are the calls of which `serrate.torch` is made."""
    theirs = gpu._on_stream(stream.value)
    dense, out = (serrate.full((COUNT // 2, 2), value, "float32", gpu) for value in (1, 0))
    pattern = serrate.array([[0, 1]] * (COUNT // 2), device=theirs).checked_below(COUNT // 2)
    transposed = serrate.TransposedPattern(pattern, COUNT // 2)
    gpu.synchronize()

    def step():
        x = _native.from_dlpack(dense.__dlpack__(stream=-1), theirs)
        shares = x.head_dots(x, pattern, 2).run_softmax(pattern.offsets)
        x.transposed_bags(transposed).weighted_by_head(shares).sum().repeat_rows(pattern.offsets)
        _native.copy_into(x.bags(pattern).weighted_by_head(shares).sum(), out.__dlpack__(stream=-1))

    before = waits()
    step()
    assert waits() == before and not out.to_numpy().any()
    call("cuStreamSynchronize", stream)
    assert out.to_numpy().all()


@pytest.mark.parametrize("callers", [None, 0, 1])
def test_the_callers_context_is_put_back(callers):
    context = c_void_p() if callers is None else made("cuDevicePrimaryCtxRetain", callers)
    call("cuCtxSetCurrent", context)
    x = serrate.array([[1.0, 2.0]], device="cuda:0" if callers == 1 else "cuda:1")
    loan = x.flatten().__dlpack__()
    assert (x.row_sum().tolist(), x.histogram(serrate.Bins.uniform(1, 0, 9)).values()) == ([3], [2])
    del x, loan
    assert made("cuCtxGetCurrent").value == context.value


def test_importing_and_the_cpu_leave_the_driver_unopened():
    printed = run_alone("""
        import serrate
        serrate.array([[1]], device="cpu").row_sum()
        print("libcuda" in open("/proc/self/maps").read())
        print(serrate.array([1]).device, "libcuda" in open("/proc/self/maps").read())
    """)
    assert printed.split() == ["False", "cuda:0", "True"]


def test_a_forked_child_gets_a_clear_error():
    printed = run_alone("""
        import os, serrate
        x = serrate.array([[1, 2]])
        if os.fork() == 0:
            for use in [x.row_sum, x.tolist, lambda: serrate.array([1]), lambda: serrate.Device.cuda(1)]:
                try:
                    use()
                except RuntimeError as error:
                    print(error, flush=True)
            del x, use
            os._exit(serrate.array([[1, 2]], device="cpu").row_sum()[0])
        print(os.waitstatus_to_exitcode(os.wait()[1]), x.row_sum()[0])
    """)
    assert printed.count("forked after CUDA started") == 4 and printed.endswith("3 3")
