//! The benchmark's results for scripts. `docs/cli.md` lists the fields.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};
use serrate::Device;
use serrate::layouts::Measurement;

use super::{Section, microseconds, verdict};
use crate::device::why_cpu;

pub fn print(out: &mut impl Write, device: &Device, sections: &[Section]) -> Result<()> {
    let cases = sections.iter().flat_map(|section| {
        section
            .measurements
            .iter()
            .chain(&section.by_type)
            .map(|case| describe(&section.name, case))
    });
    let (skipped, results): (Vec<Value>, Vec<Value>) =
        cases.partition(|case| case.get("reason").is_some());
    let report = json!({
        "device": device.to_string(),
        "device_name": device.name(),
        "cpu_reason": why_cpu(device),
        "shapes": sections.iter().map(describe_shape).collect::<Vec<_>>(),
        "results": results,
        "skipped": skipped,
        "verdict": verdict(sections),
    });
    serde_json::to_writer_pretty(&mut *out, &report).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

fn describe_shape(section: &Section) -> Value {
    json!({
        "shape": section.name,
        "rows": section.rows,
        "elements": section.elements,
        "longest": section.longest,
        "read_limit_gb_per_second": section.limits.read_bytes_per_second / 1e9,
        "write_limit_gb_per_second": section.limits.write_bytes_per_second / 1e9,
        "copy_limit_gb_per_second": section.limits.copy_bytes_per_second / 1e9,
        "plan_microseconds": microseconds(section.plan_time),
        "fits_cache": section.fits_cache,
    })
}

fn describe(shape: &str, case: &Measurement) -> Value {
    let mut fields = json!({
        "shape": shape,
        "op": case.op.name(),
        "dtype": case.dtype.name(),
        "layout": case.storage.name(),
        "pattern": case.pattern.name(),
    });
    match &case.outcome {
        Ok(timing) => {
            fields["microseconds"] = microseconds(timing.time).into();
            fields["gb_per_second"] = (timing.bytes_per_second / 1e9).into();
            fields["share_of_limit"] = timing.share_of_limit.into();
            fields["memory_bytes"] = timing.footprint.memory_bytes.into();
            fields["padding_bytes"] = timing.footprint.padding_bytes.into();
            fields["build_microseconds"] = microseconds(timing.footprint.build_time).into();
        }
        Err(skipped) => fields["reason"] = skipped.to_string().into(),
    }
    fields
}
