"""Operators and ufuncs give NumPy's types and values, on arrays and in programs alike."""

import itertools
import operator

import awkward as ak
import numpy as np
import pytest
from support import DTYPES, FLOATS, assert_close, draw, draw_rows

import serrate
from serrate import program as p

BINARY = [
    "add",
    "subtract",
    "multiply",
    "divide",
    "floor_divide",
    "remainder",
    "fmod",
    "minimum",
    "maximum",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "left_shift",
    "right_shift",
    "equal",
    "not_equal",
    "less",
    "less_equal",
    "greater",
    "greater_equal",
    "logical_and",
    "logical_or",
    "logical_xor",
    "arctan2",
    "hypot",
]
UNARY = [
    "negative",
    "absolute",
    "square",
    "invert",
    "logical_not",
    "isnan",
    "isinf",
    "isfinite",
    "sqrt",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log1p",
    "log2",
    "log10",
    "sin",
    "cos",
    "tan",
    "arcsin",
    "arccos",
    "arctan",
    "sinh",
    "cosh",
    "tanh",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "sign",
]
DIVISIONS = ("floor_divide", "remainder", "fmod")
SPECIAL = [0.0, -0.0, 0.1, -0.1, 1.0, -1.0, 2.5, -3.5, 7.0, 1e30, np.inf, -np.inf, np.nan]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def agrees(function, operands, device, in_program=False):
    """Or both refuse, with the same kind of error."""
    arrays = [serrate.array(it, device=device) if np.ndim(it) else it for it in operands]
    if in_program:
        arrays = [p.per_row(it) if isinstance(it, serrate.Array) else it for it in arrays]
    try:
        expected = function(*operands)
    except (TypeError, OverflowError) as error:
        with pytest.raises(TypeError if isinstance(error, TypeError) else OverflowError):
            function(*arrays)
        return
    found = function(*arrays)
    found = (p.eval(found, step_by_step=True) if in_program else found).to_numpy()
    assert found.dtype == expected.dtype, [getattr(it, "dtype", it) for it in operands]
    assert_close(found, expected)


@pytest.mark.parametrize("name", BINARY)
def test_two_arrays_of_any_types(name, rng, device):
    for first, second in itertools.product(DTYPES, repeat=2):
        a, b = draw(rng, first, 20), draw(rng, second, 20)
        if name in DIVISIONS:
            b[b == 0] = 1
        agrees(getattr(np, name), (a, b), device, in_program=rng.random() < 0.25)


@pytest.mark.parametrize("name", BINARY)
def test_an_array_and_a_number_either_way_round(name, rng, device):
    numbers = [True, 3, -2, 300, 1.5, np.int8(-3), np.uint64(5), np.float32(0.5), np.float64(2)]
    for dtype, number in itertools.product(DTYPES, numbers):
        values = draw(rng, dtype, 20)
        values[values == 0] = 1
        for operands in [(values, number), (number, values)]:
            agrees(getattr(np, name), operands, device, in_program=rng.random() < 0.25)


@pytest.mark.parametrize("name", UNARY)
def test_one_array(name, rng, device):
    for dtype, in_program in itertools.product(DTYPES, [False, True]):
        agrees(getattr(np, name), (draw(rng, dtype, 30),), device, in_program)


@pytest.mark.parametrize(
    "name",
    ["add", "sub", "mul", "truediv", "floordiv", "mod", "and_", "or_", "xor", "lt", "ge", "eq"],
)
def test_operators(name, rng, device):
    values = draw(rng, "int32", 20) | 1
    for other in [3, -7, 0.75, np.int64(4), values[::-1].astype("int8")]:
        agrees(getattr(operator, name), (values, other), device)
        agrees(getattr(operator, name), (other, values), device)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("function", [np.floor_divide, np.remainder])
def test_float_division_at_the_edges(function, dtype, make):
    a, b = np.array(list(itertools.product(SPECIAL, repeat=2)), dtype).T
    np.testing.assert_array_equal(function(make(a), make(b)), function(a, b))
    for divisor in SPECIAL:
        np.testing.assert_array_equal(function(make(a), divisor), function(a, divisor))


def test_a_remainder_of_zero_has_the_divisors_sign(make):
    assert np.signbit(np.asarray(make([-4.0, 4.0]) % 2)).tolist() == [False, False]
    assert np.signbit(np.asarray(make([-4.0, 4.0]) % -2)).tolist() == [True, True]


