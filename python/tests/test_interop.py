"""NumPy, Arrow, Polars, Awkward and SciPy. On the CPU their values cross at the same address."""

import gc
import itertools
import weakref

import awkward as ak
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from support import DTYPES, draw

import serrate
from serrate.awkward import from_awkward, table_from_awkward, to_awkward
from serrate.scipy import from_scipy, to_scipy

ROWS = [[2.0, 5.0], [], [4.0]]


@pytest.mark.parametrize("dtype", DTYPES)
def test_dlpack_shares_both_ways(dtype, rng):
    values = draw(rng, dtype, (3, 8))
    for theirs in [values, values[1], values[:, 2:5], values[::2], values.reshape(3, 2, 4)]:
        ours = serrate.from_dlpack(theirs)
        back = np.from_dlpack(ours)
        assert ours.address == back.ctypes.data
        assert (ours.address == theirs.ctypes.data) == (dtype != "bool")
        assert ours.tolist() == theirs.tolist() == back.tolist() and back.dtype == dtype
        assert not back.flags.writeable


def test_any_byte_but_zero_is_one_true(make):
    flags = np.array([[2, 0, 255], [1, 4, 0]], "uint8").view(bool)
    for theirs in [flags, flags.T, flags[0]]:
        for ours in [serrate.asarray(theirs), make(theirs)]:
            assert ours.row_sum().tolist() == np.atleast_1d(theirs.sum(axis=-1)).tolist()
            assert ours.cast("int32").tolist() == theirs.astype("int32").tolist()


def test_any_strides_give_the_right_values(rng, make):
    values = draw(rng, "int32", (4, 3, 6), reach=999)
    cuts = [slice(None), slice(None, None, -1), slice(1, None, 2), slice(1, 2), slice(0, 0)]
    for order, key in itertools.product(
        itertools.permutations(range(3)), itertools.product(cuts, repeat=3)
    ):
        theirs = values.transpose(order)[key]
        assert serrate.asarray(theirs).tolist() == theirs.tolist()
    unaligned = np.frombuffer(b"\0" + values.tobytes(), "int32", offset=1)
    for theirs in [
        values[:, 0, 0],
        np.broadcast_to(values[0, 0], (2, 6)),
        values.astype(">i4"),
        unaligned,
    ]:
        assert make(theirs).tolist() == theirs.tolist()


def test_each_side_keeps_the_other_alive_and_no_longer():
    values = np.arange(4)
    alive, ours = weakref.ref(values), serrate.from_dlpack(values)[1:]
    borrowers = [np.from_dlpack(ours), pa.array(ours), ours.__dlpack__(), ours.__arrow_c_array__()]
    del values, ours
    while borrowers:
        gc.collect()
        assert alive() is not None
        borrowers.pop(0)
    assert alive() is None


def test_dlpacks_options(make):
    x = make([1, 2])
    copy = np.from_dlpack(x, device="cpu", copy=True)
    copy[0] = 9
    assert x.tolist() == [1, 2]
    with pytest.raises(BufferError, match="takes a copy"):
        x.__dlpack__(dl_device=(2, 7), copy=False)
    with pytest.raises(BufferError, match="to_pitched"):
        make(ROWS).__dlpack__()

    class Old:
        __dlpack_device__ = x.__dlpack_device__

        def __dlpack__(self, stream=None):
            return x.__dlpack__(stream=stream)

    assert serrate.from_dlpack(Old()).address == x.address


def test_nobody_can_write_our_offsets():
    offsets = np.array([0, 2, 2, 3])
    x = serrate.from_offsets(np.array([2.0, 5.0, 4.0]), offsets)
    offsets[:] = 10**9
    lent = np.asarray(x.offsets)
    lent[:] = 10**9
    assert lent.dtype == "int64" and x.offsets.tolist() == [0, 2, 2, 3]
    assert x.tolist() == ROWS


def test_arrow_arrays_share_both_ways():
    theirs = pa.array([[1.0], *ROWS])[1:]
    ours = serrate.asarray(theirs)
    back = pa.array(ours)
    assert ours.tolist() == back.to_pylist() == ROWS
    assert (
        ours.address == theirs.values.buffers()[1].address + 8 == back.values.buffers()[1].address
    )


def test_arrow_of_every_shape(make):
    for x in [make([True, False]), make(np.eye(2)), make([[[1], []], []], "uint8"), make([])]:
        back = serrate.array(pa.array(x), device=x.device)
        assert (back.tolist(), back.shape, back.dtype) == (x.tolist(), x.shape, x.dtype)
    assert make(pa.chunked_array([ROWS[:1], ROWS[1:]])).tolist() == ROWS
    with pytest.raises(TypeError, match="serrate.table"):
        make(pa.table({"a": [1], "b": [2]}))
    with pytest.raises(TypeError, match="numbers"):
        make(pa.array(["text"]))


def test_arrow_nulls(device):
    theirs = pa.array([[1, None], None])
    with pytest.raises(ValueError, match="row [01]"):
        serrate.array(theirs, device=device)
    assert serrate.array(theirs, device=device, nulls="drop").tolist() == [[1], []]
    assert serrate.array(theirs, device=device, nulls=7).tolist() == [[1, 7], []]
    structs = pa.StructArray.from_arrays([[1, 2, 3]], ["a"], mask=pa.array([False, True, False]))
    assert serrate.table(structs[1:], device=device, nulls=0).a.tolist() == [0, 3]


