"""Any call with any arguments gives a result that can be read, or an ordinary exception.

A panic is no `Exception`, and so fails here, as a crash would.
"""

import contextlib
import inspect
import itertools

import numpy as np
import pytest

import serrate
from serrate import program as p

ORDINARY = (TypeError, ValueError, LookupError, ArithmeticError, MemoryError, BufferError)
CALLS_FOR_EACH_METHOD = 40


@pytest.fixture
def arrays(make):
    ragged, grid = make([[1, 0], [], [2]]), make(np.arange(6.0).reshape(3, 2))
    empty = [make([]), make([[], []]), make(np.zeros((0, 2))), make(np.zeros((3, 0), int))]
    return [
        *(ragged, ragged > 0, ragged.cast("bfloat16"), ragged[:0], ragged.with_lengths([1, 2])),
        *(grid, grid[:1], grid[:, :1], grid[:1, :1], grid.cast("uint8"), grid.with_lengths([0, 3])),
        *(make([2, 0, 1]), make([-1]), make([True, False, True]), make([2**64 - 1]), *empty),
    ]


@pytest.fixture
def things(arrays, device):
    ragged, grid = arrays[0], arrays[5]
    checked, items = ragged.checked_below(3), p.zip(ragged)
    return [
        *arrays,
        *(ragged.offsets, checked, serrate.TransposedPattern(checked, 3), grid.bags(checked)),
        *(serrate.Selection.filter(ragged), serrate.Grouping(ragged, 3), grid.wrapping()),
        serrate.SparseMatrix(ragged, ragged, 3),
        serrate.table({"a": ragged, "b": grid}),
        *(items, items.pairs(), items.count(), items.any(bool_of), items.first()),
    ]


def bool_of(value):
    return value > 0


def plain_things():
    numbers = [0, 1, 2, 3, -1, 2**62, 2**64 - 1, 0.5, float("nan"), True]
    others = [None, "a", "int8", slice(1, None), (), (..., 0), [], [[0]], bool_of]
    return [*numbers, *others, serrate.Bins.uniform(2, 0, 1), serrate.array([0], device="cpu")]


def read(result):
    if isinstance(result, tuple):
        return [read(each) for each in result]
    if isinstance(result, (p.Expr, p.Maybe, p.Sequence, p.Filling)):
        return repr(p.eval(result, step_by_step=True))
    return repr(result.sum() if isinstance(result, serrate.Bags) else result)


def methods_of(thing):
    special = ["__getitem__", "__floordiv__", "__rmod__", "__pow__", "__lt__", "__arrow_c_array__"]
    for name in [*(name for name in dir(type(thing)) if not name.startswith("_")), *special]:
        if callable(getattr(type(thing), name, None)):
            yield getattr(thing, name)


def test_every_method(things, rng):
    arguments, tried = things + plain_things(), 0
    for method in itertools.chain(*map(methods_of, things)):
        parameters = inspect.signature(method).parameters.values()
        count = sum(it.kind != it.KEYWORD_ONLY for it in parameters)
        for _ in range(CALLS_FOR_EACH_METHOD if count else 1):
            with contextlib.suppress(*ORDINARY):
                read(method(*(arguments[at] for at in rng.integers(len(arguments), size=count))))
                tried += 1
    assert tried > 2000


def test_every_pair_of_shapes(arrays):
    names = ["add", "filter", "row_take", "row_dot", "gather", "__getitem__", "with_lengths"]
    worked = set()
    for name, a, b in itertools.product(names, arrays, arrays):
        with contextlib.suppress(*ORDINARY):
            getattr(a, name)(b).flatten().tolist()
            worked.add(name)
    assert worked == set(names)
