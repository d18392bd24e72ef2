"""The operators' gradients. Each is made of operators too, so it has a gradient of its own."""

from typing import Any

import torch
from torch import Tensor

from serrate.torch import _operators as ops

Gradients = tuple[Tensor | None, ...]


def register() -> None:
    for first, second in [(ops.pool_sum, ops.repeat_rows), (ops.gather_rows, ops.sum_by_column)]:
        _register_transpose(first, second)
        _register_transpose(second, first)
    ops.pool_mean.register_autograd(_of_mean, setup_context=_keep_for_mean)
    ops.pool_max.register_autograd(_of_max, setup_context=_keep_for_max)
    ops.run_softmax.register_autograd(_of_softmax, setup_context=_keep_for_softmax)
    ops.bag_sum.register_autograd(_of_bags, setup_context=_keep_for_bags)
    ops.head_dots.register_autograd(_of_dots, setup_context=_keep_for_dots)


def _register_transpose(linear: Any, transpose: Any) -> None:
    def keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        values, handle, _ = inputs
        ctx.save_for_backward(handle)
        ctx.count = values.shape[0]

    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        return transpose(gradient, *ctx.saved_tensors, ctx.count), None, None

    linear.register_autograd(backward, setup_context=keep)


def _keep_for_mean(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    values, handle, lengths = inputs
    ctx.save_for_backward(handle, lengths)
    ctx.count = values.shape[0]


def _of_mean(ctx: Any, gradient: Tensor) -> Gradients:
    handle, lengths = ctx.saved_tensors
    # A half cannot hold the length of a long run.
    wide = gradient.to(torch.promote_types(gradient.dtype, torch.float32))
    shares = (wide / lengths.clamp(min=1)[:, None]).to(gradient.dtype)
    return ops.repeat_rows(shares, handle, ctx.count), None, None


def _keep_for_max(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.save_for_backward(output[1])
    ctx.count = inputs[0].shape[0]


def _of_max(ctx: Any, gradient: Tensor, _: Tensor) -> Gradients:
    (winners,), zeros = ctx.saved_tensors, gradient.new_zeros(ctx.count + 1, gradient.shape[1])
    return zeros.scatter_add(0, winners, gradient)[:-1], None, None


def _keep_for_softmax(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    _, handle, ctx.rows = inputs
    ctx.save_for_backward(output, handle)


def _of_softmax(ctx: Any, gradient: Tensor) -> Gradients:
    shares, handle = ctx.saved_tensors
    totals = ops.pool_sum(gradient * shares, handle, ctx.rows)
    return shares * (gradient - ops.repeat_rows(totals, handle, shares.shape[0])), None, None


def _keep_for_bags(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    dense, weights, handle, _, ctx.transposed = inputs
    ctx.save_for_backward(dense, weights, handle)


def _of_bags(ctx: Any, gradient: Tensor) -> Gradients:
    dense, weights, handle = ctx.saved_tensors
    of_dense = of_weights = None
    if ctx.needs_input_grad[0]:
        of_dense = ops.bag_sum(gradient, weights, handle, dense.shape[0], not ctx.transposed)
    if weights is not None and ctx.needs_input_grad[1]:
        left, right = (dense, gradient) if ctx.transposed else (gradient, dense)
        of_weights = ops.head_dots(left, right, handle, *weights.shape)
    return of_dense, of_weights, None, None, None


def _keep_for_dots(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:3])


def _of_dots(ctx: Any, gradient: Tensor) -> Gradients:
    left, right, handle = ctx.saved_tensors
    of_left = of_right = None
    if ctx.needs_input_grad[0]:
        of_left = ops.bag_sum(right, gradient, handle, left.shape[0], False)
    if ctx.needs_input_grad[1]:
        of_right = ops.bag_sum(left, gradient, handle, right.shape[0], True)
    return of_left, of_right, None, None, None
