//! The command, as a user runs it. With the `cuda` feature it takes the GPU.

use std::fs;
use std::process::Command;

use serde_json::Value;

struct Run {
    status: i32,
    out: String,
    err: String,
}

/// Runs the command in a folder that holds `rows.txt` and `rows.mtx`, both with this text.
fn serrate(arguments: &str, text: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for name in ["rows.txt", "rows.mtx"] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_serrate"));
    let output = command.current_dir(&folder).args(arguments.split_whitespace()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

fn lines(arguments: &str, text: &str) -> String {
    let run = serrate(arguments, text);
    assert_eq!((run.status, &*run.err), (0, ""));
    run.out.lines().collect::<Vec<_>>().join(" ")
}

#[test]
fn apply_prints_a_value_per_row() {
    let text = "3 -1 4\n\n9007199254740993\n";
    assert_eq!(lines("apply sum rows.txt", text), "6 0 9007199254740993");
    assert_eq!(lines("apply min rows.txt", text), "-1 null 9007199254740993");
    assert_eq!(lines("apply max rows.txt --device cpu", text), "4 null 9007199254740993");
    assert_eq!(serrate("apply sum rows.txt", "").out, "");
}

#[test]
fn apply_has_every_operation() {
    let expected = [
        ("prod", "12 1 7"),
        ("mean", "2.25 NaN 7.0"),
        ("var", "1.6875 NaN 0.0"),
        ("median", "2.0 NaN 7.0"),
        ("argmin", "1 null 0"),
        ("argmax", "2 null 0"),
        ("scan", "[3, 4, 8, 9] [] [7]"),
        ("sort", "[1, 1, 3, 4] [] [7]"),
        ("argsort", "[1, 3, 0, 2] [] [0]"),
    ];
    for (op, printed) in expected {
        assert_eq!(lines(&format!("apply {op} rows.txt"), "3 1 4 1\n\n7\n"), printed);
    }
    assert_eq!(lines("apply std rows.txt", "1 7\n\n7\n"), "3.0 NaN 0.0");
    assert_eq!(lines("apply norm rows.txt", "3 -4\n\n7\n"), "5.0 0.0 7.0");
    assert_eq!(lines("apply softmax rows.txt", "900 900\n\n7\n"), "[0.5, 0.5] [] [1.0]");
    assert_eq!(lines("apply sort rows.txt", "nan 2.5 -inf\n"), "[-Infinity, 2.5, NaN]");
}

#[test]
fn softmax_keeps_the_differences_of_large_integers() {
    let small = lines("apply softmax rows.txt", "\n0.0 1.0\n");
    assert!(small.starts_with("[] [0.268941421369995"), "{small}");
    for large in [-1_700_000_000_000_000_001, 1 << 53, i128::from(u64::MAX) - 1] {
        assert_eq!(lines("apply std rows.txt", "1 7\n\n7\n"), "3.0 NaN 0.0");
        assert_eq!(lines("apply norm rows.txt", "3 -4\n\n7\n"), "5.0 0.0 7.0");
        assert_eq!(lines("apply softmax rows.txt", &format!("\n{large} {}\n", large + 1)), small);
    }
}

#[test]
fn apply_spells_what_json_cannot() {
    let text = "0.1 0.2\n1 nan\ninf 2\n-inf\n";
    assert_eq!(lines("apply sum rows.txt", text), "0.30000000000000004 NaN Infinity -Infinity");
    assert_eq!(lines("apply max rows.txt --dtype f32", text), "0.2 NaN Infinity -Infinity");
}

#[test]
fn apply_expands_a_symmetric_matrix() {
    let text = "%%MatrixMarket matrix coordinate integer skew-symmetric\n3 3 1\n3 1 5\n";
    assert_eq!(lines("apply sum rows.mtx", text), "-5 0 5");
}

#[test]
fn bad_input_gives_its_cause_and_a_status() {
    let cases = [
        ("apply sum rows.txt", "1 2\n3 4x\n", 1, "rows.txt: line 2"),
        ("apply sum rows.txt --dtype u8", "300\n", 1, "line 1"),
        ("apply sum missing.txt", "", 1, "missing.txt"),
        (
            "apply sum rows.txt --device cuda:99",
            "1\n",
            1,
            if cfg!(feature = "cuda") { "no GPU 99" } else { "`cuda` feature" },
        ),
        ("apply sum rows.txt --device tpu", "", 2, "auto, cpu, cuda or cuda:N"),
        ("apply mode rows.txt", "", 2, "mode"),
        ("bench rows.txt", "\n\n", 1, "no values"),
        ("bench rows.txt --shape tiny", "1\n", 2, "cannot be used with"),
        ("bench --shape round", "", 2, "`round` is not one of: tiny"),
        ("bench --op sum,fly", "", 2, "`fly` is not one of: sum"),
        ("bench --dtype f128", "", 2, "f128"),
        ("bench --dtype u8 --layout ragged", "", 2, "cannot be used with"),
        ("bench --elements 9 --dtype u8 --op exp", "", 1, "operations and types go together"),
        ("bench --elements 0", "", 2, "positive whole number"),
        ("bench --elements 2^50", "", 1, "no room"),
        ("bench --elements 9 --device cpu --pattern warp_per_row", "", 1, "go together on cpu"),
    ];
    for (arguments, text, status, cause) in cases {
        let run = serrate(arguments, text);
        assert_eq!((run.status, &*run.out), (status, ""), "{arguments}");
        assert!(run.err.contains(cause), "{arguments}: {}", run.err);
    }
}

#[test]
fn bench_gives_json_for_scripts() {
    let run =
        serrate("bench rows.txt --elements 40 --json --layout ragged,pitched", "1 2 3\n\n4\n");
    let report: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(report["device"], if cfg!(feature = "cuda") { "cuda:0" } else { "cpu" });
    assert_eq!(report["shapes"][0]["rows"], 30);
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), if cfg!(feature = "cuda") { 24 } else { 16 });
    assert!(results.iter().any(|case| case["op"] == "sum"
        && case["layout"] == "ragged"
        && case["pattern"] == "balanced"));
    for case in results {
        assert_eq!(case["shape"], "rows");
        assert!(case["microseconds"].is_f64());
        assert!((0.0..=1.0).contains(&case["share_of_limit"].as_f64().unwrap()));
    }
}

