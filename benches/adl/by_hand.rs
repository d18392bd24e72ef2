//! The baseline: the kernels of `by_hand.cu`.

use std::cell::RefCell;
use std::iter::zip;

use anyhow::{Result, ensure};
use serrate::custom::{Grid, Module};
use serrate::*;

use crate::events::{Events, Particles};
use crate::median_milliseconds;

pub struct Kernels<'a> {
    events: &'a Events,
    module: Module,
}

impl<'a> Kernels<'a> {
    pub fn new(events: &'a Events) -> Result<Self> {
        Ok(Self {
            events,
            module: Module::compile(events.met.device(), include_str!("by_hand.cu"))?,
        })
    }

    /// Over every variant of a query and two grids. Rounding may move a few entries to another bin.
    pub fn best_milliseconds(&self, query: usize, expected: &Binned<u64>) -> Result<[f64; 2]> {
        let variants: &[&str] = match query {
            5 => &["_naive", "_hoisted"],
            6 => &["_hoisted", "_dealt"],
            _ => &[""],
        };
        let (device, words) = (self.events.met.device(), self.words());
        let (counts, mut best) =
            (RefCell::new(DeviceVector::<u64>::zeros(device, 204)?), [f64::INFINITY; 2]);
        for variant in variants {
            let kernel = self.module.kernel(&format!("Q{query}{variant}"))?;
            for blocks in [132 * 8, 132 * 32] {
                let times = median_milliseconds(device, || {
                    let mut counts = counts.borrow_mut();
                    counts.fill(0)?;
                    // SAFETY: the words are the kernels' `Events`, and there is room for both histograms.
                    unsafe {
                        kernel.launch(
                            Grid::new([blocks, 1, 1], [256, 1, 1]),
                            (words, counts.as_device_ptr()),
                        )
                    }
                })?;
                best = if times[1] < best[1] { times } else { best };
            }
            let found = counts.borrow().to_vec()?;
            let moved: u64 = zip(&found[1..], &expected.bins).map(|(a, b)| a.abs_diff(*b)).sum();
            ensure!(moved < 2000, "Q{query}{variant} differs by {moved} entries");
        }
        Ok(best)
    }

    fn words(&self) -> [u64; 24] {
        fn of<Tag: Number>(it: &Particles<Tag>) -> Vec<u64> {
            let columns = [&it.pt, &it.eta, &it.phi, &it.mass]
                .map(|column| column.values().as_device_ptr().address());
            let tag = it.tag.values().as_device_ptr().address();
            [&[it.pt.offsets().as_device_ptr().address()][..], &columns, &[tag, tag]].concat()
        }
        let Events { met, met_phi, jets, muons, electrons } = self.events;
        let own = vec![
            met.len() as u64,
            met.as_device_ptr().address(),
            met_phi.as_device_ptr().address(),
        ];
        [own, of(jets), of(muons), of(electrons)].concat().try_into().expect("there are as many")
    }
}
