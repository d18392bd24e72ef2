"""Random rows, and comparisons with what NumPy makes of each."""

import os
import subprocess
import sys
import textwrap

import numpy as np

import serrate

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
DTYPES = ["bool", *INTEGERS, *FLOATS]


def draw(rng, dtype, shape, reach=9):
    """Small values, with repeats and zeros."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    whole = rng.integers(0 if dtype.kind == "u" else -reach, reach + 1, shape)
    return (whole / 4 if dtype.kind == "f" else whole).astype(dtype)


def draw_rows(rng, dtype, lengths=None):
    lengths = [0, *rng.geometric(0.25, 12) - 1, 0] if lengths is None else lengths
    return [draw(rng, dtype, length) for length in lengths]


def in_every_layout(rng, dtype, device):
    """Pairs of an array and its innermost rows."""
    ragged, dense, vector = draw_rows(rng, dtype), draw(rng, dtype, (4, 5)), draw(rng, dtype, 7)
    yield serrate.array(ragged, dtype, device), ragged
    yield serrate.array(dense, device=device), list(dense)
    yield serrate.array(vector, device=device), [vector]
    yield serrate.array([ragged[:3], [], ragged[3:]], dtype, device), ragged


def innermost_rows(x):
    while x.ndim > 2:
        x = x.inner()
    return [row.to_numpy() for row in ([x] if x.ndim == 1 else x)]


def assert_close(found, expected):
    found, expected = np.asarray(found), np.asarray(expected)
    assert found.shape == expected.shape
    if found.dtype.kind != "f":
        np.testing.assert_array_equal(found, expected)
    else:
        tolerance = {2: 4e-3, 4: 3e-5, 8: 1e-11}[found.dtype.itemsize]
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


def assert_rows(x, expected):
    found = innermost_rows(x)
    assert [len(row) for row in found] == [len(row) for row in expected]
    assert_close(np.concatenate(found), np.concatenate(expected))


def run_alone(source, **environment):
    """In a process of its own, which must end well and in good time. Gives what it prints."""
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(source)]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
