"""Each operation on rows, against NumPy on each row, for every type and layout."""

import itertools

import awkward as ak
import numpy as np
import pytest
from scipy import special
from support import (
    DTYPES,
    FLOATS,
    assert_close,
    assert_rows,
    draw,
    draw_rows,
    in_every_layout,
    innermost_rows,
)

import serrate

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def wide(row):
    return row.astype("float64") if row.dtype.kind in "fb" else row


def extreme(row, greatest):
    if row.dtype.kind in "fb":
        return (np.inf if greatest else -np.inf) if row.dtype.kind == "f" else greatest
    return row.dtype.type(np.iinfo(row.dtype).max if greatest else np.iinfo(row.dtype).min)


def unless_empty(function, otherwise):
    return lambda row: function(wide(row)) if len(row) else otherwise


REDUCTIONS = {
    "row_sum": lambda row: wide(row).sum(),
    "row_min": lambda row: row.min(initial=extreme(row, True)),
    "row_max": lambda row: row.max(initial=extreme(row, False)),
    "row_argmin": unless_empty(np.argmin, -1),
    "row_argmax": unless_empty(np.argmax, -1),
    "row_mean": unless_empty(np.mean, np.nan),
    "row_var": unless_empty(np.var, np.nan),
    "row_std": unless_empty(np.std, np.nan),
    "row_median": unless_empty(np.median, np.nan),
    "row_norm_l1": lambda row: np.abs(row.astype(float)).sum(),
    "row_norm_l2": lambda row: np.linalg.norm(row.astype(float)),
    "row_log_sum_exp": unless_empty(lambda row: special.logsumexp(row.astype(float)), -np.inf),
    "row_count_nonzero": np.count_nonzero,
    "row_any": np.any,
    "row_all": np.all,
    "row_lengths": len,
}
WITHIN_ROWS = {
    "row_cumsum": lambda row: wide(row).cumsum(),
    "row_cumsum_exclusive": lambda row: wide(row).cumsum() - row,
    "row_cummin": np.minimum.accumulate,
    "row_cummax": np.maximum.accumulate,
    "row_softmax": unless_empty(lambda row: special.softmax(row.astype(float)), []),
    "row_log_softmax": unless_empty(lambda row: special.log_softmax(row.astype(float)), []),
    "row_normalize_l1": lambda row: wide(row) / (np.abs(row.astype(float)).sum() or 1),
    "row_normalize_l2": lambda row: wide(row) / (np.linalg.norm(row.astype(float)) or 1),
    "row_standardize": lambda row: (wide(row) - wide(row).mean()) / (wide(row).std() or 1),
    "row_sort": np.sort,
    "row_argsort": lambda row: np.argsort(row, stable=True),
    "row_reverse": np.flip,
    "row_positions": lambda row: np.arange(len(row)),
    "row_nonzero": np.flatnonzero,
    "to_array": np.copy,
}


@pytest.fixture(params=DTYPES)
def arrays(request, rng, device):
    return list(in_every_layout(rng, request.param, device))


def test_reductions(arrays):
    for (x, rows), (name, reference) in itertools.product(arrays, REDUCTIONS.items()):
        found = getattr(x, name)()
        assert found.ndim == max(x.ndim - 1, 1), name
        assert_close(found.flatten(), [reference(row) for row in rows])


def test_results_within_rows(arrays):
    for (x, rows), (name, reference) in itertools.product(arrays, WITHIN_ROWS.items()):
        found = getattr(x, name)()
        assert found.ndim == x.ndim, name
        assert_rows(found, [reference(row) for row in rows])


def test_result_types(arrays):
    x = arrays[0][0]
    values = x.flatten().to_numpy()
    total = "float32" if x.dtype == "float16" else values.sum().dtype
    assert x.row_sum().dtype == x.row_cumprod().dtype == x.row_dot(x).dtype == total
    assert x.row_max().dtype == x.row_sort().dtype == x.row_top_k(1)[0].dtype == x.dtype
    assert x.row_argmax().dtype == x.row_argsort().dtype == x.row_lengths().dtype == "int64"
    assert x.row_any().dtype == bool


def test_products_and_dots(arrays):
    for x, rows in arrays:
        assert_close(
            x.row_dot(x.row_reverse()).flatten(), [wide(r).astype(float) @ r[::-1] for r in rows]
        )
        assert_close(x.wrapping().row_dot(x).flatten(), x.row_dot(x).flatten())
        short, rows = (x[..., :5], [row[:5] for row in rows])
        assert_close(short.row_product().flatten(), [wide(row).prod() for row in rows])
        assert_rows(short.row_cumprod(), [wide(row).cumprod() for row in rows])


def test_order(arrays):
    for x, rows in arrays:
        falling = [np.argsort(-row.astype(float), stable=True) for row in rows]
        assert_rows(x.row_argsort(descending=True), falling)
        assert_rows(x.row_sort(descending=True), [np.sort(row)[::-1] for row in rows])
        assert_rows(x.row_positions().row_sort_by_key(x, descending=True), falling)
        assert_rows(x.row_top_k(3)[1], [order[:3] for order in falling])
        assert_rows(x.row_bottom_k(3)[0], [np.sort(row)[:3] for row in rows])
        for side, found in enumerate(x.row_unique()):
            assert_rows(found, [np.unique(row, return_counts=True)[side] for row in rows])
        for side in ["left", "right"]:
            expected = [np.searchsorted(np.sort(row), row, side) for row in rows]
            assert_rows(x.row_sort().row_search_sorted(x, side), expected)
        found = x.row_sort().row_search_sorted_one(x.row_lengths() * 0 + 0.5)
        assert_close(found.flatten(), [np.sum(row < 0.5) for row in rows])
        quantiles = [
            unless_empty(lambda r: np.quantile(r, [0.2, 1]), [np.nan] * 2)(r) for r in rows
        ]
        assert_rows(x.row_quantiles([0.2, 1]), quantiles)
        assert_close(x.row_quantile(0.2).flatten(), [row[0] for row in quantiles])


