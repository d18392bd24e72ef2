//! The eight queries of IRIS-HEP's ADL benchmark, as row programs.

use std::f32::consts::TAU;
use std::ops::Add;

use serrate::*;

use crate::events::{Events, Particles};

type Real = Expr<f32>;

/// Every query fills one histogram, but for the sixth, which fills two.
pub fn run(query: usize, events: &Events) -> Result<Vec<Histogram<u64>>> {
    let p = Program::new(events.met.device());
    let (met, met_phi) = (p.per_row(&events.met), p.per_row(&events.met_phi));
    let jets = particles(&p, &events.jets);
    let (muons, electrons) = (particles(&p, &events.muons), particles(&p, &events.electrons));
    let bins = &Bins::uniform(100, 0.0..200.0)?;

    let filling = match query {
        1 => met.histogram(bins),
        2 => jets.map(|jet| jet.pt).histogram(bins),
        3 => jets.filter(|jet| jet.eta.abs().less(1.0)).map(|jet| jet.pt).histogram(bins),
        4 => {
            let hard = jets.filter(|jet| jet.pt.greater(40.0));
            met.only_if(hard.count().greater_equal(2)).histogram(bins)
        }
        5 => {
            let has_z = muons.pairs().any(|(a, b)| {
                let mass = (a.momentum() + b.momentum()).mass();
                a.tag.not_equal(b.tag) & mass.greater(60.0) & mass.less(120.0)
            });
            met.only_if(has_z).histogram(bins)
        }
        6 => {
            let sum = |[a, b, c]: [Particle<f32>; 3]| a.momentum() + b.momentum() + c.momentum();
            let top = jets.combinations().min_by_key(|three| (sum(three).mass() - 172.5).abs());
            let pt = top.map(sum).map(|sum| sum.x.hypot(sum.y)).histogram(bins);
            let btag = top.map(|[a, b, c]| a.tag.maximum(b.tag).maximum(c.tag));
            return p.eval([pt, btag.histogram(&Bins::uniform(100, 0.0..1.0)?)]).map(Vec::from);
        }
        7 => {
            let leptons = electrons.chain(&muons).filter(|lepton| lepton.pt.greater(10.0));
            let hard = jets.filter(|jet| jet.pt.greater(30.0));
            let clean =
                hard.filter(|jet| !leptons.any(|lepton| distance_squared(jet, lepton).less(0.16)));
            clean.map(|jet| jet.pt).sum().histogram(bins)
        }
        _ => {
            // Doubling the muons' charges lets only one flavour cancel.
            let leptons = electrons
                .chain(&muons.map(|muon| Particle { tag: muon.tag * 2, ..muon }))
                .enumerate();
            let pairs = leptons.pairs().filter(|((_, a), (_, b))| a.tag.equal(-b.tag));
            let z = pairs
                .min_by_key(|((_, a), (_, b))| ((a.momentum() + b.momentum()).mass() - 91.2).abs());
            let third = z.and_then(|((i, _), (j, _))| {
                leptons
                    .filter(|(k, _)| k.not_equal(i) & k.not_equal(j))
                    .max_by_key(|(_, other)| other.pt)
            });
            let mass = third.map(|(_, third)| {
                (2.0 * third.pt * met * (1.0 - (third.phi - met_phi).cos())).sqrt()
            });
            mass.only_if(leptons.count().greater_equal(3)).histogram(bins)
        }
    };
    Ok(vec![p.eval(filling)?])
}

/// The tag is a jet's b-tag, or a lepton's charge.
#[derive(Clone, Copy)]
struct Particle<Tag> {
    pt: Real,
    eta: Real,
    phi: Real,
    mass: Real,
    tag: Expr<Tag>,
}

fn particles<'a, Tag: Number>(
    p: &Program<'a>,
    of: &'a Particles<Tag>,
) -> Sequence<'a, Particle<Tag>> {
    p.zip((&of.pt, &of.eta, &of.phi, &of.mass, &of.tag)).map(|(pt, eta, phi, mass, tag)| Particle {
        pt,
        eta,
        phi,
        mass,
        tag,
    })
}

impl<Tag: Number> Choice for Particle<Tag> {
    fn choose(condition: Expr<bool>, a: Self, b: Self) -> Self {
        let [a, b] = [a, b].map(|it| (it.pt, it.eta, it.phi, it.mass, it.tag));
        let (pt, eta, phi, mass, tag) = condition.choose(a, b);
        Self { pt, eta, phi, mass, tag }
    }
}

impl<Tag> Particle<Tag> {
    fn momentum(self) -> Momentum {
        let Self { pt, eta, phi, mass, .. } = self;
        let z = pt * eta.sinh();
        Momentum {
            x: pt * phi.cos(),
            y: pt * phi.sin(),
            z,
            e: (pt * pt + z * z + mass * mass).sqrt(),
        }
    }
}

fn distance_squared<A, B>(a: Particle<A>, b: Particle<B>) -> Real {
    let around = (a.phi - b.phi).abs();
    (a.eta - b.eta).square() + around.minimum(TAU - around).square()
}

#[derive(Clone, Copy)]
struct Momentum {
    x: Real,
    y: Real,
    z: Real,
    e: Real,
}

impl Momentum {
    fn mass(self) -> Real {
        let Self { x, y, z, e } = self;
        (e * e - x * x - y * y - z * z).maximum(0.0).sqrt()
    }
}

impl Add for Momentum {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z, e: self.e + other.e }
    }
}
