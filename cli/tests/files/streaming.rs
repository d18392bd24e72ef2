//! Parquet and Arrow files of more than one batch.

use serrate_files::{Error, Results, Shape, Writer};

use crate::Folder;

const WIDTH: usize = 1 << 16;
/// 8 MiB of `i64`, so that the command takes four at a time.
const ROWS_IN_PART: usize = 16;

/// A file whose row `r` is full of `value(r)`.
fn folder_with(name: &str, parts: usize, value: impl Fn(usize) -> i64) -> Folder {
    let folder = Folder(tempfile::tempdir().unwrap());
    let part = |part| {
        let rows = part * ROWS_IN_PART..(part + 1) * ROWS_IN_PART;
        let values = rows.map(|row| vec![value(row); WIDTH]).collect::<Vec<_>>().concat();
        let offsets = (0..=ROWS_IN_PART).map(|row| row * WIDTH).collect();
        Ok::<_, Error>(Results { values: values.into(), shape: Shape::Lists(offsets) })
    };
    Writer::new(folder.path(name)).unwrap().results("x", (0..parts).map(part)).unwrap();
    folder
}

#[test]
fn every_output_holds_every_batch() {
    let folder = folder_with("in.arrow", 5, |row| row as i64);
    let lines: String = (0..80).map(|row| format!("{row}\n")).collect();
    assert_eq!(folder.printed("apply max in.arrow"), lines);
    folder.printed("for kind in csv npy; do apply max in.arrow -o a.$kind; done");
    assert_eq!(folder.text("a.csv"), lines);
    assert_eq!(folder.printed("apply sum a.npy"), "3160\n");

    let totals: String = (0..80).map(|row| format!("{}\n", row * WIDTH)).collect();
    for name in ["a.parquet", "a.arrows", "a.npy"] {
        let script = format!("apply scan in.arrow -o {name} && apply max {name}");
        assert_eq!(folder.printed(&script), totals, "{name}");
    }
}

#[test]
fn a_late_fault_names_its_row_and_leaves_the_earlier_file() {
    let folder = folder_with("in.arrows", 5, |row| if row == 70 { i64::MAX } else { 1 });
    folder.printed("echo earlier > a.csv");
    folder.assert_fails("apply sum in.arrows -o a.csv", "the total of row 70 ");
    folder.assert_fails("apply max in.arrows --dtype u8 -o a.csv", "in.arrows: row 70: ");
    assert_eq!(folder.printed("cat a.csv; ls -A | wc -l").replace(' ', ""), "earlier\n2\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_may_be_larger_than_memory() {
    // 320 MiB, where the command may have 250.
    let folder = folder_with("in.arrow", 40, |_| 1);
    let script = "ulimit -d 256000; MALLOC_ARENA_MAX=1 apply sum in.arrow | uniq -c";
    assert_eq!(folder.printed(script).trim(), "640 65536");
}
