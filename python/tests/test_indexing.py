"""Square brackets, against NumPy for rectangles and Awkward for the rest."""

import itertools

import awkward as ak
import numpy as np
import pytest
from support import draw, draw_rows

BOUNDS = [None, 0, 2, -1, -3, 10**30]
SLICES = [slice(*it) for it in itertools.product(BOUNDS, BOUNDS, [None, 2, -1, -2])]


def plain(thing):
    return thing.tolist() if hasattr(thing, "tolist") else thing


@pytest.fixture
def rows(rng):
    return [row.tolist() for row in draw_rows(rng, "int64")]


def test_slices_follow_pythons(rows, make):
    x, nested = make(rows), [rows[:5], [], rows[5:]]
    deep = make(nested)
    for key in SLICES:
        assert x[key].tolist() == rows[key]
        assert x[:, key].tolist() == [row[key] for row in rows]
        assert deep[:, key].tolist() == [row[key] for row in nested]
    for key in SLICES[::7]:
        assert deep[..., key].tolist() == [[row[key] for row in outer] for outer in nested]


def test_rectangles_follow_numpy(rng, make):
    values = draw(rng, "int16", (5, 4))
    x, mask = make(values), values[:, 0] > 0
    keys = [3, -1, (2, -2), (..., 1), mask, [4, -5, 4], ([1, 0], 2), (slice(None), [3, -4]), [], ()]
    for key in [*keys, *zip(SLICES[::3], SLICES[::-3], strict=True)]:
        assert plain(x[key]) == plain(values[key]), key
    assert x[:, 1:3].shape == (5, 2) and x[1:, 2:].address == x[1].address + 4
    assert x[0][:, None].tolist() == values[0][:, None].tolist()


def test_ragged_rows_follow_awkward(rows, rng, make):
    rows = [[7, *row] for row in rows]
    nested = [rows[:5], rows[5:6], rows[6:]]
    for data in [rows, nested]:
        x, a = make(data), ak.Array(data)
        mask = rng.random(len(data)) < 0.5
        keys = [1, -1, (1, 0), (slice(None), -1), (..., 0), mask, [2, -1, 2], (mask, 0)]
        for key in [*keys, np.array([1, 0], "uint8"), (slice(None), [0, -1]), np.int32(2)]:
            assert plain(x[key]) == plain(a[key]), key
        assert x[x > 0].tolist() == a[a > 0].tolist()
        assert x[x.row_argsort()].tolist() == ak.sort(a).tolist()
        assert x[-1 - x.row_positions()].tolist() == a[..., ::-1].tolist()
    assert x[x.row_sum() > 7].tolist() == a[ak.sum(a, -1) > 7].tolist()
    assert x[[[-1], [], [0, 0]]].tolist() == a[[[-1], [], [0, 0]]].tolist()
    deeper, b = make([nested, nested[1:]]), ak.Array([nested, nested[1:]])
    assert deeper[deeper.row_sum() > 7].tolist() == b[ak.sum(b, -1) > 7].tolist()


def test_a_vector_takes_the_shape_of_its_indices(make):
    assert make([5, 6, 7])[make([[2, -3], []])].tolist() == [[7, 5], []]


def test_iteration(rows, make):
    assert [row.tolist() for row in make(rows)] == rows
    assert list(make([1.5, 2])) == [1.5, 2.0]


@pytest.mark.parametrize(
    ("key", "said"),
    [
        (2, "no row 2"),
        (-3, "no row -3"),
        ([0, -3], "no row -3"),
        ((slice(None), 1), "row 1 has no position 1"),
        ((slice(None), -2), "row 1 has no position -2"),
        ([True], "a mask of 1"),
        ((0, 0, 0), "too many"),
        (([0], [0]), "only one index"),
        (1.5, "not float"),
        ([0.5], "integers or booleans"),
        (True, "not bool"),
        ("pt", "not str"),
    ],
)
def test_mistakes(key, said, make):
    with pytest.raises(IndexError, match=said):
        make([[1, 2], [3]])[key]


def test_checked_indices_serve_as_an_index(make):
    neighbours = make([[2, 0], [], [1]]).checked_below(3)
    assert make([10, 20, 30])[neighbours].tolist() == [[30, 10], [], [20]]


def test_checked_indices_compare_as_arrays_do(make):
    checked = make([[2, 0], [1]]).checked_below(3)
    assert len(checked) == 2
    assert (checked == 2).tolist() == [[True, False], [False]]
    assert (checked < 2).tolist() == [[False, True], [True]]


def test_positions_are_checked_once_within_their_rows(make):
    x = make([[7, 5], [], [9]])
    assert x.row_take(x.row_argsort().checked_within(x.offsets)).tolist() == [[5, 7], [], [9]]
    with pytest.raises(IndexError):
        make([[1], [], [1]]).checked_within(x.offsets)


def test_a_search_rounds_no_integer(make):
    x, needles = make([[2**53, 2**53 + 1]], "uint64"), [[2**53 + 1]]
    assert x.row_search_sorted(make(needles, "uint64")).tolist() == [[1]]
    with pytest.raises(TypeError, match="cast the needles"):
        x.row_search_sorted(needles)
