"""The ADL queries fill the histograms that Awkward's values would."""

import adl
import adl_peers
import awkward as ak
import numpy as np
import pytest

import serrate
from serrate.awkward import table_from_awkward

EVENTS = 400


@pytest.fixture(scope="module")
def events():
    rng = np.random.default_rng(2012)

    def particles(mean, tags):
        lengths = rng.poisson(mean, EVENTS)
        count = lengths.sum()
        fields = {
            "pt": 5 + rng.exponential(30, count),
            "eta": rng.uniform(-1.5, 1.5, count),
            "phi": rng.uniform(-np.pi, np.pi, count),
            "mass": rng.exponential(2, count),
        }
        return ak.unflatten(ak.zip(fields | {"tag": tags(count)}), lengths)

    leptons = [particles(mean, lambda count: rng.choice([-1, 1], count)) for mean in (2, 1)]
    met, met_phi = ak.Array(rng.exponential(40, EVENTS)), ak.Array(rng.uniform(-3, 3, EVENTS))
    return adl_peers.Events(met, met_phi, particles(4, rng.random), *leptons)


@pytest.fixture(scope="module")
def table(events, device):
    columns = {"MET_pt": events.met, "MET_phi": events.met_phi}
    for kind, of in [("Jet", events.jets), ("Muon", events.muons), ("Electron", events.electrons)]:
        names = {"tag": "btag" if kind == "Jet" else "charge"}
        columns |= {f"{kind}_{names.get(field, field)}": of[field] for field in of.fields}
    return table_from_awkward(ak.Array(columns)).to_device(device)


def assert_filled(histogram, values):
    edges = [-np.inf, *histogram.axes[0].edges, np.inf]
    assert len(values) > 20
    assert (
        histogram.values(flow=True).tolist() == np.histogram(ak.to_numpy(values), edges)[0].tolist()
    )


@pytest.mark.parametrize("name", [query.__name__ for query in adl.QUERIES])
def test_query(name, events, table):
    found = table.eval(getattr(adl, name))
    expected = events.met if name == "q1" else getattr(adl_peers, name)(events)
    if name == "q6":
        assert_filled(found[0], expected.pt)
        assert_filled(found[1], expected.btag)
    else:
        assert_filled(found, expected)


def test_the_example_reads_a_file(table, tmp_path, capsys):
    serrate.write(table[:5], tmp_path / "events.parquet")
    adl.main(str(tmp_path / "events.parquet"))
    assert capsys.readouterr().out.startswith("Q1 <serrate.Histogram of ")
