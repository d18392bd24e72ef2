//! Which layout won.

use std::fmt;

use super::{Measurement, Op, Pattern, Storage, Timing};

/// The fastest way to do an operation to each row, against the best of the other kind of layout.
#[derive(Clone, Debug)]
pub struct Verdict {
    op: Op,
    winner: Entry,
    rival: Option<Entry>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    storage: Storage,
    pattern: Pattern,
    timing: Timing,
}

impl Verdict {
    /// Judges the first operation that was timed on whole rows, if any was. Column walks and random
    /// access do another job, and the misaligned layout is only a warning, so none of them competes.
    /// Times within 5% of each other tie, and the layout that takes less memory then wins.
    pub fn of(measurements: &[Measurement]) -> Option<Self> {
        let competing = measurements.iter().filter(|case| {
            !matches!(case.pattern, Pattern::ColumnWalk | Pattern::Random)
                && case.storage != Storage::PitchedMisaligned
        });
        let timed = competing.filter_map(|case| {
            Some((
                case.op,
                Entry {
                    storage: case.storage,
                    pattern: case.pattern,
                    timing: case.outcome.clone().ok()?,
                },
            ))
        });
        let (op, _) = timed.clone().next()?;
        let entries = timed.filter(|(other, _)| *other == op).map(|(_, entry)| entry);
        let winner = best(entries.clone())?;
        let rival = best(
            entries.filter(|entry| entry.storage.is_rectangle() != winner.storage.is_rectangle()),
        );
        Some(Self { op, winner, rival })
    }

    /// The layout that won.
    pub fn storage(&self) -> Storage {
        self.winner.storage
    }

    /// The pattern that it won with.
    pub fn pattern(&self) -> Pattern {
        self.winner.pattern
    }
}

/// Of those that tie for the least time, the one that takes the least memory.
fn best(entries: impl Iterator<Item = Entry> + Clone) -> Option<Entry> {
    /// Repeated runs of one case differ by this much.
    const TIE: f64 = 1.05;
    let least = entries.clone().map(|entry| entry.timing.time).min()?;
    let tied = entries.filter(|entry| entry.timing.time <= least.mul_f64(TIE));
    tied.min_by_key(|Entry { timing, .. }| (timing.footprint.memory_bytes, timing.time))
}

/// One line.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { op, winner: Entry { storage, pattern, timing: best }, rival } = self;
        write!(
            f,
            "{storage} ({pattern}) wins the {op} in {:.1} µs",
            best.time.as_secs_f64() * 1e6
        )?;
        let Some(Entry { storage, pattern, timing }) = rival else { return Ok(()) };
        let slower = timing.time.div_duration_f64(best.time);
        let larger = timing.footprint.memory_bytes as f64 / best.footprint.memory_bytes as f64;
        write!(f, "; {storage} ({pattern}) takes {slower:.2}× the time and {larger:.2}× the memory")
    }
}
