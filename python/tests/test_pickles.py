"""Pickles, copies, and what Dask is told of our objects."""

import copy
import gc
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from dask.sizeof import sizeof
from dask.tokenize import tokenize
from support import DTYPES, in_every_layout

import serrate
from serrate import _pickling, _tokens
from serrate import program as p

STORED = Path(__file__).parent / "stored"


def samples(device):
    """What the stored pickles hold. Add to it only together with a new file."""

    def make(data, dtype=None):
        return serrate.array(data, dtype, device)

    uniform, uneven = serrate.Bins.uniform(2, 0, 10), serrate.Bins.from_edges([-np.inf, 1, 5.5])
    values = make([1.0, 6.0, 7.0, 7.0, 11.0, -1.0, np.nan])
    weights = make([1e100, 0.1, -3.0, 5e-324, np.inf, -np.inf, np.nan])
    return {
        "vector": make([1, -2], "int16"),
        "ragged": make([[1.5, -0.0], [], [np.inf]], "float32"),
        "nested": make([[[True], []], [], [[False, True]]]),
        "pitched": make(np.arange(6, dtype="uint64").reshape(2, 3)),
        "rows of vectors": make(np.eye(3), "bfloat16").with_lengths([1, 0, 2]),
        "table": serrate.table(
            {"met": [3.0, 4.0], "mu.pt": [[5.0], []], "mu.q": [[-1], []], "jet": [[], [7, 8]]},
            device=device,
        ),
        "structs": serrate.table(
            pa.table({"mu": [[{"pt": 5.0, "q": -1}], []], "a.b": [1, 2]}), device=device
        ),
        "uniform": uniform,
        "uneven": uneven,
        "counts": values.histogram(uneven),
        "weights": values.histogram(uniform, weights),
        "two axes": p.eval(p.histogram((p.per_row(values), p.per_row(weights)), uniform, uneven)),
    }


def contents(thing):
    if isinstance(thing, serrate.Array):
        return str(thing.dtype), thing.shape, repr(thing.tolist())
    if isinstance(thing, serrate.Table):
        return pa.table(thing).schema, [(name, contents(thing[name])) for name in thing.names]
    if isinstance(thing, serrate.Histogram):
        totals = thing.values(flow=True), thing.variances(flow=True)
        return thing.axes, repr(([it.tolist() for it in totals], thing.nan))
    return thing


def with_buffers(thing):
    buffers = []
    return pickle.dumps(thing, 5, buffer_callback=buffers.append), buffers


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_everything_comes_back_on_the_receivers_device(protocol, device):
    for thing in samples(device).values():
        back = pickle.loads(pickle.dumps(thing, protocol))
        assert contents(back) == contents(thing)
        assert isinstance(thing, serrate.Bins) or back.device == serrate.Device.best()


@pytest.mark.parametrize("dtype", DTYPES)
def test_buffers_travel_out_of_band_and_may_arrive_misaligned(dtype, rng, device):
    for x, _ in in_every_layout(rng, dtype, device):
        for part in (x, x[1:3], x[:0], x[:, 1:3] if x.ndim > 1 else x[2:]):
            head, buffers = with_buffers(part)
            shifted = [memoryview(b"?" + buffer.raw().tobytes())[1:] for buffer in buffers]
            assert buffers and contents(pickle.loads(head, buffers=shifted)) == contents(part)


def test_the_cpu_lends_its_values_without_a_copy():
    x = serrate.arange(1000, device="cpu")
    head, [values] = with_buffers(x)
    assert len(head) < 200 and np.frombuffer(values, np.int64).ctypes.data == x.address


def test_shared_offsets_are_sent_once(device):
    assert len(with_buffers(samples(device)["table"])[1]) == 4 + 2


def test_a_sum_of_weights_stays_exact(make):
    bins = serrate.Bins.uniform(1, 0, 1)
    sent = pickle.dumps(make([0.5, 0.5]).histogram(bins, [1e100, 1.0]))
    assert (pickle.loads(sent) + make([0.5]).histogram(bins, [-1e100])).values().tolist() == [1]


