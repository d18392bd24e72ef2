//! What PTX says of its kernels' parameters.

use std::collections::BTreeMap;

/// For each kernel, the bytes of each parameter. The driver must have accepted the text.
pub fn signatures(ptx: &str) -> BTreeMap<String, Vec<Option<usize>>> {
    let code = without_comments(ptx);
    code.split(".entry").skip(1).filter_map(signature).collect()
}

fn without_comments(ptx: &str) -> String {
    let lines: Vec<&str> = ptx.lines().flat_map(|line| line.split("//").next()).collect();
    let text = lines.join(" ");
    text.split("*/").flat_map(|piece| piece.split("/*").next()).collect()
}

/// Of the text that follows `.entry`. A kernel without parameters may have no list.
fn signature(entry: &str) -> Option<(String, Vec<Option<usize>>)> {
    let header = entry.strip_prefix(char::is_whitespace)?.split(['{', ';', ')']).next()?;
    let name = header.trim_start().split(['(', ' ', '\t']).next()?;
    Some((name.into(), header.split(".param").skip(1).map(bytes).collect()))
}

/// Of ` .u64 name` or ` .align 8 .b8 name[24]`. Opaque types, such as textures, have no size.
fn bytes(parameter: &str) -> Option<usize> {
    let bits: usize = parameter.split_whitespace().find_map(|word| {
        word.strip_prefix('.')?.strip_prefix(['b', 'u', 's', 'f'])?.parse().ok()
    })?;
    let count = parameter.split(['[', ']']).nth(1).map_or(Ok(1), |count| count.trim().parse());
    usize::checked_mul(count.ok()?, bits / 8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_each_way_that_compilers_declare_a_parameter() {
        let ptx = "
            // .entry commented(.param .u32 a)
            .extern .func (.param .b32 result) vprintf(.param .b64 a, .param .b64 b);
            .visible .entry first(
                .param .u64 .ptr .global .align 16 first_param_0, /* .param .u8 x */
                .param .align 8 .b8 first_param_1[72],
                .param .f32 first_param_2, .param .s8 first_param_3, .param .texref image
            )
            .maxntid 256, 1, 1 { { .param .b64 call_argument; } }
            .visible .entry second() { ret; }
            .entry third { ret; }";
        let found: Vec<_> = super::signatures(ptx).into_iter().collect();
        let first = vec![Some(8), Some(72), Some(4), Some(1), None];
        assert_eq!(
            found,
            [("first".into(), first), ("second".into(), vec![]), ("third".into(), vec![])]
        );
    }
}
