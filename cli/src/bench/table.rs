//! The benchmark's results for people.

use std::io::Write;

use anyhow::Result;
use indicatif::{BinaryBytes, HumanCount};
use serrate::layouts::{Measurement, Op, Pattern, Storage, Timing, Verdict};
use serrate::{DType, Device};

use super::{Section, microseconds, verdict};
use crate::columns::print_table;
use crate::device::why_cpu;

pub fn print(out: &mut impl Write, device: &Device, sections: &[Section]) -> Result<()> {
    writeln!(out, "{}", where_it_ran(device))?;
    for section in sections {
        writeln!(out, "\n{}: {}.", section.name, size(section))?;
        writeln!(out, "{}", limits(device, section).join("\n"))?;
        print_table(out, footprints(&section.measurements))?;
        for &op in Op::ALL {
            print_table(out, timings(&section.measurements, op))?;
        }
        print_table(out, by_type(&section.by_type))?;
        let skipped = skipped(section);
        if !skipped.is_empty() {
            writeln!(out, "\n{}", skipped.join("\n"))?;
        }
        if let Some(verdict) = Verdict::of(&section.measurements).filter(|_| sections.len() > 1) {
            writeln!(out, "\nOn {}, {verdict}.", section.name)?;
        }
    }
    Ok(writeln!(out, "\nVerdict: {}.", verdict(sections))?)
}

pub fn where_it_ran(device: &Device) -> String {
    match why_cpu(device) {
        Some(reason) => format!("Ran on the CPU, because {reason}."),
        None => format!("Ran on {} ({device}).", device.name()),
    }
}

pub fn size(section: &Section) -> String {
    let [rows, elements, longest] =
        [section.rows, section.elements, section.longest].map(|count| HumanCount(count as u64));
    let values = if section.by_type.is_empty() { "f32" } else { "values" };
    format!("{elements} {values} in {rows} rows, the longest of {longest}")
}

/// Sentences on what the timings are held against.
pub fn limits(device: &Device, section: &Section) -> Vec<String> {
    let [read, write, copy] = [
        section.limits.read_bytes_per_second,
        section.limits.write_bytes_per_second,
        section.limits.copy_bytes_per_second,
    ]
    .map(|rate| rate / 1e9);
    let mut sentences = vec![format!(
        "Limits at this size: read {read:.0}, write {write:.0}, copy {copy:.0} GB/s."
    )];
    if device.is_cuda() {
        let planning = microseconds(section.plan_time);
        sentences.push(format!("A first call takes {planning:.1} µs more, to plan."));
    }
    if section.fits_cache {
        sentences.push(
            "It fits the GPU's cache; --elements 2^27 repeats its rows until it does not.".into(),
        );
    }
    sentences
}

fn timed(measurements: &[Measurement]) -> impl Iterator<Item = (&Measurement, &Timing)> + Clone {
    measurements.iter().filter_map(|case| Some((case, case.outcome.as_ref().ok()?)))
}

pub fn footprints(measurements: &[Measurement]) -> Vec<Vec<String>> {
    let lines = Storage::ALL.iter().filter_map(|&storage| {
        let footprint = timed(measurements).find(|(case, _)| case.storage == storage)?.1.footprint;
        Some(vec![
            storage.to_string(),
            BinaryBytes(footprint.memory_bytes as u64).to_string(),
            format!(
                "{:.0}%",
                100.0 * footprint.padding_bytes as f64 / footprint.memory_bytes as f64
            ),
            format!("{:.1} ms", footprint.build_time.as_secs_f64() * 1e3),
        ])
    });
    [["layout", "memory", "padding", "to build"].map(String::from).to_vec()]
        .into_iter()
        .chain(lines)
        .collect()
}

/// A line for each layout, and a column for each pattern.
fn timings(measurements: &[Measurement], op: Op) -> Vec<Vec<String>> {
    let cases = timed(measurements).filter(|(case, _)| case.op == op);
    let patterns: Vec<Pattern> = Pattern::ALL
        .iter()
        .copied()
        .filter(|&pattern| cases.clone().any(|(case, _)| case.pattern == pattern))
        .collect();
    let heading = [format!("{op}: µs GB/s %limit")]
        .into_iter()
        .chain(patterns.iter().map(Pattern::to_string));

    let lines = Storage::ALL.iter().filter_map(|&storage| {
        let of_layout = cases.clone().filter(|(case, _)| case.storage == storage);
        let cell = |&pattern| {
            of_layout
                .clone()
                .find(|(case, _)| case.pattern == pattern)
                .map_or("-".into(), |(_, timing)| figures(timing))
        };
        of_layout.clone().next()?;
        Some([storage.to_string()].into_iter().chain(patterns.iter().map(cell)).collect())
    });
    [heading.collect()].into_iter().chain(lines).collect()
}

/// A line for each operation, and a column for each type.
pub fn by_type(measurements: &[Measurement]) -> Vec<Vec<String>> {
    let cases = timed(measurements);
    let dtypes =
        DType::ALL.iter().filter(|&&dtype| cases.clone().any(|(case, _)| case.dtype == dtype));
    let heading = ["µs %limit".into()].into_iter().chain(dtypes.clone().map(DType::to_string));
    let ops = Op::ALL.iter().filter(|&&op| cases.clone().any(|(case, _)| case.op == op));
    let lines = ops.map(|&op| {
        let cell = |&dtype| match cases
            .clone()
            .find(|(case, _)| (case.op, case.dtype) == (op, dtype))
        {
            Some((_, timing)) => {
                format!("{:.0} {:>3.0}%", microseconds(timing.time), timing.share_of_limit * 100.0)
            }
            None => "-".into(),
        };
        [op.to_string()].into_iter().chain(dtypes.clone().map(cell)).collect()
    });
    [heading.collect()].into_iter().chain(lines).collect()
}

fn figures(timing: &Timing) -> String {
    let (time, rate, share) =
        (microseconds(timing.time), timing.bytes_per_second / 1e9, timing.share_of_limit * 100.0);
    let decimals = |figure: f64| usize::from(figure < 99.95);
    format!("{time:.*} {rate:>4.*} {share:>3.0}%", decimals(time), decimals(rate))
}

/// A line for each reason, with the layouts and patterns that it kept from running.
pub fn skipped(section: &Section) -> Vec<String> {
    let measurements =
        if section.by_type.is_empty() { &section.measurements } else { &section.by_type };
    let skipped = measurements.iter().filter_map(|case| Some((case, case.outcome.as_ref().err()?)));
    let mut lines: Vec<String> = Vec::new();
    for (case, reason) in skipped {
        let layout_ran = timed(measurements).any(|(other, _)| other.storage == case.storage);
        let op_ran = timed(measurements).any(|(other, _)| other.op == case.op);
        let what = match (op_ran, layout_ran) {
            _ if !section.by_type.is_empty() => format!("{} of {}", case.op, case.dtype),
            (false, _) => format!("{} on {}", case.op, case.storage),
            (true, false) => case.storage.to_string(),
            (true, true) => case.pattern.to_string(),
        };
        let line = format!("Skipped {what}: {reason}.");
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}
