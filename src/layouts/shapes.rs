//! The standard shapes. `benches/peers/shapes.py` gives the same rows, bit for bit.

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::{fmt, iter};

use super::UnknownName;

/// A distribution of row lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// 0 to 8, as particles per event or roads per junction.
    Tiny,
    /// 16 to 48, as in finite-element meshes.
    Short,
    /// 1 to 512, as tokens per sequence.
    Medium,
    /// 4,000 to 12,000, as samples per signal.
    Long,
    /// Up to 2^20, as in web and social graphs: about `2 / k` of the rows are at least `k` long.
    Powerlaw,
    /// As `Short`, but one row holds half of everything.
    Giant,
    /// Nine rows in ten are empty, and the rest 1 to 64.
    Sparse,
    /// Eight rows: fewer than a GPU has multiprocessors.
    Few,
    /// Geometric, with a mean of 3.
    Geometric,
    /// Roughly log-normal, with a median of about 56. Two rows in three are within a factor of 3 of that.
    Lognormal,
    /// As `Tiny`, but one row in 256 is as `Long`.
    Bimodal,
    /// All of one width. Its name is `width-N`.
    Uniform(NonZeroUsize),
}

/// The steps of SplitMix64: a factor to multiply by, and then the shift of an xorshift.
pub(super) const SPLITMIX_STEPS: [(u64, u64); 3] =
    [(0x9E37_79B9_7F4A_7C15, 30), (0xBF58_476D_1CE4_E5B9, 27), (0x94D0_49BB_1331_11EB, 31)];

/// Output number `index` of SplitMix64, seeded with 0.
pub(super) fn splitmix64(index: u64) -> u64 {
    SPLITMIX_STEPS.iter().fold(index.wrapping_add(1), |z, &(factor, shift)| {
        let z = z.wrapping_mul(factor);
        z ^ z >> shift
    })
}

impl Shape {
    /// The eight that speed is judged on.
    pub const STANDARD: &[Self] = &[
        Self::Tiny,
        Self::Short,
        Self::Medium,
        Self::Long,
        Self::Powerlaw,
        Self::Giant,
        Self::Sparse,
        Self::Few,
    ];

    /// Three more, that the kernels were not tuned on.
    pub const FURTHER: &[Self] = &[Self::Geometric, Self::Lognormal, Self::Bimodal];

    /// The length of a row, in an array of `elements` elements.
    pub(super) fn length(self, row: usize, elements: usize) -> usize {
        let hash = (splitmix64(row as u64) >> 32) as usize;
        match self {
            Self::Bimodal if hash.is_multiple_of(256) => 4000 + hash / 256 % 8001,
            Self::Tiny | Self::Bimodal => hash % 9,
            Self::Geometric => iter::successors(Some(3 << 30), |bound| Some(bound * 3 / 4))
                .take_while(|&bound| hash < bound)
                .count(),
            // The count of set bits is close to normal.
            Self::Lognormal => {
                let eighths = (hash & 0xFFFF_FF00).count_ones() as usize * 5 + hash % 5;
                ((8 + eighths % 8) << (eighths / 8)) >> 5
            }
            Self::Giant if row == 1000 => elements / 2,
            Self::Short | Self::Giant => 16 + hash % 33,
            Self::Medium => 1 + hash % 512,
            Self::Long => 4000 + hash % 8001,
            Self::Powerlaw => ((1 << 33) / (hash + 1)).min(1 << 20),
            Self::Sparse if hash.is_multiple_of(10) => 1 + hash / 10 % 64,
            Self::Sparse => 0,
            Self::Few => elements / 8 + hash % 1024,
            Self::Uniform(width) => width.get(),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uniform(width) => f.pad(&format!("width-{width}")),
            standard => f.pad(&format!("{standard:?}").to_lowercase()),
        }
    }
}

impl FromStr for Shape {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let uniform =
            name.strip_prefix("width-").and_then(|width| width.parse().ok()).map(Self::Uniform);
        let named = || Self::STANDARD.iter().chain(Self::FURTHER).copied();
        named().find(|shape| shape.to_string() == name).or(uniform).ok_or_else(|| {
            let choices: String = named().map(|shape| format!("{shape}, ")).collect();
            UnknownName { name: name.into(), choices: choices + "width-N" }
        })
    }
}
