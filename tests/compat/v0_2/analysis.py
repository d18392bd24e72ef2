"""Tables, files, programs, histograms, pickles and `map_files`."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import serrate
from serrate import program as p

BINS = serrate.Bins.uniform(2, 0, 100)


def analysis(event: p.Row) -> dict[str, Any]:
    hard = event.Muon.filter(lambda muon: muon.pt > 10)
    pairs = hard.pairs().filter(lambda a, b: a.charge != b.charge)
    best = pairs.map(lambda a, b: np.hypot(a.pt, b.pt)).max()
    return {
        "hard": hard.count(),
        "met": event.MET.only_if(best.is_some()).histogram(BINS),
    }


events = serrate.table(
    {"MET": [30.0, 70.0], "Muon_pt": [[40.0, 5.0, 30.0], [20.0]]}
    | {"Muon_charge": [[1, 1, -1], [1]]}
)
events["leading"] = events.Muon_pt.row_max()
hard = events.select_within("Muon_*", serrate.Selection.filter(events.Muon_pt > 10))
assert hard[hard.MET < 50].to_dict()["Muon_charge"] == [[1, -1]]
assert p.eval(analysis(p.Row(events)))["hard"].tolist() == [2, 1]
pt = p.zip(events.Muon_pt)
assert p.eval(pt.sum() - p.per_row(events.MET)).tolist() == [45, -50]
spectrum = events.Muon_pt.histogram(serrate.Bins.from_edges([0, 25, 50]), weight=[1, 2])
spectrum = pickle.loads(pickle.dumps(spectrum + spectrum, protocol=5))
assert (spectrum.values().tolist(), spectrum.variances().tolist()) == ([6, 4], [10, 4])

serrate.write(events, "run-1.parquet")
serrate.write(serrate.read_batches("run-1.parquet", row_groups=(0, 1)), "run-2.parquet")
assert serrate.outline("run-2.parquet") == (events.names, [2])
Path("a.mtx").write_text(
    "%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 3\n"
)
assert serrate.read_sparse("a.mtx").values.tolist() == [[3]]

seen: list[serrate.Progress] = []
total = serrate.map_files(
    lambda events: events.eval(analysis),
    "run-*.parquet",
    columns=["MET", "Muon_*"],
    client=None,
    piece_bytes=1,
    device="cpu",
    progress=seen.append,
    nulls="drop",
)
assert (total["hard"].tolist(), total["met"].values().tolist()) == ([2, 1] * 2, [2, 0])
assert len(seen) == 1
assert serrate.map_files(len, "run-*.parquet", merge=max, piece_bytes=1) == 2
[part] = serrate.map_files(lambda events: events[:1], "run-1.parquet", output="skim")
assert serrate.read(part, columns=["leading"]).to_dict() == {"leading": [40]}
