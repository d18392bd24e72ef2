//! Types that Rust and the kernels both declare, and the test that they agree.

/// Declares a `repr(C)` struct or a plain enum, after the file in `kernels/` and the name that its
/// twin has there. A module that cannot take `u32`s is named as `"sparse/sparse.cu for f32"`. Fields have the same names in both, but for any `suffix`. A test compares each
/// field's offset and size, or each variant's value.
macro_rules! twin {
    (
        $file:literal, $twin:literal $(, suffix $suffix:literal)?;
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$about:meta])* $shown:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        $visibility struct $name { $($(#[$about])* $shown $field: $type,)* }

        #[test]
        #[allow(non_snake_case)]
        fn $name() {
            let suffix = concat!($($suffix)?);
            $crate::device::Twin::of_size($file, $twin, size_of::<$name>())
                $(.field(&[stringify!($field), suffix].concat(), std::mem::offset_of!($name, $field), size_of::<$type>()))*
                .assert_same();
        }
    };
    (
        $file:literal, $twin:literal;
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$about:meta])* $variant:ident,)* }
    ) => {
        $(#[$attribute])*
        $visibility enum $name { $($(#[$about])* $variant,)* }

        #[test]
        #[allow(non_snake_case)]
        fn $name() {
            $crate::device::Twin::new($file, $twin)
                $(.variant(stringify!($variant), $name::$variant as usize))*
                .assert_same();
        }
    };
}
pub(crate) use twin;

#[cfg(test)]
pub use tests::Twin;

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::path::Path;
    use std::process::{Command, Stdio};
    use std::{env, fs};

    /// C++ that compiles only if the twin is as Rust has it. CUDA lays structs out as the host does.
    pub struct Twin(String);

    impl Twin {
        pub fn new(file: &str, twin: &str) -> Self {
            let (file, element) = file.split_once(" for ").unwrap_or((file, "u32"));
            Self(format!(
                "#define ELEMENT {element}\n\
                 #include \"tests/sim/device/language.h\"\n#include \"kernels/{file}\"\n\
                 using namespace serrate;\nusing Twin = {twin};\n"
            ))
        }

        pub fn of_size(file: &str, twin: &str, bytes: usize) -> Self {
            Self::new(file, twin).claim(&format!("sizeof(Twin) == {bytes}"))
        }

        pub fn field(self, name: &str, offset: usize, bytes: usize) -> Self {
            self.claim(&format!("__builtin_offsetof(Twin, {name}) == {offset}"))
                .claim(&format!("sizeof(Twin::{name}) == {bytes}"))
        }

        /// `OwnRow` is `OWN_ROW` there.
        pub fn variant(self, name: &str, value: usize) -> Self {
            let parted = |letter: char| {
                if letter.is_uppercase() { format!("_{letter}") } else { letter.into() }
            };
            let name = name.chars().map(parted).collect::<String>().to_uppercase();
            self.claim(&format!("int(Twin::{}) == {value}", &name[1..]))
        }

        fn claim(self, claim: &str) -> Self {
            Self(format!("{}static_assert({claim});\n", self.0))
        }

        fn compile(self) -> Result<(), String> {
            let mut compiler = Command::new(env::var("CXX").unwrap_or("c++".into()))
                .args(
                    "-x c++ - -std=c++17 -fsyntax-only -fno-access-control -w -I."
                        .split_whitespace(),
                )
                .stdin(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .expect("a C++ compiler");
            compiler.stdin.take().unwrap().write_all(self.0.as_bytes()).unwrap();
            let output = compiler.wait_with_output().unwrap();
            let log = String::from_utf8_lossy(&output.stderr);
            output.status.success().then_some(()).ok_or(format!("{}\n{log}", self.0))
        }

        pub fn assert_same(self) {
            self.compile().unwrap_or_else(|log| panic!("{log}"));
        }
    }

    #[test]
    fn a_field_out_of_place_is_noticed() {
        let span = |offset| Twin::of_size("common/rows.cuh", "Span", 16).field("length", offset, 8);
        assert_eq!([8, 0].map(|offset| span(offset).compile().is_ok()), [true, false]);
    }

    #[test]
    fn only_generic_structs_are_laid_out_for_c_without_a_twin() {
        fn lone_structs(path: &Path) -> Vec<String> {
            if let Ok(folder) = fs::read_dir(path) {
                return folder.flat_map(|entry| lone_structs(&entry.unwrap().path())).collect();
            }
            let text = fs::read_to_string(path).unwrap();
            let lines: Vec<_> = text.lines().map(str::trim).collect();
            let lone =
                |[above, line]: &[&str; 2]| *above == "#[repr(C)]" && !line.contains(['<', '$']);
            lines
                .array_windows()
                .filter(|pair| lone(pair))
                .map(|[_, line]| (*line).into())
                .collect()
        }
        assert_eq!(lone_structs(Path::new("src")), [""; 0]);
    }
}
