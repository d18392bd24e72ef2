"""SciPy's sparse matrices. On the CPU the values are shared, and the indices are copied."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from serrate._convert import DeviceLike, from_offsets
from serrate._native import SparseMatrix

__all__ = ["from_scipy", "to_scipy"]


def from_scipy(matrix: Any, device: DeviceLike | None = None) -> SparseMatrix:
    """Any sparse matrix or array of two axes, by rows. It stays on the CPU unless told otherwise."""
    if matrix.ndim != 2:
        raise ValueError(f"a sparse matrix has two axes, and this has {matrix.ndim}")
    rows = matrix.tocsr()
    # SciPy allows room after the last entry.
    values = from_offsets(rows.data[: rows.nnz], rows.indptr, device=device)
    columns = from_offsets(rows.indices[: rows.nnz], values.offsets)
    return SparseMatrix(values, columns, rows.shape[1])


def to_scipy(matrix: SparseMatrix) -> csr_array:
    """A CSR array in canonical form. Its values are read-only, unless that form took a copy."""
    values, indices = matrix.values, np.array(matrix.columns.to_array().flatten())
    parts = values.flatten().to_numpy(), indices, np.array(values.offsets)
    rows = csr_array(parts, shape=matrix.shape)
    if rows.has_canonical_format:
        return rows
    # SciPy would sort the values in place, whenever an operation wanted them so.
    rows = rows.copy()
    rows.sum_duplicates()
    return rows
