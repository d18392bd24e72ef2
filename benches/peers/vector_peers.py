"""Times cuSPARSE and PyG on the patterns that `benches/vectors.rs` saved, in its form of line.

    python3 vector_peers.py FOLDER

cuSPARSE gets each of its algorithms, with its buffer and its preprocessing made beforehand, and
the quickest is reported.
"""

import ctypes
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch_geometric.utils import softmax

from peers import median_us

WIDTHS = (16, 64, 128, 256)
HEADS = 8
# From cusparse.h and library_types.h.
INDEX_32, BASE_ZERO, REAL_32, ROW_MAJOR, PLAIN, TRANSPOSED = 2, 0, 0, 2, 0, 1
PRODUCTS = {"CSR_ALG1": 4, "CSR_ALG2": 6, "CSR_ALG3": 12, "COO_ALG4": 5}

library = ctypes.CDLL("libcusparse.so.12")
ONE, ZERO = ctypes.c_float(1), ctypes.c_float(0)


def call(name: str, *arguments: object) -> None:
    """Tensors go as their addresses."""
    plain = [ctypes.c_void_p(a.data_ptr()) if isinstance(a, torch.Tensor) else a for a in arguments]
    if status := getattr(library, "cusparse" + name)(*plain):
        raise RuntimeError(f"cusparse{name} gave status {status}")


def create(name: str, *arguments: object) -> ctypes.c_void_p:
    made = ctypes.c_void_p()
    call("Create" + name, ctypes.byref(made), *arguments)
    return made


def dense(matrix: torch.Tensor) -> ctypes.c_void_p:
    rows, width = map(ctypes.c_int64, matrix.shape)
    return create("DnMat", rows, width, width, matrix, REAL_32, ROW_MAJOR)


def prepared(
    name: str, second: int, matrices: list[ctypes.c_void_p], algorithm: int
) -> Callable[[], None]:
    a, b, c = matrices
    one, zero, size = ctypes.byref(ONE), ctypes.byref(ZERO), ctypes.c_size_t()
    arguments = (HANDLE, PLAIN, second, one, a, b, zero, c, REAL_32, algorithm)
    call(f"{name}_bufferSize", *arguments, ctypes.byref(size))
    buffer = torch.empty(size.value + 1, dtype=torch.uint8, device="cuda")
    call(f"{name}_preprocess", *arguments, buffer)
    return partial(call, name, *arguments, buffer)


def lines(path: Path) -> Iterator[str]:
    words = torch.from_numpy(np.fromfile(path, np.int32)).cuda()
    rows, nodes = words[:2].tolist()
    offsets, columns = words[2 : rows + 3].clone(), words[rows + 3 :].clone()
    row_ids = torch.repeat_interleave(offsets.diff())
    weights = torch.rand(len(columns), device="cuda")
    sizes = [ctypes.c_int64(size) for size in (rows, nodes, len(columns))]

    def sparse(form: str, values: torch.Tensor) -> ctypes.c_void_p:
        if form == "COO":
            return create("Coo", *sizes, row_ids, columns, values, INDEX_32, BASE_ZERO, REAL_32)
        kinds = (INDEX_32, INDEX_32, BASE_ZERO, REAL_32)
        return create("Csr", *sizes, offsets, columns, values, *kinds)

    # cuSPARSE refuses a pattern with more entries than cells, as one with repeats may have.
    for width in WIDTHS if len(columns) <= rows * nodes else ():
        left, right = (torch.rand(count, width, device="cuda") for count in (rows, nodes))
        out, dots = torch.empty_like(left), torch.empty_like(weights)
        times = {}
        for name, algorithm in PRODUCTS.items():
            matrices = [sparse(name[:3], weights), dense(right), dense(out)]
            try:
                times[name] = median_us(prepared("SpMM", PLAIN, matrices, algorithm))
            except RuntimeError as error:
                print(f"{path.stem}, {name}: {error}", file=sys.stderr)
        best = min(times, key=times.__getitem__)
        yield f"product,cusparse,{width},{path.stem},{times[best]:.0f},{best}"
        matrices = [dense(left), dense(right), sparse("CSR", dots)]
        time = median_us(prepared("SDDMM", TRANSPOSED, matrices, 0))
        yield f"dots,cusparse,{width},{path.stem},{time:.0f},"

    scores, ids, ends = (
        torch.rand(len(columns), HEADS, device="cuda"),
        row_ids.long(),
        offsets.long(),
    )
    ways = (lambda: softmax(scores, ids, num_nodes=rows), lambda: softmax(scores, ptr=ends))
    yield f"softmax,pyg,{HEADS},{path.stem},{min(map(median_us, ways)):.0f},"


if __name__ == "__main__":
    torch.cuda.synchronize()
    HANDLE = create("")
    for pattern in sorted(Path(sys.argv[1]).glob("*.u32")):
        for line in lines(pattern):
            print(line, flush=True)
