"""Parquet files of likely collider events, with the columns that the ADL queries read."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def generate(count: int, seed: int) -> Any:
    """They have 3.2 jets, 1.2 muons and 0.3 electrons on average, as in `benches/adl`."""
    rng = np.random.default_rng(seed)

    def exponential(mean: float, size: int) -> Any:
        return mean * rng.standard_exponential(size, np.float32)

    def within(limit: float, size: int) -> Any:
        return limit * (2 * rng.random(size, np.float32) - 1)

    columns = {
        "MET_pt": 22 * np.sqrt(exponential(1, count)) + exponential(6, count),
        "MET_phi": within(np.pi, count),
    }
    for kind, lengths, mass in [
        ("Jet", rng.poisson(rng.gamma(3, 3.2 / 3, count)), None),
        ("Muon", rng.poisson(1.2, count), 0.105658),
        ("Electron", rng.poisson(0.3, count), 0.000511),
    ]:
        offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
        size = int(offsets[-1])
        fields = {
            "pt": 4 + exponential(24, size) if mass else 15 + exponential(22, size),
            "eta": within(2.5 if mass else 4.7, size),
            "phi": within(np.pi, size),
            "mass": np.full(size, mass, np.float32) if mass else 2 + exponential(5, size),
        }
        if mass:
            fields["charge"] = 2 * rng.integers(0, 2, size, np.int32) - 1
        else:
            fields["btag"] = rng.random(size, np.float32) ** 3
        for field, values in fields.items():
            lists = pa.list_(pa.field("element", pa.from_numpy_dtype(values.dtype), nullable=False))
            columns[f"{kind}_{field}"] = pa.ListArray.from_arrays(offsets, values, lists)
    # As in NanoAOD. Option types would slow every step of Awkward's.
    table = pa.table(columns)
    return table.cast(pa.schema(field.with_nullable(False) for field in table.schema))


def write(path: Path, count: int, seed: int, group_rows: int) -> None:
    """With Snappy. Random floats fill a dictionary at once, so only the other columns have one."""
    repeating = [
        f"{kind}_{field}.list.element"
        for kind in ("Muon", "Electron")
        for field in ("mass", "charge")
    ]
    pq.write_table(generate(count, seed), path, row_group_size=group_rows, use_dictionary=repeating)
