//! Reading PTX: where its kernels are, and what they take.

use std::ops::Range;

use crate::{Error, Result};

/// A module's text, which a driver accepts.
pub struct Ptx {
    text: String,
    entries: Vec<Entry>,
}

/// One kernel.
pub struct Entry {
    signature: Signature,
    /// Its part of the text.
    #[cfg_attr(
        not(feature = "cuda"),
        allow(dead_code, reason = "only our own modules are cut up")
    )]
    span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    name: String,
    /// Opaque types, such as textures, have no size.
    parameter_bytes: Vec<Option<usize>>,
    /// The most in a block, if its launch bounds say.
    threads: Option<usize>,
}

impl Ptx {
    pub fn new(text: String) -> Self {
        let code = blank_comments(&text);
        let entries = code.match_indices(".entry").filter_map(|(at, _)| entry(&code, at)).collect();
        Self { text, entries }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn signature(&self, name: &str) -> Option<&Signature> {
        self.entries.iter().find(|entry| entry.name() == name).map(|entry| &entry.signature)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text without any other kernel, so that the driver compiles just this one.
    #[cfg(any(test, feature = "cuda"))]
    pub fn with_only(&self, name: &str) -> String {
        let (mut kept, mut next) = (String::new(), 0);
        for other in self.entries.iter().filter(|entry| entry.name() != name) {
            kept += &self.text[next..other.span.start];
            next = other.span.end;
        }
        kept + &self.text[next..]
    }
}

impl Entry {
    pub fn name(&self) -> &str {
        &self.signature.name
    }
}

impl Signature {
    pub fn name(&self) -> &str {
        &self.name
    }

    #[cfg(feature = "cuda")]
    pub fn threads(&self) -> Option<usize> {
        self.threads
    }

    /// Fails unless the kernel takes arguments of these sizes. Each comes with its type's name.
    pub fn check(
        &self,
        arguments: impl ExactSizeIterator<Item = (usize, &'static str)>,
    ) -> Result<()> {
        let (expected, found) = (self.parameter_bytes.len(), arguments.len());
        if expected != found {
            return Err(Error::ArgumentCount { kernel: self.name.clone(), expected, found });
        }
        for (argument, (found_bytes, found)) in arguments.enumerate() {
            if let Some(expected_bytes) = self.parameter_bytes[argument]
                && expected_bytes != found_bytes
            {
                let kernel = self.name.clone();
                return Err(Error::ArgumentSize {
                    kernel,
                    argument,
                    expected_bytes,
                    found,
                    found_bytes,
                });
            }
        }
        Ok(())
    }
}

/// Spaces take their place, so that all else stays where it was.
fn blank_comments(mut text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    while let Some(slash) = text.find('/') {
        let (before, rest) = text.split_at(slash);
        let length = match rest.as_bytes().get(1) {
            Some(b'/') => rest.find('\n').unwrap_or(rest.len()),
            Some(b'*') => rest[2..].find("*/").map_or(rest.len(), |inside| inside + 4),
            _ => 1,
        };
        code += before;
        code.extend(std::iter::repeat_n(' ', length));
        text = &rest[length..];
    }
    code + text
}

/// The kernel whose `.entry` is at `at`. One without parameters may have no list.
fn entry(code: &str, at: usize) -> Option<Entry> {
    let rest = code[at..].strip_prefix(".entry")?.strip_prefix(char::is_whitespace)?;
    let header = rest.split(['{', ';', ')']).next()?;
    let name =
        header.split(|c: char| c == '(' || c.is_whitespace()).find(|word| !word.is_empty())?;
    let parameter_bytes = header.split(".param").skip(1).map(bytes).collect();
    let bound = rest.split('{').next()?.split_once(".maxntid").map(|(_, bound)| bound.trim_start());
    let threads =
        bound.and_then(|bound| bound.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    let start = code[..at].trim_end().strip_suffix(".visible").map_or(at, str::len);
    let span = start..code.len() - after_body(rest).len();
    Some(Entry { signature: Signature { name: name.into(), parameter_bytes, threads }, span })
}

/// What follows the first pair of braces, which may hold others.
fn after_body(code: &str) -> &str {
    let mut depth = 0;
    let end = code.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        byte == b'}' && depth == 0
    });
    end.map_or("", |end| &code[end + 1..])
}

/// Of ` .u64 name` or ` .align 8 .b8 name[24]`.
fn bytes(parameter: &str) -> Option<usize> {
    let bits: usize = parameter.split_whitespace().find_map(|word| {
        word.strip_prefix('.')?.strip_prefix(['b', 'u', 's', 'f'])?.parse().ok()
    })?;
    let count = parameter.split(['[', ']']).nth(1).map_or(Ok(1), |count| count.trim().parse());
    usize::checked_mul(count.ok()?, bits / 8)
}

pub fn c_text(text: &str) -> Result<std::ffi::CString> {
    std::ffi::CString::new(text.trim_end_matches('\0')).map_err(|error| Error::Compile {
        log: format!("the text has a zero byte at position {}", error.nul_position()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "
        // .entry commented(.param .u32 a) {
        .extern .func (.param .b32 result) vprintf(.param .b64 a, .param .b64 b);
        .visible .entry first(
            .param .u64 .ptr .global .align 16 first_param_0, /* .param .u8 é */
            .param .align 8 .b8 first_param_1[72],
            .param .f32 first_param_2, .param .s8 first_param_3, .param .texref image
        )
        .maxntid 256, 1, 1 { { .param .b64 call_argument; } // }
        }
        .visible .entry second() { ret; }
        .func helper() { ret; }
        .entry third { ret; }";

    #[test]
    fn reads_each_way_that_compilers_declare_a_parameter() {
        let ptx = Ptx::new(TEXT.into());
        let found = ptx.entries.iter().map(|e| (e.name(), &e.signature.parameter_bytes[..]));
        let first = [Some(8), Some(72), Some(4), Some(1), None];
        assert_eq!(
            found.collect::<Vec<_>>(),
            [("first", &first[..]), ("second", &[]), ("third", &[])]
        );
    }

    #[test]
    fn one_kernel_keeps_all_but_the_others() {
        let only = Ptx::new(TEXT.into()).with_only("second");
        let lines: Vec<_> = only.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        assert!(lines[1].contains("vprintf"));
        assert_eq!(lines[2..], [".visible .entry second() { ret; }", ".func helper() { ret; }"]);
    }
}
