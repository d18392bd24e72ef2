//! The standard shapes. `benches/peers/shapes.py` gives the same rows, bit for bit.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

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
    /// All of one width. Its name is `width-N`.
    Uniform(NonZeroUsize),
}

/// Output number `index` of SplitMix64, seeded with 0.
pub(super) fn splitmix64(index: u64) -> u64 {
    let z = index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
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

    /// The length of a row, in an array of `elements` elements.
    pub(super) fn length(self, row: usize, elements: usize) -> usize {
        let hash = (splitmix64(row as u64) >> 32) as usize;
        match self {
            Self::Tiny => hash % 9,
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
        let standard = Self::STANDARD.iter().copied().find(|shape| shape.to_string() == name);
        standard.or(uniform).ok_or_else(|| {
            let choices: String = Self::STANDARD.iter().map(|shape| format!("{shape}, ")).collect();
            UnknownName { name: name.into(), choices: choices + "width-N" }
        })
    }
}