def test_stored_pickles_still_open(device):
    back, expected = pickle.loads((STORED / "version-1.pickle").read_bytes()), samples(device)
    assert {name: contents(it) for name, it in back.items()} == {
        name: contents(it) for name, it in expected.items()
    }
    assert back["weights"].values().tolist() == [1e100, 0.1 - 3.0]


def test_a_pickle_names_only_what_we_keep(device):
    steps = pickletools.genops(pickle.dumps(samples(device), 3))
    assert {name for step, name, _ in steps if step.name == "GLOBAL"} == {"serrate._pickling load"}


def test_a_later_version_is_refused_by_name():
    with pytest.raises(pickle.UnpicklingError, match="format 2.*upgrade serrate"):
        _pickling.load(2, "array", None)


@pytest.mark.parametrize(
    ("name", "number", "damaged"),
    [
        ("ragged", 0, np.array([0, 3, 2, 3])),
        ("ragged", 0, np.array([0, 2, 2, 4])),
        ("ragged", 0, np.array([0, 2, 2, 2])),
        ("ragged", 0, np.array([-1, 2, 2, 3])),
        ("ragged", 0, b""),
        ("ragged", 1, bytes(8)),
        ("ragged", 1, bytes(13)),
        ("nested", 2, bytes([1, 2, 1])),
        ("pitched", 0, bytes(40)),
        ("table", 0, np.array([0, 1])),
        ("uneven", 0, np.array([2.0, 1.0])),
        ("counts", 0, np.array([0.0, 1.0])),
        ("counts", 1, np.array([0, 0, -1, 0, 0])),
        ("weights", 0, bytes(40)),
    ],
)
def test_damaged_buffers_are_refused(name, number, damaged, device):
    head, buffers = with_buffers(samples(device)[name])
    buffers[number] = damaged
    with pytest.raises(pickle.UnpicklingError, match="is damaged"):
        pickle.loads(head, buffers=buffers)


@pytest.mark.parametrize("structs", [[(1, 1)], [(2, 1), (2, 1)], [(9, 0)], [(-1, 0)]])
def test_structs_that_do_not_fit_a_name_are_refused(structs, device):
    load, (version, kind, (levels, columns)) = _pickling.of_table(samples(device)["structs"], 4)
    with pytest.raises(pickle.UnpicklingError, match="is damaged"):
        load(version, kind, (levels, [(*columns[0][:2], structs)]))


def test_any_words_are_some_sum_of_weights(rng, device):
    head, buffers = with_buffers(samples(device)["weights"])
    back = pickle.loads(head, buffers=[rng.bytes(buffer.raw().nbytes) for buffer in buffers])
    assert back.values().shape == (2,)


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_keeps_its_device(copier):
    for thing in samples("cpu").values():
        copied = copier(thing)
        assert contents(copied) == contents(thing)
        assert isinstance(thing, serrate.Bins) or not copied.device.is_cuda


def test_dask_is_told_true_sizes(device):
    offsets = serrate.Offsets.from_lengths([3] * 10_000, device)
    x = serrate.zeros(offsets, "float32")
    histogram = x[:1].histogram(serrate.Bins.uniform(50_000, 0, 1))
    for thing, expected in [
        (x.flatten(), 120_000),
        (x, 200_000),
        (serrate.table({"a": x, "b": x + 1}), 320_000),
        (histogram, 400_000),
    ]:
        # A GPU keeps a little beside the offsets.
        assert expected <= sizeof(thing) < 1.15 * expected


def test_a_token_lasts_as_long_as_the_contents(make):
    x, table = make([1, 2]), serrate.table({"a": make([1, 2])})
    things = [x, make([1, 3]), table, x.histogram(serrate.Bins.uniform(1, 0, 1))]
    tokens = [tokenize(thing, ensure_deterministic=True) for thing in things]
    assert [tokenize(thing) for thing in things] == tokens
    table["b"] = x
    tokens.append(tokenize(table))
    del table["a"]
    tokens.append(tokenize(table))
    gc.collect()
    known = len(_tokens._tokens)
    # These take each other's addresses.
    tokens += [tokenize(make([number])) for number in range(20)]
    assert len(set(tokens)) == len(tokens) and len(_tokens._tokens) == known
