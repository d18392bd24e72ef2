//! `serrate info` and `serrate bench --report`, as a user runs them.

use std::fs;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use tempfile::TempDir;

const ROWS: &str = "1 2 3\n\n4\n5 6\n1 2 3 4 5 6 7 8 9\n";

fn folder_with(name: &str, text: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    folder
}

/// Standard output if the command succeeds, and standard error if not.
fn serrate(folder: &TempDir, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_serrate"));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// The lines that `info` prints, with single spaces and no bars.
fn info(text: &str, dtype: &str) -> Vec<String> {
    let printed = serrate(&folder_with("rows.txt", text), &["info", "rows.txt", "--dtype", dtype]);
    let squeeze = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    printed.unwrap().replace('█', "").lines().filter(|line| !line.is_empty()).map(squeeze).collect()
}

#[test]
fn info_counts_lengths_and_padding() {
    let lines = info(ROWS, "f32");
    let expected = [
        "rows 5",
        "elements 15 f32",
        "lengths 0 to 9, mean 3.0",
        "length rows share",
        "0 1 20.0%",
        "1 1 20.0%",
        "2 to 3 2 40.0%",
        "4 to 7 0 0.0%",
        "8 to 15 1 20.0%",
        "layout memory padding wasted",
        "ragged 166 B 0 B 0.0%",
        "pitched_tight 320 B 260 B 81.2%",
        "pitched 2.50 KiB 2.44 KiB 97.7%",
    ];
    assert_eq!(lines[..expected.len()], expected);
    assert!(lines[expected.len()].starts_with("Advice: ragged"));
    assert!(info(ROWS, "u8").contains(&"pitched_tight 80 B 65 B 81.2%".into()));
}

#[test]
fn info_takes_files_with_no_values() {
    for (text, rows) in [("", "rows 0"), ("\n\n", "rows 2")] {
        let lines = info(text, "f64");
        assert_eq!(lines[..2], [rows, "elements 0 f64"]);
        assert_eq!(lines.last().unwrap(), "Advice: ragged, since there are no values to pad.");
    }
}

#[test]
fn info_names_a_bad_line() {
    let error = serrate(&folder_with("rows.txt", "1 2\n3 4x\n"), &["info", "rows.txt"]);
    assert!(error.unwrap_err().contains("rows.txt: line 2"));
}

fn report(folder: &TempDir, arguments: &[&str]) -> Result<String, String> {
    serrate(folder, &[&["bench", "--device", "cpu", "--report", "out.html"], arguments].concat())
}

/// The text of each chart that the page offers to save, which must be well-formed and also shown.
fn charts(page: &str) -> Vec<Vec<String>> {
    let texts = |link: &str| {
        let svg = BASE64_STANDARD.decode(link.split('"').next().unwrap()).unwrap();
        let svg = String::from_utf8(svg).unwrap();
        assert!(page.contains(&svg));
        let chart = roxmltree::Document::parse(&svg).unwrap();
        let labels = chart.descendants().filter(|node| node.has_tag_name("text"));
        labels.map(|node| node.text().unwrap().trim().to_owned()).collect()
    };
    page.split("data:image/svg+xml;base64,").skip(1).map(texts).collect()
}

#[test]
fn a_report_charts_what_was_measured_and_fetches_nothing() {
    let folder = folder_with("out.html", "an earlier report");
    let flags = ["--shape", "tiny,few", "--elements", "500", "--op", "sum", "--json"];
    let json: serde_json::Value = serde_json::from_str(&report(&folder, &flags).unwrap()).unwrap();
    let page = fs::read_to_string(folder.path().join("out.html")).unwrap();

    let charts = charts(&page);
    assert_eq!(charts.iter().map(|chart| &chart[0]).collect::<Vec<_>>(), ["tiny: sum", "few: sum"]);
    let results = json["results"].as_array().unwrap();
    let bars = charts.iter().flatten().filter(|label| label.ends_with(" µs"));
    assert_eq!(bars.count(), results.len());
    for case in results {
        assert!(page.contains(&format!("<td>{:.1}</td>", case["microseconds"].as_f64().unwrap())));
    }
    for fetcher in ["<script", "<link", "src=", "url(", "@import", "href=\"http"] {
        assert!(!page.contains(fetcher), "{fetcher}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text() {
    let name = "<b id=\"x\">R&D\u{1}é.txt";
    let folder = folder_with(name, ROWS);
    report(&folder, &[name]).unwrap();
    let page = fs::read_to_string(folder.path().join("out.html")).unwrap();
    assert!(!page.contains("<b ") && !page.contains("\"x\""));
    assert!(page.contains("<h2>&lt;b id=&quot;x&quot;&gt;R&amp;D"));
    assert_eq!(charts(&page)[0][0], "<b id=\"x\">R&D\\u{1}é: sum");
}

#[test]
fn a_failed_run_leaves_earlier_files_whole() {
    let folder = folder_with("out.html", "an earlier report");
    fs::write(folder.path().join("rows.txt"), ROWS).unwrap();
    assert!(report(&folder, &["--elements", "2^50"]).unwrap_err().contains("no room"));
    let to = |path| serrate(&folder, &["bench", "--report", path]).unwrap_err();
    assert!(to("rows.txt").contains("must end in .html"));
    assert!(to("missing/out.html").contains("missing/out.html"));

    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!([read("out.html"), read("rows.txt")], ["an earlier report", ROWS]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
