//! What standard error shows of names and of files.

use crate::Folder;

#[test]
fn escape_codes_in_a_name_are_spelled_out() {
    let name = "a\x1b[2J\n\u{202e}é'";
    let folder = Folder::with(name, "x\n1\n");
    for (arguments, status) in [
        (format!("sum \"{name}\""), 0),
        (format!("sum \"{name}.txt\""), 1),
        (format!("sum - -o \"{name}/a.csv\" < /dev/null"), 1),
        (format!("sum - -o \"{name}\""), 2),
        (format!("sum - \"{name}\""), 2),
    ] {
        let (code, _, err) = folder.run(&format!("apply {arguments}"));
        assert_eq!(code, Some(status), "{err}");
        assert!(err.contains(r"a\u{1b}[2J\n\u{202e}é'") && !err.contains('\x1b'), "{err:?}");
    }
}

#[test]
fn a_long_message_keeps_its_start_and_its_end() {
    let folder = Folder::with("a.jsonl", "{\"v\": [1]}\n");
    let (_, _, err) = folder.run(&format!("apply sum a.jsonl --column {}", "é".repeat(9000)));
    assert!(err.starts_with("error: a.jsonl: line 1") && err.contains("only v"), "{err}");
    assert!(err.chars().count() < 2100, "{err}");
}