def test_rearranging(arrays):
    for x, rows in arrays:
        assert_rows(x.filter(x > 0), [row[row > 0] for row in rows])
        assert_rows(x.row_take(x.row_argsort()), [np.sort(row) for row in rows])
        assert_rows(x.row_pick(x.row_argmax()), [np.sort(row)[-1:] for row in rows])
        assert_close(x.row_pick_or(x.row_argmax(), 1).flatten(), [max(r, default=1) for r in rows])
        assert_rows(x.row_ids(), [np.full(len(row), at) for at, row in enumerate(rows)])
        assert_rows(serrate.row_concat([x, x.row_sort()]), [np.r_[r, np.sort(r)] for r in rows])
        assert serrate.concat([x, x[:1]]).tolist() == x.tolist() + x.tolist()[:1]
        bins = serrate.Bins.uniform(4, -2, 2)
        expected = [np.histogram(row[row != 2].astype(float), 4, (-2, 2))[0] for row in rows]
        assert_rows(x.row_histogram(bins), expected)


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32", "uint64"])
def test_pairs_and_padding_follow_awkward(dtype, rng, make):
    rows, others = draw_rows(rng, dtype), draw_rows(rng, "int8")
    x, y, a, b = make(rows, dtype), make(others, "int8"), ak.Array(rows), ak.Array(others)
    for found, expected in [
        (x.row_pairs(), ak.combinations(a, 2)),
        (x.row_pair_positions(), ak.argcombinations(a, 2)),
        (x.row_cross_pairs(y), ak.cartesian([a, b])),
        (x.row_cross_pair_positions(y), ak.argcartesian([a, b])),
    ]:
        assert [half.tolist() for half in found] == [half.tolist() for half in ak.unzip(expected)]
    assert x.to_pitched(1, 3).tolist() == ak.fill_none(ak.pad_none(a, 3, clip=True), 1).tolist()
    assert x.to_pitched(0).to_ragged(x.offsets).tolist() == a.tolist()
    assert x.to_pitched(0).trim_padding(0).tolist() == [
        np.trim_zeros(r, "b").tolist() for r in rows
    ]
    assert x.to_pitched(0).transpose().tolist() == x.to_pitched(0).to_numpy().T.tolist()


def test_vectors_and_groups(rng, make):
    values, keys = draw(rng, "float32", 30), rng.integers(0, 6, 30)
    x, groups = make(values), [values[keys == key].tolist() for key in range(7)]
    assert x.group_by(keys, 7).tolist() == groups
    assert make(keys, "uint8").bincount(7).tolist() == np.bincount(keys, minlength=7).tolist()
    grouping = serrate.Grouping(make(keys, "int32"), 7)
    assert grouping.apply(values).tolist() == x.gather(grouping.entries()).tolist() == groups
    assert x.spans([3, 0], [2, 4]).tolist() == [values[3:5].tolist(), values[:4].tolist()]
    assert x[:3].scatter([2, 0, 2], [7, 8, 9]).tolist() == [8, values[1], 9]
    assert x[:2].scatter_fill([1], 5).tolist() == [values[0], 5]
    assert x.tolist() == values.tolist()
    rows, moves = make([[1, 0], [], [1]]).transpose_pattern(3)
    assert rows.tolist() == [[0], [0, 2], []]
    assert moves.apply(make([[5, 6], [], [7]])).tolist() == [[6], [5, 7], []]


def test_levels(make):
    x = make([[[1, 2], [3]], [], [[4]]])
    assert (x.shape, x.ndim, x.size, len(x)) == ((3, None, None), 3, 4, 3)
    assert x.merge_levels().tolist() == [[1, 2, 3], [], [4]]
    assert x.inner().with_lengths([1, 2]).tolist() == [[[1, 2]], [[3], [4]]]
    assert (x.offsets.tolist(), x.offsets.longest) == ([0, 2, 2, 3], 2)
    assert serrate.Offsets.from_row_ids([0, 0, 2], 3, x.device).same_as(x.offsets)
    assert innermost_rows(x.flatten().as_pitched(2, 2))[1].tolist() == [3, 4]


def test_integer_totals_raise_or_wrap(make):
    x = make([[1], [2**62, 2**62]])
    with pytest.raises(OverflowError, match="row 1"):
        x.row_sum()
    assert x.wrapping().row_sum().tolist() == [1, -(2**63)]
    assert x.wrapping().row_cumprod().tolist() == [[1], [2**62, 0]]


@pytest.mark.parametrize("dtype", FLOATS)
def test_nan_stays_in_its_row(dtype, make):
    x = make([[1, np.nan], [2, 3]], dtype)
    assert_close(x.row_max(), [np.nan, 3])
    assert x.row_argmin().tolist() == [1, 0]


def test_a_fill_must_be_a_value_of_the_type(make):
    with pytest.raises(ValueError, match="0.5 is not a value of int64"):
        make([[1], []]).to_pitched(0.5)
    with pytest.raises(OverflowError, match="-1 does not fit uint8"):
        make([[1], []], "uint8").to_pitched(-1)
    with pytest.raises(TypeError, match="indices must be integers, not bool"):
        make([[1, 2]]).row_take([[True]])
