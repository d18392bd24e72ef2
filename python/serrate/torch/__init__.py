"""Differentiable functions on PyTorch's own tensors, and its jagged nested tensors.

A `Runs` or a `Pattern` is checked once. The functions then never wait, and `torch.compile` takes
them whole. Each works along the first axis, and keeps the others.
"""

import math

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from serrate.torch import _gradients, _operators
from serrate.torch._nested import from_nested, to_nested
from serrate.torch._patterns import Pattern, Runs

__all__ = [
    "Pattern",
    "Runs",
    "bag_sum",
    "entry_dots",
    "from_nested",
    "gather_rows",
    "pool_max",
    "pool_mean",
    "pool_sum",
    "repeat_rows",
    "run_softmax",
    "to_nested",
]

_gradients.register()


def pool_sum(values: Tensor, runs: Runs | Tensor) -> Tensor:
    """The sum of each run of rows. Plain offsets are checked at every call, which waits."""
    runs = _runs_of(values, runs)
    return _shaped_like(values, _operators.pool_sum(_matrix(values), runs.handle, runs.rows))


def pool_mean(values: Tensor, runs: Runs | Tensor) -> Tensor:
    """The mean of each run, or zeros if it is empty."""
    runs = _runs_of(values, runs)
    return _shaped_like(values, _operators.pool_mean(_matrix(values), runs.handle, runs.lengths))


def pool_max(values: Tensor, runs: Runs | Tensor) -> Tensor:
    """The greatest of each run, or zeros if it is empty. The first of equals has the gradient."""
    runs = _runs_of(values, runs)
    greatest, _ = _operators.pool_max(_matrix(values), runs.handle, runs.rows)
    return _shaped_like(values, greatest)


def run_softmax(scores: Tensor, runs: Runs | Tensor) -> Tensor:
    """Exponentials that add up to 1 down each run, for each head."""
    runs = _runs_of(scores, runs)
    return _shaped_like(scores, _operators.run_softmax(_matrix(scores), runs.handle, runs.rows))


def repeat_rows(values: Tensor, runs: Runs) -> Tensor:
    """For each entry of the runs, its run's row of `values`."""
    return _shaped_like(values, _operators.repeat_rows(_matrix(values), runs.handle, runs.entries))


def gather_rows(values: Tensor, pattern: Pattern) -> Tensor:
    """For each entry of a pattern, the row of `values` that it names."""
    gathered = _operators.gather_rows(_matrix(values), pattern.handle, pattern.entries)
    return _shaped_like(values, gathered)


def bag_sum(dense: Tensor, pattern: Pattern, weights: Tensor | None = None) -> Tensor:
    """A sparse matrix times a dense one: the sum of the rows that each row of a pattern names.

    `weights` has a value for each entry, or is `(entries, heads)` where `dense` is
    `(width, heads, ...)`.
    """
    if weights is not None:
        if weights.dim() not in (1, 2) or weights.shape[1:] != dense.shape[1 : weights.dim()]:
            raise ValueError(f"weights of {weights.shape} do not suit the heads of {dense.shape}")
        dense, weights = _promoted(dense, _matrix(weights))
    sums = _operators.bag_sum(_matrix(dense), weights, pattern.handle, pattern.rows, False)
    return _shaped_like(dense, sums)


def entry_dots(left: Tensor, right: Tensor, pattern: Pattern) -> Tensor:
    """For each entry `j` in row `i` of a pattern, `left[i]` dot `right[j]` along their last axis.

    Any axes between the first and the last are heads.
    """
    if left.dim() < 2 or left.shape[1:] != right.shape[1:]:
        raise ValueError(f"rows of {left.shape} and of {right.shape} have no dot products")
    heads = left.shape[1:-1]
    left, right = _promoted(_matrix(left), _matrix(right))
    dots: Tensor = _operators.head_dots(
        left, right, pattern.handle, pattern.entries, math.prod(heads)
    )
    return dots.reshape(pattern.entries, *heads)


def _runs_of(values: Tensor, runs: Runs | Tensor) -> Runs:
    return runs if isinstance(runs, Runs) else Runs(runs, values.shape[0])


def _matrix(values: Tensor) -> Tensor:
    if not values.is_floating_point() or values.dim() == 0:
        raise TypeError(f"expected rows of floats, found {values.dtype} of {values.shape}")
    # PyTorch would take a custom operator's tangent as zero.
    if unpack_dual(values).tangent is not None:  # type: ignore[no-untyped-call]
        raise NotImplementedError("serrate has no forward-mode gradients: use `backward`")
    return values.reshape(values.shape[0], math.prod(values.shape[1:]))


def _shaped_like(values: Tensor, matrix: Tensor) -> Tensor:
    return matrix.reshape(matrix.shape[0], *values.shape[1:])


def _promoted(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    dtype = torch.promote_types(a.dtype, b.dtype)
    return a.to(dtype), b.to(dtype)
