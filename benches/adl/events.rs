//! Events of a particle collider, and a generator of likely ones.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use serrate::*;

pub struct Events {
    pub met: DeviceVector<f32>,
    pub met_phi: DeviceVector<f32>,
    pub jets: Particles<f32>,
    pub muons: Particles<i32>,
    pub electrons: Particles<i32>,
}

/// A row for each event. The tag is a jet's b-tag, or a lepton's charge.
pub struct Particles<Tag> {
    pub pt: RaggedDeviceArray<f32>,
    pub eta: RaggedDeviceArray<f32>,
    pub phi: RaggedDeviceArray<f32>,
    pub mass: RaggedDeviceArray<f32>,
    pub tag: RaggedDeviceArray<Tag>,
}

/// The `pt`, `eta`, `phi` and mass of each particle, its tag, and how many each event has.
#[derive(Default)]
struct Generated<Tag>(Vec<[f32; 4]>, Vec<Tag>, Vec<usize>);

impl<Tag: Number> Generated<Tag> {
    fn upload(&self, device: &Device) -> Result<Particles<Tag>> {
        let tag = RaggedDeviceArray::from_lengths(device, &self.1, &self.2)?;
        let column = |field: usize| {
            let values: Vec<_> = self.0.iter().map(|particle| particle[field]).collect();
            RaggedDeviceArray::from_lengths(device, &values, tag.offsets())
        };
        Ok(Particles { pt: column(0)?, eta: column(1)?, phi: column(2)?, mass: column(3)?, tag })
    }
}

struct Draws(Rng);

impl Draws {
    fn exponential(&mut self, mean: f32) -> f32 {
        -mean * (1.0 - self.0.f32()).ln()
    }

    fn angle(&mut self) -> f32 {
        TAU * self.0.f32() - PI
    }

    /// Likeliest at zero.
    fn within(&mut self, limit: f32) -> f32 {
        (self.0.f32() + self.0.f32() - 1.0) * limit
    }

    fn poisson(&mut self, mut mean: f32) -> usize {
        let arrives = || {
            mean -= self.exponential(1.0);
            (mean > 0.0).then_some(())
        };
        std::iter::from_fn(arrives).count()
    }
}

impl Events {
    /// They have 3.2 jets, 1.2 muons and 0.3 electrons on average. The `crowded` ones have 60 jets.
    pub fn generate(device: &Device, count: usize, crowded: usize) -> Result<Self> {
        let mut draw = Draws(Rng::with_seed(2012));
        let (mut jets, mut muons, mut electrons) =
            <(Generated<f32>, Generated<i32>, Generated<i32>)>::default();
        let (mut met, mut met_phi) = (Vec::new(), Vec::new());
        for event in 0..count {
            met.push(draw.exponential(1.0).sqrt() * 22.0 + draw.exponential(6.0));
            met_phi.push(draw.angle());
            let activity = (0..3).map(|_| draw.exponential(3.2 / 3.0)).sum();
            let is_crowded = crowded > 0 && event % count.div_ceil(crowded) == count / crowded / 2;
            let (first, jet_count) =
                (jets.0.len(), if is_crowded { 60 } else { draw.poisson(activity) });
            jets.2.push(jet_count);
            for _ in 0..jet_count {
                jets.0.push([
                    15.0 + draw.exponential(22.0),
                    draw.within(4.7),
                    draw.angle(),
                    2.0 + draw.exponential(5.0),
                ]);
                jets.1.push(draw.0.f32().powi(3));
            }
            for (leptons, mean, mass) in
                [(&mut muons, 1.2, 0.105658), (&mut electrons, 0.3, 0.000511)]
            {
                leptons.2.push(draw.poisson(mean));
                for _ in 0..leptons.2[event] {
                    // Three in ten lie in a jet, so that the seventh query has some to find.
                    let (eta, phi) = if jet_count > 0 && draw.0.f32() < 0.3 {
                        let [_, eta, phi, _] = jets.0[first + draw.0.usize(..jet_count)];
                        (eta + draw.within(0.3), (phi + draw.within(0.3) + PI).rem_euclid(TAU) - PI)
                    } else {
                        (draw.within(2.5), draw.angle())
                    };
                    leptons.0.push([4.0 + draw.exponential(24.0), eta.clamp(-2.5, 2.5), phi, mass]);
                    leptons.1.push(if draw.0.bool() { -1 } else { 1 });
                }
            }
        }
        Ok(Self {
            met: DeviceVector::from_slice(device, &met)?,
            met_phi: DeviceVector::from_slice(device, &met_phi)?,
            jets: jets.upload(device)?,
            muons: muons.upload(device)?,
            electrons: electrons.upload(device)?,
        })
    }
}
