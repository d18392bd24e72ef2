"""Times PyTorch and CUB beside `serrate bench --dtype all`: 2^27 elements, microseconds.

    nvcc -O3 -arch=sm_90 -shared -Xcompiler -fPIC cub_peers.cu -o cub_peers.so
    python3 type_peers.py ./cub_peers.so results.json

PyTorch has few operations on ragged rows, so it gets dense rows of the shape's mean length.
"""

import ctypes
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import torch

import shapes
from peers import TOTAL, cub_call, median_us

DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
    "u8": torch.uint8,
}
# The shapes whose rows are near enough alike for a rectangle to stand for them.
WIDTHS = {"tiny": 4, "short": 32, "medium": 256, "long": 8192, "few": TOTAL // 8}
Case = tuple[str, Callable[[], object]]


def converted(values: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """As `conversion` in src/layouts/ops/reference.rs."""
    if dtype.is_floating_point:
        return values.to(dtype)
    return ((values + (not dtype.is_signed)) * (127 if dtype.itemsize == 1 else 4096)).to(dtype)


def flat_cases(x: torch.Tensor) -> Iterator[Case]:
    """Those that take no notice of rows."""
    other, indices = x.flip(0), torch.arange(TOTAL, device="cuda", dtype=torch.int32)
    yield "add", lambda: x + other
    yield "less", lambda: x < other
    yield "cast", lambda: x.to(torch.int32 if x.dtype == torch.float32 else torch.float32)
    yield "gather", lambda: x.index_select(0, indices)
    if x.is_floating_point():
        yield "exp", x.exp
        yield "tanh", x.tanh


def row_cases(x: torch.Tensor) -> Iterator[Case]:
    width, other = x.shape[1], x.flip(1)
    yield "broadcast", lambda: x - other[:, :1]
    yield "sum", lambda: x.sum(1)
    yield "max", lambda: x.amax(1)
    yield "count", lambda: x.count_nonzero(1)
    yield "any", lambda: x.any(1)
    yield "argmax", lambda: x.argmax(1)
    yield "reverse", lambda: x.flip(1)
    yield "concat", lambda: torch.cat([x, other], 1)
    if x.is_floating_point():
        yield "mean", lambda: x.mean(1)
        yield "var", lambda: x.var(1, correction=0)
        yield "norm", lambda: x.norm(dim=1)
        yield "log_sum_exp", lambda: x.logsumexp(1)
        yield "softmax", lambda: x.softmax(1)
        yield "standardize", lambda: torch.nn.functional.layer_norm(x, [width], eps=0)
    if width < 32:
        return  # the rest take tenths of a second on such rows
    yield "scan", lambda: x.cumsum(1)
    yield "argsort", lambda: x.argsort(dim=1, stable=True)
    if width < TOTAL // 8 or x.dtype == torch.float32:
        yield "median", lambda: x.median(1)
    for op, k in {"top1": 1, "topk": 8, "top50": 50, "top256": 256}.items():
        if k <= width:
            yield op, partial(x.topk, k)


def sort_pairs(cub: ctypes.CDLL, values: torch.Tensor, groups: int) -> Callable[[], object]:
    keys = torch.randint(groups, [TOTAL], device="cuda", dtype=torch.int32)
    arrays = [keys, torch.empty_like(keys), values, torch.empty_like(values)]
    return cub_call(cub, "sort_pairs", arrays, (groups - 1).bit_length())


def main(library: str, report: str) -> None:
    cub = ctypes.CDLL(library)
    results: list[dict[str, object]] = []

    def measure(peer: str, names: Iterable[str], dtype: str, cases: Iterable[Case]) -> None:
        for op, run in cases:
            time = round(median_us(run), 1)
            case = {"peer": peer, "op": op, "dtype": dtype, "microseconds": time}
            results.extend(case | {"shape": shape} for shape in names)

    values, every_shape = torch.rand(TOTAL, device="cuda") * 2 - 1, shapes.NAMES + shapes.FURTHER
    for name, dtype in DTYPES.items():
        x = converted(values, dtype)
        measure("PyTorch", every_shape, name, flat_cases(x))
        for shape, width in WIDTHS.items():
            measure("PyTorch", [shape], name, row_cases(x.view(-1, width)))
    for shape in every_shape:
        groups = len(shapes.offsets(shape, TOTAL)) - 1
        measure("CUB", [shape], "f32", [("group_by", sort_pairs(cub, values, groups))])
    with open(report, "w") as file:
        json.dump({"device": torch.cuda.get_device_name(), "results": results}, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
