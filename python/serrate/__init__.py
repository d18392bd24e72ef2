"""Ragged and pitched arrays for NVIDIA GPUs, with a CPU device built in.

>>> import serrate
>>> x = serrate.array([[2.0, 5.0], [], [4.0]])
>>> x[x > 3].row_sum().tolist()
[5.0, 0.0, 4.0]

`serrate.awkward`, `serrate.scipy` and `serrate.torch` each need that library, and are imported
by name.
"""

from serrate import _startup, program
from serrate._convert import (
    array,
    asarray,
    from_dlpack,
    from_lengths,
    from_offsets,
    full,
    table,
    zeros,
)
from serrate._files import Outline, outline, read, read_batches, read_sparse, write
from serrate._histogram import Axis, Histogram
from serrate._mapping import Progress, map_files
from serrate._native import (
    VERSION,
    Array,
    Bags,
    Bins,
    CheckedIndices,
    Device,
    Elementwise,
    Grouping,
    Offsets,
    Selection,
    SparseMatrix,
    Table,
    TransposedPattern,
    WrappingTotals,
    arange,
    concat,
    row_concat,
)

__version__ = VERSION

__all__ = [
    "Array",
    "Axis",
    "Bags",
    "Bins",
    "CheckedIndices",
    "Device",
    "Elementwise",
    "Grouping",
    "Histogram",
    "Offsets",
    "Outline",
    "Progress",
    "Selection",
    "SparseMatrix",
    "Table",
    "TransposedPattern",
    "WrappingTotals",
    "arange",
    "array",
    "asarray",
    "concat",
    "from_dlpack",
    "from_lengths",
    "from_offsets",
    "full",
    "map_files",
    "outline",
    "program",
    "read",
    "read_batches",
    "read_sparse",
    "row_concat",
    "table",
    "write",
    "zeros",
]

_startup.prepare()
