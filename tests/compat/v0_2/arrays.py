"""Arrays, indexing, rows of vectors and other libraries."""

import awkward as ak
import numpy as np
import pyarrow as pa
import serrate
from serrate.awkward import from_awkward, table_from_awkward, to_awkward
from serrate.scipy import from_scipy, to_scipy

ROWS = [[2, 5], [], [4]]
x = serrate.array(ROWS, dtype="int32", device=serrate.Device.best())
assert (x.shape, x.dtype, len(x)) == ((3, None), np.int32, 3)
for same in [
    serrate.from_offsets([2, 5, 4], [0, 2, 2, 3]),
    serrate.from_lengths(serrate.from_dlpack(np.array([2, 5, 4])), [2, 0, 1]),
    serrate.concat([x[:1], x[[1, 2]]]).to_device("cpu"),
    serrate.row_concat([x[:, :1], x[:, 1:]]) + serrate.zeros(x.offsets),
    serrate.arange(0, 9)[x],
    serrate.asarray(pa.array(x)),
    from_awkward(to_awkward(x.to_device("cpu"))),
    table_from_awkward(ak.Array({"x": ROWS})).x,
]:
    assert same.tolist() == ROWS

assert x[x > 3].row_sum().to_numpy().tolist() == [5, 0, 4]
assert x[x.row_argsort(descending=True)].tolist() == [[5, 2], [], [4]]
assert x.row_pick(x.row_argmax()).tolist() == [[5], [], [4]]
assert np.abs(x // -2 * [1, 0, 10]).tolist() == [[1, 3], [], [20]]
assert x.wrapping().row_product().tolist() == [10, 1, 4]
assert x.bincount(6).tolist() == [0, 0, 1, 0, 1, 1]

grid = serrate.array(np.array([[1.0, 2.0], [3.0, 6.0]]))
assert (grid - grid.column_mean().per_column()).tolist() == [[-1, -2], [1, 2]]
assert (grid / grid.row_max().per_row()).tolist() == [[0.5, 1], [0.5, 1]]
edges = serrate.array([[0, 1], [1]]).checked_below(2)
ones = serrate.full(edges.offsets, 1.0)
matrix = serrate.SparseMatrix(ones, edges, 2)
for sums in [
    grid.bags(edges).weighted(ones).sum(),
    grid.gather_rows(edges).pool_sum(edges.offsets),
    matrix @ grid,
]:
    assert sums.tolist() == [[4, 8], [3, 6]]
assert grid.entry_dots(grid, edges).tolist() == [[5, 15], [45]]
assert from_scipy(to_scipy(matrix)).columns.to_array().tolist() == [[0, 1], [1]]
