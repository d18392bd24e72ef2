"""The eight queries of IRIS-HEP's ADL benchmark, on a CMS NanoAOD file.

python python/examples/adl.py NANOAOD.parquet
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import serrate
from serrate.program import Expr, Filling, Record, Row

BINS = serrate.Bins.uniform(100, 0, 200)
TAG_BINS = serrate.Bins.uniform(100, 0, 1)


class Momentum(NamedTuple):
    x: Expr
    y: Expr
    z: Expr
    e: Expr


def momentum(particle: Record) -> Momentum:
    pt, phi, mass = particle.pt, particle.phi, particle.mass
    z = pt * particle.eta.sinh()
    return Momentum(pt * phi.cos(), pt * phi.sin(), z, (pt * pt + z * z + mass * mass).sqrt())


def total(*particles: Record) -> Momentum:
    x, y, z, e = momentum(particles[0])
    for more in map(momentum, particles[1:]):
        x, y, z, e = x + more.x, y + more.y, z + more.z, e + more.e
    return Momentum(x, y, z, e)


def mass(*particles: Record) -> Expr:
    x, y, z, e = total(*particles)
    return (e * e - x * x - y * y - z * z).maximum(0).sqrt()


def are_close(a: Record, b: Record) -> Expr:
    around: Expr = abs(a.phi - b.phi)
    return around.minimum(2 * np.pi - around) ** 2 + (a.eta - b.eta) ** 2 < 0.16  # type: ignore[no-any-return]


def q1(event: Row) -> Any:
    return event.MET_pt.histogram(BINS)


def q2(event: Row) -> Any:
    return event.Jet_pt.histogram(BINS)


def q3(event: Row) -> Any:
    return event.Jet.filter(lambda jet: abs(jet.eta) < 1).map(lambda jet: jet.pt).histogram(BINS)


def q4(event: Row) -> Any:
    return event.MET_pt.only_if(event.Jet_pt.filter(lambda pt: pt > 40).count() >= 2).histogram(
        BINS
    )


def q5(event: Row) -> Any:
    def is_z(a: Record, b: Record) -> Any:
        pair = mass(a, b)
        return (a.charge != b.charge) & (pair > 60) & (pair < 120)

    return event.MET_pt.only_if(event.Muon.pairs().any(is_z)).histogram(BINS)


def q6(event: Row) -> tuple[Filling, Filling]:
    top = event.Jet.combinations(3).min_by_key(lambda jets: abs(mass(*jets) - 172.5))
    pt = top.map(lambda jets: total(*jets)).map(lambda it: it.x.hypot(it.y))
    btag = top.map(lambda a, b, c: a.btag.maximum(b.btag).maximum(c.btag))
    return pt.histogram(BINS), btag.histogram(TAG_BINS)


def q7(event: Row) -> Any:
    leptons = event.Electron.chain(event.Muon).filter(lambda lepton: lepton.pt > 10)
    hard = event.Jet.filter(lambda jet: jet.pt > 30)
    clean = hard.filter(lambda jet: ~leptons.any(lambda lepton: are_close(jet, lepton)))
    return clean.map(lambda jet: jet.pt).sum().histogram(BINS)


def q8(event: Row) -> Any:
    # Doubling the muons' charges lets only one flavour cancel.
    muons = event.Muon.map(lambda muon: muon | {"charge": 2 * muon.charge})
    leptons = event.Electron.chain(muons).enumerate()
    pairs = leptons.pairs().filter(lambda a, b: a[1].charge == -b[1].charge)
    z = pairs.min_by_key(lambda a, b: abs(mass(a[1], b[1]) - 91.2))
    others = z.map(lambda a, b: leptons.filter(lambda at, _: (at != a[0]) & (at != b[0])))
    third = others.and_then(lambda them: them.max_by_key(lambda _, lepton: lepton.pt))
    met, met_phi = event.MET_pt, event.MET_phi
    transverse = third.map(lambda _, it: (2 * it.pt * met * (1 - (it.phi - met_phi).cos())).sqrt())
    return transverse.only_if(leptons.count() >= 3).histogram(BINS)


QUERIES: list[Callable[[Row], Any]] = [q1, q2, q3, q4, q5, q6, q7, q8]


def main(path: str) -> None:
    fields = ["pt", "eta", "phi", "mass"]
    leptons = [f"{kind}_{field}" for kind in ("Muon", "Electron") for field in [*fields, "charge"]]
    jets = [f"Jet_{field}" for field in [*fields, "btag*"]]
    events = serrate.read(path, ["MET_pt", "MET_phi", *jets, *leptons])
    events["Jet_btag"] = events[events["Jet_btag*"].names[0]]
    for query in QUERIES:
        print(query.__name__.upper(), events.eval(query))


if __name__ == "__main__":
    main(*sys.argv[1:])
