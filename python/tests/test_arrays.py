"""Making, showing and keeping arrays."""

import gc
import threading

import numpy as np
import pytest
from support import run_alone

import serrate


def test_lists_keep_their_types_and_depth(make):
    for data, dtype, shape in [
        ([], "float64", (0,)),
        ([[], []], "float64", (2, None)),
        ([[True], []], "bool", (2, None)),
        ([[1], [2.5]], "float64", (2, None)),
        ([[[]], [], [[2**63]]], "uint64", (3, None, None)),
    ]:
        x = make(data)
        assert (x.tolist(), x.dtype, x.shape) == (data, dtype, shape)
    assert make([np.ones(2, "int8"), np.zeros(0), np.ones(1, "int8")]).dtype == "int8"
    assert make([range(2), (5,), make([7])]).tolist() == [[0, 1], [5], [7]]
    assert make([[2**53 + 1]], "int64").tolist() == [[2**53 + 1]]


@pytest.mark.parametrize(
    ("data", "error", "said"),
    [
        ([[1], 2], ValueError, "both rows and something else"),
        ([[1, None]], TypeError, "not NoneType"),
        ([["1"]], TypeError, "not str"),
        ([1j], TypeError, "not complex"),
        ([2**64], OverflowError, "does not fit 64 bits"),
        (np.ma.array([1, 2], mask=[0, 1]), ValueError, "filled"),
        (np.array(["a"]), TypeError, "not <U1"),
        (np.array(1.0), TypeError, "at least one axis"),
        ({1: 2}, TypeError, "made of dict"),
    ],
)
def test_what_makes_no_array(data, error, said, make):
    with pytest.raises(error, match=said):
        make(data)


def test_a_list_that_holds_itself(make):
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="deep"):
        make(endless)


def test_array_copies_and_asarray_shares():
    values = np.arange(3)
    copy, shared = serrate.array(values, device="cpu"), serrate.asarray(values)
    values[0] = 9
    assert (copy[0], shared[0]) == (0, 9)


def test_constructors(device):
    x = serrate.from_offsets([1, 2, 3], [0, 2, 2, 3], device=device)
    assert x.tolist() == serrate.from_lengths(x.flatten(), [2, 0, 1]).tolist() == [[1, 2], [], [3]]
    assert serrate.full(x.offsets, 0.5).tolist() == [[0.5, 0.5], [], [0.5]]
    assert serrate.zeros((2, 1), bool, device).tolist() == [[False], [False]]
    assert serrate.arange(2, 4, device=device).tolist() == [2, 3]
    with pytest.raises(ValueError, match="row 1 would run backwards"):
        serrate.from_offsets([1, 2, 3], [0, 3, 2], device=device)
    with pytest.raises(ValueError, match="expected 4 values, found 3"):
        serrate.from_lengths([1, 2, 3], [4], device=device)
    with pytest.raises(MemoryError):
        serrate.zeros(2**60, "int8", device)


def test_repr_is_short_and_in_pythons_words(make, device):
    assert repr(make([[0.1, 2], []], "float32")) == (
        f"<serrate.Array [[0.1, 2.0], []] of float32[2, var] on {device}>"
    )
    assert "[True, False]" in repr(make([True, False]))
    large = repr(serrate.arange(10**4, device=device).as_pitched(100, 100))
    assert (
        large.startswith("<serrate.Array [[0, 1, 2, ..., 97, 98, 99], [100,") and len(large) < 400
    )


def test_a_view_keeps_its_owner_alive(device):
    view = serrate.arange(2**16, device=device).as_pitched(2**8, 2**8)[3][1:3]
    gc.collect()
    others = [serrate.zeros(2**16, "int64", device) for _ in range(4)]
    assert view.tolist() == [769, 770] and len(others) == 4


def test_other_threads_run_during_a_call():
    """With so long a turn, the other thread gets one only if the call gives the lock up."""
    printed = run_alone("""
        import sys, threading, serrate
        values, go, turns = serrate.arange(2**18, device="cpu"), threading.Event(), []
        thread = threading.Thread(target=lambda: (go.wait(), turns.append(1)))
        thread.start()
        sys.setswitchinterval(1000)
        go.set()
        for _ in range(100):
            if not turns:
                values.row_argsort()
        print(turns)
    """)
    assert printed == "[1]"


def test_threads_share_arrays(make):
    x, totals = make([[1, 2], [3]]), {}

    def add(number):
        totals[number] = [(x + number).row_sum().tolist() for _ in range(20)]

    threads = [threading.Thread(target=add, args=(number,)) for number in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert totals == {number: [[3 + 2 * number, 3 + number]] * 20 for number in range(4)}


def test_the_cpu_works_in_a_forked_child():
    printed = run_alone("""
        import os, serrate
        values = serrate.arange(2**20, device="cpu")
        total = (values + 1).row_sum()[0]
        if os.fork() == 0:
            os._exit(0 if (values + 1).row_sum()[0] == total else 1)
        print(os.wait()[1])
    """)
    assert printed == "0"


def test_devices():
    assert serrate.Device("cpu") == serrate.Device.cpu() and not serrate.Device("cpu").is_cuda
    with pytest.raises(ValueError, match="use cpu, cuda or cuda:N"):
        serrate.Device("gpu")
    with pytest.raises(RuntimeError, match="GPU"):
        serrate.Device("cuda:99")


def test_lists_of_integers_are_never_rounded(make):
    hashes = [[2**63 + 1], [1]]
    for rows in [hashes, [np.array(row) for row in hashes]]:
        assert (make(rows).dtype, make(rows).tolist()) == (np.uint64, hashes)
    assert make([np.uint64(2**53 + 1), -1]).tolist() == [2**53 + 1, -1]
    with pytest.raises(OverflowError, match="dtype=float"):
        make([2**63 + 1, -1])