def test_damaged_or_bottomless_arrow_data_is_no_crash(make, device):
    offsets = np.array([0, 1, 2], "int32")
    damaged = pa.ListArray.from_arrays(pa.array(offsets), pa.array([1, 2]))
    offsets[1] = 10**9
    with pytest.raises(ValueError, match="offset"):
        make(damaged)
    dotted = serrate.table({"a." * 100_000 + "b": [1]}, device=device)
    assert serrate.table(dotted, device=device).to_dict() == dotted.to_dict()
    deep = make([1])
    with pytest.raises(TypeError, match="at most 62 levels"):
        while True:
            deep = deep.with_lengths([1])
    assert pa.array(deep).to_pylist() == deep.tolist()


def test_polars_which_has_only_streams(device):
    frame = pl.DataFrame({"name": list("abc"), "pt": ROWS, "n": [1, 2, 3]})
    ours = serrate.table(frame, device=device)
    assert pl.DataFrame(ours).equals(frame.drop("name"))
    assert pa.table(ours).to_pydict() == ours.to_dict() == {"pt": ROWS, "n": [1, 2, 3]}
    assert pl.Series(serrate.array(frame["pt"], device=device)).to_list() == ROWS
    assert serrate.asarray(frame["n"]).address == frame["n"].to_numpy().ctypes.data


def test_a_failing_or_spent_stream_raises(device):
    def batches():
        yield pa.record_batch({"a": [1]})
        raise OSError("the disk is gone")

    reader = pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches())
    with pytest.raises(ValueError, match="batch 1.*the disk is gone"):
        serrate.table(reader, device=device)

    for name, source in [
        ("__arrow_c_stream__", pa.table({"a": [1]})),
        ("__arrow_c_array__", pa.array([1])),
    ]:
        capsules = getattr(source, name)()
        same = type("Same", (), {name: lambda _, capsules=capsules: capsules})()
        assert len(serrate.table(same, device=device)) == 1
        with pytest.raises(ValueError, match="used already"):
            serrate.table(same, device=device)


def test_awkward_shares_both_ways():
    theirs = ak.Array(ROWS)
    ours = from_awkward(theirs)
    back = to_awkward(ours)
    assert (
        ours.address
        == theirs.layout.content.data.ctypes.data
        == back.layout.content.data.ctypes.data
    )
    assert ak.sum(back, axis=1).tolist() == [7, 0, 4] and back.type == theirs.type


def test_awkwards_other_layouts(make):
    nested = ak.Array([[[1, 2], [3]], [], [[4, 5, 6]]])
    regular = ak.to_regular(ak.Array([[[1, 2]], [[3, 4], [5, 6]]]), axis=2)
    for theirs in [
        nested[1:],
        nested[:, :, 1:],
        nested[[2, 0]],
        regular,
        regular[1:],
        ak.Array([[], []]),
        ak.mask(nested, [True] * 3),
    ]:
        assert make(theirs).tolist() == to_awkward(from_awkward(theirs)).tolist() == theirs.tolist()
    assert from_awkward(regular).shape == (2, None, 2)
    holes = ak.Array([[1, None], None])
    assert from_awkward(holes, nulls="drop").tolist() == [[1], []]
    assert from_awkward(holes, nulls=7).tolist() == [[1, 7], []]
    with pytest.raises(ValueError, match="missing values"):
        from_awkward(holes)
    with pytest.raises(TypeError, match="string"):
        from_awkward(ak.Array(["text"]))


def test_awkward_records():
    theirs = ak.Array([{"met": 1.5, "jets": [{"pt": 2.0, "tag": True}]}, {"met": 2.5, "jets": []}])
    ours = table_from_awkward(theirs)
    assert ours.names == ["met", "jets.pt", "jets.tag"]
    assert to_awkward(ours.to_device("cpu")).tolist() == theirs.tolist()


def test_scipy_shares_both_ways(rng):
    theirs = sparse.random_array((6, 5), density=0.4, format="csr", rng=rng)
    ours = from_scipy(theirs)
    back = to_scipy(ours)
    assert ours.values.address == theirs.data.ctypes.data == back.data.ctypes.data
    assert (back != theirs).nnz == 0 and (to_scipy(from_scipy(theirs.T)) != theirs.T).nnz == 0


def test_scipy_cannot_reorder_or_misdirect_a_matrix(device):
    theirs = sparse.csr_array(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    ours = from_scipy(theirs, device)
    assert to_scipy(ours).toarray().tolist() == [[2, 5]]
    theirs.indices[:] = 10**9
    assert (ours @ [1, 10]).tolist() == [52] and ours.values.tolist() == [[1, 2, 4]]


@pytest.mark.parametrize(
    ("dtype", "value", "fill"),
    [("float32", 0.5, 0), ("uint64", 2**63 - 1, 0), ("int8", 5, -1), ("bool", True, 0)],
)
def test_filling_awkwards_missing_values_keeps_their_type(dtype, value, fill):
    holes = ak.values_astype(ak.Array([[value, None], None]), dtype)
    filled = from_awkward(holes, nulls=fill)
    assert (filled.dtype, filled.tolist()) == (dtype, [[value, fill], []])
    assert from_awkward(holes, nulls=0.5)[0, 1] == 0.5


def test_dropping_nulls_never_puts_a_tables_rows_out_of_step(device):
    columns = {"a": pa.array([1, None, 2]), "b": pa.array([None, 5, 6])}
    kept = serrate.table(pa.table(columns), device=device, nulls="drop")
    assert kept.to_dict() == {"a": [2], "b": [6]}
    with pytest.raises(ValueError, match="out of step"):
        serrate.table(columns, device=device, nulls="drop")
