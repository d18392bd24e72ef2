"""Rows of vectors and sparse matrices, against NumPy's dense arithmetic."""

import numpy as np
import pytest
from scipy import sparse, special
from support import assert_close, draw

import serrate

LENGTHS = [3, 1, 5]
PATTERN = [[2, 0, 2], [8], [1, 5, 4, 4, 0]]


@pytest.fixture(params=["float32", "float64"])
def matrix(request, rng):
    return draw(rng, request.param, (9, 4))


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32"])
@pytest.mark.parametrize("name", ["sum", "mean", "min", "max", "var", "std", "argmin", "argmax"])
def test_pools_bags_and_columns(name, dtype, rng, make):
    values, reference = draw(rng, dtype, (9, 4)), getattr(np, name)
    x, pooled = (
        make(values),
        [reference(run, 0) for run in np.split(values, np.cumsum(LENGTHS)[:-1])],
    )
    assert_close(getattr(x, f"pool_{name}")(LENGTHS), pooled)
    assert_close(getattr(x.with_lengths(LENGTHS), f"pool_{name}")(), pooled)
    if not name.startswith("arg"):
        assert_close(getattr(x, f"column_{name}")(), reference(values, 0))
    if name in ("sum", "mean", "min", "max"):
        assert_close(
            getattr(x, f"bag_{name}")(PATTERN), [reference(values[bag], 0) for bag in PATTERN]
        )


def test_wrapping_totals(make):
    x = make(np.full((2, 1), 2**62)).wrapping()
    assert (
        x.pool_sum([2]).tolist()
        == x.bag_sum([[0, 1]]).tolist()
        == [x.column_sum().tolist()]
        == [[-(2**63)]]
    )


def test_runs(matrix, make):
    x, runs = make(matrix), np.split(matrix, np.cumsum(LENGTHS)[:-1])
    assert_close(x.run_softmax(LENGTHS), np.concatenate([special.softmax(run, 0) for run in runs]))
    assert_close(x.with_lengths(LENGTHS).run_log_softmax()[2], special.log_softmax(runs[2], 0))
    assert_close(x[:3].repeat_rows(LENGTHS), matrix[:3].repeat(LENGTHS, 0))
    assert_close((x.with_lengths(LENGTHS) - x[0].per_column()).inner(), matrix - matrix[0])


@pytest.mark.parametrize("is_checked", [False, True])
def test_patterns(is_checked, matrix, rng, make):
    x, pattern = make(matrix), make(PATTERN).checked_below(9) if is_checked else make(PATTERN)
    columns, rows = np.concatenate(PATTERN), np.repeat(range(3), LENGTHS)
    weights = draw(rng, matrix.dtype, (9, 2))
    first, second = (sparse.coo_array((it, (rows, columns)), (3, 9)).toarray() for it in weights.T)
    assert_close(x.gather_rows(pattern), matrix[columns])
    assert_close(x[:, 0].gather(pattern).flatten(), matrix[columns, 0])
    assert_close(x.bags(pattern).weighted(weights[:, 0]).sum(), first @ matrix)
    by_head = np.c_[first @ matrix[:, :2], second @ matrix[:, 2:]]
    assert_close(x.bags(pattern).weighted_by_head(weights).sum(), by_head)
    transposed = serrate.TransposedPattern(pattern, 9)
    assert_close(
        x[:3].transposed_bags(transposed).weighted(weights[:, 0]).sum(), first.T @ matrix[:3]
    )
    products = matrix[rows] * matrix[columns]
    assert_close(x[:3].entry_dots(x, pattern).flatten(), products.sum(1))
    assert_close(x[:3].head_dots(x, pattern, 2), products.reshape(9, 2, 2).sum(2))
    assert_close(
        x.bags(pattern).max_with_positions()[1], [matrix[bag].argmax(0) for bag in PATTERN]
    )


def test_padded_bags(matrix, make):
    padded = make(PATTERN).to_pitched(-1)
    assert_close(
        make(matrix).bags(padded).skipping(-1).mean(), [matrix[bag].mean(0) for bag in PATTERN]
    )
    with pytest.raises(IndexError, match="bag 0 names row -1"):
        make(matrix).bags(padded).sum()


def test_sparse_matrices(matrix, rng, device, tmp_path):
    theirs = sparse.random_array((5, 9), density=0.4, format="csr", rng=rng)
    sparse.save_npz(tmp_path / "matrix.npz", theirs)
    ours = serrate.read_sparse(tmp_path / "matrix.npz", device=device)
    assert_close(ours @ matrix, theirs @ matrix)
    assert_close(ours.with_values(ours.values * 2) @ matrix[:, 0], 2 * theirs @ matrix[:, 0])
    with pytest.raises(ValueError, match="9 columns, and the other side 3 rows"):
        ours @ matrix[:3]
    with pytest.raises(IndexError, match="not an index below 2"):
        serrate.SparseMatrix(ours.values, ours.columns, 2)


def test_checked_indices_are_a_copy():
    indices = np.array([1, 0], "uint32")
    checked = serrate.asarray(indices).checked_below(2)
    indices[:] = 2**31
    assert serrate.asarray([5, 6], device="cpu").gather(checked).tolist() == [[6, 5]]
    with pytest.raises(IndexError, match=str(2**32)):
        serrate.asarray([2**32], device="cpu").checked_below(2)