def test_large_integers_compare_exactly(device):
    signed = np.array([2**63 - 1, 2**63 - 1, -1, 2**53 + 1, -(2**63)])
    unsigned = np.array([2**63, 2**63 - 1, 2**64 - 1, 2**53, 2**63], "uint64")
    for function in [np.less, np.equal, np.greater_equal]:
        agrees(function, (signed, unsigned), device)
        agrees(function, (unsigned, signed), device)
        for number in [2**63, -1, 2**64, -(2**70)]:
            agrees(function, (signed, number), device)
            agrees(function, (unsigned, number), device)


def test_powers(rng, device, make):
    for dtype, exponent in itertools.product(DTYPES[1:], [0, 1, 2, 5, 0.5, 2.0, 1.5]):
        agrees(operator.pow, (draw(rng, dtype, 20), exponent), device)
    for dtype in FLOATS:
        agrees(operator.pow, (2, draw(rng, dtype, 20)), device)
    with pytest.raises(ValueError, match="negative powers"):
        make([2]) ** -1
    with pytest.raises(TypeError, match="single number"):
        make([2]) ** make([3])


def test_methods_keep_rusts_meaning(make):
    x = make([7, -7])
    assert (x.div(2).tolist(), x.rem(4).tolist()) == ([3, -3], [3, -3])
    assert (x.rem_euclid(-4).tolist(), x.rsub(1).tolist()) == ([3, 1], [-6, 8])
    assert make([2.5, -0.5]).round().tolist() == [3, -1]
    assert x.clamp(-1, make([5, 5])).tolist() == [5, -1]
    assert x.mul_add(2, 0.5).tolist() == [14.5, -13.5]
    assert (x > 0).select(x, 0.5).tolist() == [7, 0.5]
    assert make([-1.5, 300, np.nan]).cast("uint8").tolist() == [0, 255, 0]


def test_broadcasting_follows_awkward(rng, make):
    rows = [row.tolist() for row in draw_rows(rng, "int64")]
    nested, each = [rows[:4], [], rows[4:]], draw(rng, "int64", len(rows)).tolist()
    for a, b in [
        (rows, each),
        (each, rows),
        (nested, [1, 2, 3]),
        (nested, [each[:4], [], each[4:]]),
    ]:
        assert (make(a) - make(b)).tolist() == (ak.Array(a) - ak.Array(b)).tolist()
        assert (make(a) - b).tolist() == (ak.Array(a) - ak.Array(b)).tolist()


def test_broadcasting_of_rectangles_follows_numpy(rng, make):
    square = draw(rng, "int64", (3, 3))
    for other in [square[0], square[:, :1], square[:1], square[0, :1], square.T]:
        assert_close(make(square) - make(other), square - other)
        assert_close(make(other) - make(square), other - square)
    assert_close(make(square) - make(square).row_max().per_row(), square - square.max(1)[:, None])
    assert_close(make(square[0]) - make(square[0]).row_max(), square[0] - square[0].max())


def test_bfloat16(make):
    x = make([1.0, 257.0], "bfloat16")
    assert (x.dtype, x.tolist(), (x * 2).dtype) == ("bfloat16", [1, 256], "bfloat16")
    assert (x + make([1, 1], "float16")).dtype == x.row_sum().dtype == "float32"


def test_mistakes(make):
    x = make([[1, 2], [3]])
    with pytest.raises(ValueError, match="expected 2 elements in row 0, found 1"):
        x + make([[1], [2, 3]])
    with pytest.raises(ValueError, match="expected 2 rows, found 3"):
        x + make([1, 2, 3])
    with pytest.raises(ValueError, match="row 0"):
        make([[[1], [2]], [[3]]]) + make([[[1]], [[2], [3]]])
    with pytest.raises(ZeroDivisionError, match="position 0 of row 1"):
        1 // (x - 3)
    with pytest.raises(TypeError, match="unsupported operand"):
        x + "text"
    with pytest.raises(TypeError, match="row_sum"):
        np.add.reduce(x)
    with pytest.raises(TypeError, match="no `cbrt`"):
        np.cbrt(x)
    with pytest.raises(ValueError, match="row_any"):
        bool(x > 1)
