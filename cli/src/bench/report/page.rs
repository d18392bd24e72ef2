//! The report's HTML. `maud` escapes whatever is not marked `PreEscaped`.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serrate::Device;
use serrate::layouts::{Measurement, Op, Verdict};

use super::chart::{Bar, Chart, Figures};
use crate::bench::{Section, microseconds, table, verdict};

/// The most characters of a dataset's name that fit a chart's title.
const TITLE_NAME: usize = 40;

pub fn page(device: &Device, sections: &[Section]) -> Result<Markup> {
    Ok(html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "serrate: layouts on " (device.name()) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { "Layouts against patterns" }
                p.note { (table::where_it_ran(device)) " Every result was checked." }
                p.verdict { strong { "Verdict: " } (verdict(sections)) "." }
                @if sections.len() > 1 {
                    nav {
                        @for (number, section) in sections.iter().enumerate() {
                            a href={ "#dataset-" (number) } { (section.name) }
                        }
                    }
                }
                @for (number, section) in sections.iter().enumerate() {
                    section id={ "dataset-" (number) } {
                        (describe(device, section, sections.len() > 1)?)
                    }
                }
            }
        }
    })
}

fn describe(device: &Device, section: &Section, with_verdict: bool) -> Result<Markup> {
    let cases = &section.measurements;
    Ok(html! {
        h2 { (section.name) }
        p.note { (table::size(section)) ". " (table::limits(device, section).join(" ")) }
        @if let Some(verdict) = Verdict::of(cases).filter(|_| with_verdict) {
            p.verdict { (verdict) "." }
        }
        // The other operations have one pattern, and so nothing to chart.
        @for op in [Op::Sum, Op::Write] {
            @if cases.iter().any(|case| case.op == op) {
                @let svg = chart(device, section, op).to_svg()?;
                @let address = format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(&svg));
                figure {
                    div.wide { (PreEscaped(svg)) }
                    figcaption {
                        a download={ (section.name) "-" (op) ".svg" } href=(address) { "Save as SVG" }
                    }
                }
            }
        }
        @if section.by_type.is_empty() {
            (grid(&table::footprints(cases)))
            details open[cases.iter().any(|case| !matches!(case.op, Op::Sum | Op::Write))] {
                summary { "Every timing" }
                (grid(&timings(cases)))
            }
        } @else {
            (grid(&table::by_type(&section.by_type)))
        }
        @for line in table::skipped(section) { p.note { (line) } }
    })
}

fn chart(device: &Device, section: &Section, op: Op) -> Chart {
    let cases: Vec<Measurement> =
        section.measurements.iter().filter(|case| case.op == op).cloned().collect();
    let winner = Verdict::of(&cases).map(|verdict| (verdict.storage(), verdict.pattern()));
    let bar = |case: &Measurement| Bar {
        storage: case.storage,
        pattern: case.pattern,
        figures: case.outcome.as_ref().ok().map(|timing| Figures {
            microseconds: microseconds(timing.time),
            share_of_limit: timing.share_of_limit,
        }),
        wins: winner == Some((case.storage, case.pattern)),
    };
    let name = match section.name.char_indices().nth(TITLE_NAME) {
        Some((cut, _)) => format!("{}…", &section.name[..cut]),
        None => section.name.clone(),
    };
    Chart {
        title: format!("{name}: {op}"),
        subtitle: format!("{}, on {}", table::size(section), device.name()),
        bars: cases.iter().map(bar).collect(),
    }
}

fn timings(cases: &[Measurement]) -> Vec<Vec<String>> {
    let lines = cases.iter().filter_map(|case| {
        let timing = case.outcome.as_ref().ok()?;
        Some(vec![
            format!("{} · {} · {}", case.op, case.storage, case.pattern),
            format!("{:.1}", microseconds(timing.time)),
            format!("{:.1}", timing.bytes_per_second / 1e9),
            format!("{:.0}%", timing.share_of_limit * 100.0),
        ])
    });
    let heading = ["case", "µs", "GB/s", "of the limit"].map(String::from).to_vec();
    [heading].into_iter().chain(lines).collect()
}

/// The first line is the heading. A table with no more is left out.
fn grid(lines: &[Vec<String>]) -> Markup {
    html! {
        @if let [heading, body @ ..] = lines { @if !body.is_empty() {
            div.wide { table {
                tr { @for cell in heading { th { (cell) } } }
                @for line in body { tr { @for cell in line { td { (cell) } } } }
            } }
        } }
    }
}
