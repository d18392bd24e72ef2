"""Times the ADL queries in Awkward, on the events that benches/adl saved.

    cargo bench --features nvrtc --bench adl -- --save FOLDER
    python3 benches/peers/adl_peers.py FOLDER [cpu|cuda]

Prints the best of three runs, in milliseconds, and the number of values, which our histogram
should have as entries. Awkward is not charged for a histogram.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import awkward as ak
import numpy as np

RUNS = 3


@dataclass
class Events:
    met: ak.Array
    met_phi: ak.Array
    jets: ak.Array
    muons: ak.Array
    electrons: ak.Array


def load(folder: Path, backend: str) -> Events:
    def column(name: str, dtype: str = "f4") -> ak.Array:
        return ak.Array(np.fromfile(folder / name, dtype))

    def particles(kind: str, tag_type: str) -> ak.Array:
        fields = {field: column(f"{kind}.{field}") for field in ("pt", "eta", "phi", "mass")}
        records = ak.zip(fields | {"tag": column(f"{kind}.tag", tag_type)})
        return ak.unflatten(records, np.diff(np.fromfile(folder / f"{kind}.offsets", "i8")))

    columns = [column("met"), column("met_phi"), particles("jets", "f4")]
    columns += [particles("muons", "i4"), particles("electrons", "i4")]
    return Events(*(ak.to_backend(each, backend) for each in columns))


def momenta(of: ak.Array) -> ak.Array:
    x, y, z = of.pt * np.cos(of.phi), of.pt * np.sin(of.phi), of.pt * np.sinh(of.eta)
    energy = np.sqrt(of.pt**2 + z**2 + of.mass**2)
    return ak.zip({"x": x, "y": y, "z": z, "e": energy, "tag": of.tag})


def mass(first: ak.Array, *others: ak.Array) -> ak.Array:
    x, y, z, e = (sum((other[axis] for other in others), first[axis]) for axis in "xyze")
    return np.sqrt(np.maximum(e**2 - x**2 - y**2 - z**2, 0))


def best(items: ak.Array, distance: ak.Array) -> ak.Array:
    return items[ak.argmin(distance, axis=1, keepdims=True)][:, 0]


def q2(events: Events) -> ak.Array:
    return ak.flatten(events.jets.pt)


def q3(events: Events) -> ak.Array:
    return ak.flatten(events.jets.pt[abs(events.jets.eta) < 1])


def q4(events: Events) -> ak.Array:
    return events.met[ak.sum(events.jets.pt > 40, axis=1) >= 2]


def q5(events: Events) -> ak.Array:
    a, b = ak.unzip(ak.combinations(momenta(events.muons), 2))
    masses = mass(a, b)
    return events.met[ak.any((a.tag != b.tag) & (masses > 60) & (masses < 120), axis=1)]


def q6(events: Events) -> ak.Array:
    triples = ak.combinations(momenta(events.jets[ak.num(events.jets) >= 3]), 3)
    a, b, c = ak.unzip(best(triples, abs(mass(*ak.unzip(triples)) - 172.5)))
    btag = np.maximum(np.maximum(a.tag, b.tag), c.tag)
    return ak.zip({"pt": np.hypot(a.x + b.x + c.x, a.y + b.y + c.y), "btag": btag})


def leptons_of(events: Events) -> ak.Array:
    # Doubling the muons' charges lets only one flavour cancel.
    muons = ak.with_field(events.muons, events.muons.tag * 2, "tag")
    return ak.concatenate([events.electrons, muons], axis=1)


def q7(events: Events) -> ak.Array:
    leptons, hard = leptons_of(events), events.jets[events.jets.pt > 30]
    jet, lepton = ak.unzip(ak.cartesian([hard, leptons[leptons.pt > 10]], nested=True))
    around = abs(jet.phi - lepton.phi)
    near = (jet.eta - lepton.eta) ** 2 + np.minimum(around, 2 * np.pi - around) ** 2 < 0.16
    return ak.sum(hard.pt[~ak.any(near, axis=2)], axis=1)


def q8(events: Events) -> ak.Array:
    leptons = leptons_of(events)
    pairs = ak.argcombinations(leptons, 2)
    pairs = pairs[leptons.tag[pairs["0"]] == -leptons.tag[pairs["1"]]]
    kept = (ak.num(leptons) >= 3) & (ak.num(pairs) > 0)
    leptons, pairs = leptons[kept], pairs[kept]
    moving = momenta(leptons)
    i, j = ak.unzip(best(pairs, abs(mass(moving[pairs["0"]], moving[pairs["1"]]) - 91.2)))
    others = leptons[(ak.local_index(leptons) != i) & (ak.local_index(leptons) != j)]
    third = best(others, -others.pt)
    turn = third.phi - events.met_phi[kept]
    return np.sqrt(2 * third.pt * events.met[kept] * (1 - np.cos(turn)))


def timed(query: Callable[[Events], ak.Array], events: Events) -> tuple[float, int]:
    start = time.perf_counter()
    values = query(events)
    if ak.backend(values) == "cuda":
        sys.modules["cupy"].cuda.Device().synchronize()
    return 1e3 * (time.perf_counter() - start), len(values)


def main(folder: str, backend: str = "cpu") -> None:
    events = load(Path(folder), backend)
    print(f"Awkward {ak.__version__} on {backend}, {len(events.met)} events")
    for query in (q2, q3, q4, q5, q6, q7, q8):
        milliseconds, count = min(timed(query, events) for _ in range(RUNS))
        print(f"{query.__name__.upper()} {milliseconds:8.1f}   {count} values", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
