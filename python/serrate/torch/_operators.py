"""The custom operators, on matrices.

Those of one column take the operations on ragged rows, which are quicker for that.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.library import custom_op

from serrate._convert import full
from serrate._native import Array
from serrate.torch._prepared import (
    Prepared,
    PreparedPattern,
    handle_of,
    pattern_behind,
    runs_behind,
)


def _run(on: Prepared, out: Tensor, operation: Callable[..., Array], *inputs: Tensor) -> Tensor:
    inputs = tuple(tensor.contiguous() for tensor in inputs)
    with on.in_order():
        return on.fill(out, operation(*map(on.borrow, inputs)))


def _rows_like(values: Tensor, rows: int) -> Tensor:
    return values.new_empty(rows, values.shape[1])


def _handle() -> Tensor:
    return torch.empty(1, dtype=torch.int64, device="cpu")


def _down_runs(values: Tensor, handle: Tensor, out: Tensor, pooled: str, ragged: str) -> Tensor:
    on = runs_behind(handle)

    def operation(matrix: Array) -> Array:
        if matrix.shape[1] == 1:
            result: Array = getattr(matrix.flatten().with_lengths(on.offsets), ragged)()
        else:
            result = getattr(matrix, pooled)(on.offsets)
        return result

    return _run(on, out, operation, values)


@custom_op("serrate::prepare_runs", mutates_args=())
def prepare_runs(offsets: Tensor, entries: int) -> Tensor:
    return handle_of(Prepared(offsets, entries))


@custom_op("serrate::prepare_pattern", mutates_args=())
def prepare_pattern(offsets: Tensor, columns: Tensor, width: int) -> Tensor:
    return handle_of(PreparedPattern(offsets, columns, width))


@custom_op("serrate::pool_sum", mutates_args=())
def pool_sum(values: Tensor, handle: Tensor, rows: int) -> Tensor:
    return _down_runs(values, handle, _rows_like(values, rows), "pool_sum", "row_sum")


@custom_op("serrate::pool_mean", mutates_args=())
def pool_mean(values: Tensor, handle: Tensor, lengths: Tensor) -> Tensor:
    means = _down_runs(values, handle, _rows_like(values, len(lengths)), "pool_mean", "row_mean")
    return means.masked_fill_(lengths[:, None] == 0, 0)


@custom_op("serrate::pool_max", mutates_args=())
def pool_max(values: Tensor, handle: Tensor, rows: int) -> tuple[Tensor, Tensor]:
    """It also gives the row of each winner, which is one past the last for an empty run."""
    on, count = runs_behind(handle), len(values)
    winners = values.new_empty(rows, values.shape[1], dtype=torch.int64)

    def find(matrix: Array) -> Array:
        positions = matrix.pool_argmax(on.offsets)
        starts = on.offsets.to_array().slice_rows(0, rows).per_row()
        return (positions < 0).select(count, positions + starts)

    _run(on, winners, find, values)
    if count == 0:
        return _rows_like(values, rows).zero_(), winners
    greatest = values.gather(0, winners.clamp(max=count - 1))
    return greatest.masked_fill_(winners == count, 0), winners


@custom_op("serrate::run_softmax", mutates_args=())
def run_softmax(scores: Tensor, handle: Tensor, rows: int) -> Tensor:
    return _down_runs(scores, handle, _rows_like(scores, len(scores)), "run_softmax", "row_softmax")


@custom_op("serrate::repeat_rows", mutates_args=())
def repeat_rows(values: Tensor, handle: Tensor, entries: int) -> Tensor:
    on = runs_behind(handle)

    def repeat(matrix: Array) -> Array:
        if matrix.shape[1] == 1:
            return full(on.offsets, 1, matrix.dtype) * matrix
        return matrix.repeat_rows(on.offsets)

    return _run(on, _rows_like(values, entries), repeat, values)


@custom_op("serrate::gather_rows", mutates_args=())
def gather_rows(values: Tensor, handle: Tensor, entries: int) -> Tensor:
    on = pattern_behind(handle)
    on.expect_width(values)

    def gather(matrix: Array) -> Array:
        if matrix.shape[1] == 1:
            return matrix.flatten().gather(on.columns)
        return matrix.gather_rows(on.columns)

    return _run(on, _rows_like(values, entries), gather, values)


@custom_op("serrate::sum_by_column", mutates_args=())
def sum_by_column(values: Tensor, handle: Tensor, width: int) -> Tensor:
    on = pattern_behind(handle)
    return _run(
        on, _rows_like(values, width), lambda it: it.bags(on.entries_by_column).sum(), values
    )


@custom_op("serrate::bag_sum", mutates_args=())
def bag_sum(
    dense: Tensor, weights: Tensor | None, handle: Tensor, rows: int, transposed: bool
) -> Tensor:
    on = pattern_behind(handle)
    if not transposed:
        on.expect_width(dense)

    def multiply(matrix: Array, by_head: Array | None = None) -> Array:
        bags = matrix.transposed_bags(on.transposed) if transposed else matrix.bags(on.columns)
        if by_head is None:
            return bags.sum()
        is_single = by_head.shape[1] == 1
        return (
            bags.weighted(by_head.flatten()) if is_single else bags.weighted_by_head(by_head)
        ).sum()

    return _run(
        on, _rows_like(dense, rows), multiply, dense, *([] if weights is None else [weights])
    )


@custom_op("serrate::head_dots", mutates_args=())
def head_dots(left: Tensor, right: Tensor, handle: Tensor, entries: int, heads: int) -> Tensor:
    on = pattern_behind(handle)
    on.expect_width(right)

    def dots(a: Array, b: Array) -> Array:
        return a.entry_dots(b, on.columns) if heads == 1 else a.head_dots(b, on.columns, heads)

    return _run(on, left.new_empty(entries, heads), dots, left, right)


prepare_runs.register_fake(lambda offsets, entries: _handle())
prepare_pattern.register_fake(lambda offsets, columns, width: _handle())
for _operator in (pool_sum, repeat_rows, gather_rows, sum_by_column):
    _operator.register_fake(lambda values, handle, rows: _rows_like(values, rows))
pool_mean.register_fake(lambda values, handle, lengths: _rows_like(values, lengths.shape[0]))
pool_max.register_fake(
    lambda values, handle, rows: (_rows_like(values, rows), _rows_like(values, rows).long())
)
run_softmax.register_fake(lambda scores, handle, rows: _rows_like(scores, scores.shape[0]))
bag_sum.register_fake(lambda dense, weights, handle, rows, transposed: _rows_like(dense, rows))
head_dots.register_fake(lambda left, right, handle, entries, heads: left.new_empty(entries, heads))