#[test]
fn bench_says_why_it_ran_on_the_cpu_and_ends_with_a_verdict() {
    let run = serrate("bench --shape all --elements 2000 --device cpu", "");
    assert!(run.out.starts_with("Ran on the CPU, because --device asks for it."), "{}", run.err);
    assert!(run.out.contains("powerlaw: 2,000 f32"));
    assert!(run.out.lines().last().unwrap().starts_with("Verdict: "));
}

#[test]
fn bench_checks_every_operation_in_every_type() {
    let run =
        serrate("bench --shape sparse --elements 300 --op all --dtype all --device cpu --json", "");
    assert_eq!((run.status, &*run.err), (0, ""));
    let report: Value = serde_json::from_str(&run.out).unwrap();
    let count = |dtype: &str| {
        report["results"].as_array().unwrap().iter().filter(|case| case["dtype"] == dtype).count()
    };
    assert_eq!(["u8", "i64", "bf16", "f64", "f32"].map(count), [27, 27, 32, 32, 38]);

    let run = serrate("bench --elements 300 --op sum,exp --dtype u8,f16", "");
    let words = |line: &str| line.split_whitespace().map(String::from).collect::<Vec<_>>();
    let table: Vec<_> =
        run.out.lines().skip_while(|line| !line.contains("%limit")).map(words).collect();
    assert_eq!(table[0], ["µs", "%limit", "f16", "u8"], "{}", run.err);
    assert!(table.iter().any(|line| line.len() == 4 && line[0] == "exp" && line[3] == "-"));
}

#[test]
fn bench_takes_values_that_are_not_finite() {
    let run = serrate(
        "bench rows.txt --layout ragged --op all",
        "nan 1\ninf -inf\n1e300\n3e38 3e38 -3e38\n",
    );
    assert_eq!((run.status, &*run.err), (0, ""));
}
