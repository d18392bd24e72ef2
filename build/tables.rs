//! The kernels' constants and tables, as Rust.

use std::fmt::Write;
use std::fs;

use crate::Result;

/// Turns each `constexpr u32 NAME = VALUE;` into a constant.
pub fn constants() -> Result<String> {
    let mut constants = String::new();
    for line in fs::read_to_string("kernels/common/tuning.cuh")?.lines() {
        if let Some((name, value)) =
            line.strip_prefix("constexpr u32 ").and_then(|l| l.split_once(" ="))
        {
            writeln!(constants, "pub const {name}: usize ={value}")?;
        }
    }
    Ok(constants)
}

pub fn dtypes() -> Result<String> {
    let (mut all, mut primitive) = (String::new(), String::new());
    for [name, _, class] in entries("kernels/common/dtypes.cuh")? {
        let variant = name[..1].to_uppercase() + &name[1..];
        let bits: usize = name.trim_start_matches(char::is_alphabetic).parse()?;
        let entry = format!("{name} {variant} {class} {bits},\n");
        all += &entry;
        primitive += if class == "Half" { "" } else { &entry };
    }
    Ok(format!(
        "/// Calls a macro with any given tokens, and then `type Variant Class bits,` for each type.
        /// `primitive:` leaves out the halves, which Rust itself lacks.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! for_each_dtype {{
            (primitive: $call:ident $($given:tt)?) => {{ $call! {{ $($given)? {primitive} }} }};
            ($call:ident $($given:tt)?) => {{ $call! {{ $($given)? {all} }} }};
        }}"
    ))
}

pub fn functions() -> Result<String> {
    let mut list = String::new();
    for [name, domain, gives] in entries("kernels/elementwise/functions.cuh")? {
        writeln!(list, "{name} {domain} {gives},")?;
    }
    Ok(format!("functions! {{ {list} }}"))
}

/// The first three fields of each `X(...)` line.
fn entries(header: &str) -> Result<Vec<[String; 3]>> {
    let text = fs::read_to_string(header)?;
    let entry = |line: &str| {
        let mut fields = line.trim().strip_prefix("X(")?.split([',', ')']);
        Some([fields.next()?, fields.next()?, fields.next()?].map(|field| field.trim().to_owned()))
    };
    Ok(text.lines().filter_map(entry).collect())
}
