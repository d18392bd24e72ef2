"""Histograms, against NumPy's, and in the libraries that draw them."""

import hist
import matplotlib.figure
import mplhep
import numpy as np
import pytest
from uhi.typing.plottable import PlottableAxisGeneric, PlottableHistogram

import serrate
from serrate import program as p

BINS = serrate.Bins.uniform(4, 0, 2)
EDGES = serrate.Bins.from_edges([-1, 0, 3])


@pytest.fixture
def draws(rng):
    return rng.normal(1, 1, (3, 200))


def test_counts_and_flows(draws, make):
    x = draws[0]
    found = make([*x, np.nan, 2.0]).histogram(BINS)
    expected, edges = np.histogram(x, 4, (0, 2))
    assert found.values(flow=True).tolist() == [sum(x < 0), *expected, sum(x >= 2) + 1]
    assert found.nan == 1 and found.to_numpy()[1].tolist() == edges.tolist()
    assert found.variances().tolist() == found.counts().tolist() == expected.tolist()


def test_weights_along_two_axes(draws, make):
    x, y, w = draws
    items = p.zip(*(make(it).with_lengths([150, 0, 50]) for it in draws))
    entries = items.map(lambda x, y, w: p.Weighted((x, y), w))
    found = p.eval(entries.histogram(BINS, EDGES, weight=2))
    for totals, weights in [(found.values(), 2 * w), (found.variances(), 4 * w**2)]:
        expected = np.histogram2d(x, y, [BINS.edges, EDGES.edges], weights=weights)[0]
        np.testing.assert_allclose(totals, expected)


def test_batches_add_exactly(draws, make):
    x, w, _ = draws
    parts = sum(make(x[at::3]).histogram(BINS, w[at::3]) for at in range(3))
    whole = make(x).histogram(BINS, w)
    assert parts.values().tolist() == whole.values().tolist()
    assert parts.variances().tolist() == whole.variances().tolist()
    with pytest.raises(ValueError, match="same ones"):
        whole + make(x).histogram(EDGES, w)
    with pytest.raises(TypeError, match="weight=1"):
        whole + make(x).histogram(BINS)


@pytest.mark.parametrize("weighted", [False, True])
def test_hist_and_mplhep_take_them(weighted, draws, make):
    ours = make(draws[0]).histogram(BINS, draws[1] if weighted else None)
    assert isinstance(ours, PlottableHistogram) and isinstance(ours.axes[0], PlottableAxisGeneric)
    assert list(ours.axes[0])[-1] == ours.axes[0][-1] == (1.5, 2)

    theirs = hist.Hist(ours)
    assert theirs.values(flow=True).tolist() == ours.values(flow=True).tolist()
    assert theirs.variances().tolist() == ours.variances().tolist()

    (drawn,) = mplhep.histplot(ours, ax=matplotlib.figure.Figure().subplots(), flow="none")
    assert drawn.stairs.get_data().values.tolist() == ours.values().tolist()


def test_mplhep_draws_two_axes(draws, make):
    ours = p.eval(p.histogram((p.per_row(make(draws[0])), p.per_row(make(draws[1]))), BINS, EDGES))
    drawn = mplhep.hist2dplot(ours, ax=matplotlib.figure.Figure().subplots(), cbar=False, flow=None)
    assert drawn.pcolormesh.get_array().T.tolist() == ours.values().tolist()


def test_map_files_adds_another_librarys_histograms(tmp_path):
    def filled(table):
        return hist.Hist.new.Reg(2, 0, 2).Double().fill(table.x.to_numpy())

    serrate.write(serrate.table({"x": [0.5, 1.5, 1.5]}), tmp_path / "x.parquet")
    total = serrate.map_files(filled, [tmp_path / "x.parquet"] * 2, piece_bytes=1)
    assert total.values().tolist() == [2, 4]


def test_one_weight_for_all_and_weights_that_do_not_suit(make):
    x = make([0.1, 1.9])
    assert x.histogram(BINS, weight=2.5).values().tolist() == [2.5, 0, 0, 2.5]
    with pytest.raises(ValueError, match="one weight"):
        x.histogram(BINS, weight=[[1, 2], []])
