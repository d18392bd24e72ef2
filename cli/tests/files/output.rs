use std::fs::{self, File};

use npyz::NpyFile;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use serrate::arrow_60::arrow_array::cast::AsArray;
use serrate::arrow_60::arrow_array::types::Int64Type;

use crate::Folder;

#[test]
fn what_is_written_reads_back_from_a_file_or_a_pipe() {
    let folder = Folder::with("rows.txt", "0.1 nan -inf\n\n1e-300\n");
    for name in ["a.jsonl", "a.CSV", "a.parquet", "a.arrow", "a.arrows"] {
        assert_eq!(folder.printed(&format!("apply sort rows.txt --output {name}")), "");
        for script in [format!("apply sort {name}"), format!("cat {name} | apply sort -")] {
            assert_eq!(folder.printed(&script), "[-Infinity, 0.1, NaN]\n[]\n[1e-300]\n");
        }
    }
}

#[test]
fn an_empty_row_has_a_null_in_each_format() {
    let folder = Folder::with("rows.txt", "3 8\n\n7\n");
    folder.printed("for kind in jsonl csv parquet npy; do apply argmax rows.txt -o a.$kind; done");
    assert_eq!(folder.text("a.jsonl"), "1\nnull\n0\n");
    assert_eq!(folder.text("a.csv"), "1\n\"\"\n0\n");

    let open = |name| File::open(folder.path(name)).unwrap();
    let batch = ParquetRecordBatchReader::try_new(open("a.parquet"), 9).unwrap().next().unwrap();
    let positions: Vec<_> = batch.unwrap()["argmax"].as_primitive::<Int64Type>().iter().collect();
    assert_eq!(positions, [Some(1), None, Some(0)]);
    assert_eq!(NpyFile::new(open("a.npy")).unwrap().into_vec::<i64>().unwrap(), [1, -1, 0]);

    let floats = folder.printed("apply max rows.txt --dtype f32 -o a.npy && apply sort a.npy");
    assert_eq!(floats, "[7.0, 8.0, NaN]\n");
    folder.assert_fails("apply max rows.txt -o a.npy", "row 1 is empty");
}

#[test]
fn npy_takes_lists_of_one_length() {
    let folder = Folder::with("rows.txt", "2 1\n4 3\n");
    let script = "apply sort rows.txt -o a.npy && apply scan - < a.npy";
    assert_eq!(folder.printed(script), "[1, 3]\n[3, 7]\n");
}

#[test]
fn a_failed_run_leaves_the_earlier_file_and_nothing_else() {
    let folder = Folder::with("rows.txt", "1 2\n3\n".repeat(5000));
    folder.printed("echo earlier > a.npy; echo earlier > a.csv");
    folder.assert_fails("echo 1 2x | apply sum - -o a.csv", "standard input: line 1, column 2");
    folder.assert_fails("apply sort rows.txt -o a.npy", "row 1 has 1");
    // As if the disk filled up half way.
    folder.assert_fails("trap '' XFSZ; ulimit -f 4; apply sort rows.txt -o a.csv", "write a.csv");
    assert_eq!(folder.text("a.npy") + &folder.text("a.csv"), "earlier\nearlier\n");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
    assert_eq!(folder.run("apply sum rows.txt -o a.xlsx").0, Some(2));
}

#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    let folder = Folder::with("rows.csv", "1,2\n");
    folder.printed("chmod 640 rows.csv; ln -s rows.csv link.csv; apply sum rows.csv -o link.csv");
    assert_eq!(folder.text("rows.csv"), "3\n");
    let modes = "umask 022; apply sum rows.csv -o new.csv; ls -l rows.csv new.csv | cut -c 1-10";
    assert_eq!(folder.printed(modes), "-rw-r--r--\n-rw-r-----\n");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::with("rows.txt", "123456789\n".repeat(100_000));
    let script = "{ apply sum rows.txt; echo $? > status; } | head -n 1; cat status";
    assert_eq!(folder.printed(script), "123456789\n0\n");
}

#[test]
fn parquet_lists_keep_their_type_and_every_bit() {
    for (dtype, least, greatest) in [
        ("u8", "0", "255"),
        ("i32", "-2147483648", "2147483647"),
        ("u32", "0", "4294967295"),
        ("i64", "-9223372036854775808", "9223372036854775807"),
        ("u64", "0", "18446744073709551615"),
        ("f32", "-0.1", "16777216.0"),
        ("f64", "-0.1", "9007199254740992.0"),
    ] {
        let folder = Folder::with("rows.txt", format!("\n{greatest} {least}\n\n{least}\n"));
        let script =
            format!("apply sort rows.txt --dtype {dtype} -o a.parquet; apply sort a.parquet");
        assert_eq!(folder.printed(&script), format!("[]\n[{least}, {greatest}]\n[]\n[{least}]\n"));
        assert!(folder.printed(r#""$0" info a.parquet"#).contains(&format!("3 {dtype}\n")));
    }
}

#[test]
fn parquet_lists_span_batches_and_row_groups() {
    let long_row = "1 ".repeat(70_000) + "\n";
    let rows = ["2 3\n".repeat(40_000), long_row, "\n".repeat(1 << 20), "4 5\n".into()].concat();
    let folder = Folder::with("rows.txt", rows);
    let printed = folder.printed("apply scan rows.txt -o a.parquet; apply max a.parquet | uniq -c");
    let counts: Vec<_> = printed.split_whitespace().collect();
    assert_eq!(counts, ["40000", "5", "1", "70000", "1048576", "null", "1", "9"]);
}

#[test]
fn every_format_keeps_large_integers_and_none_wraps_them() {
    let folder = Folder::with("rows.txt", "9007199254740993 18446744073709551615\n");
    for name in ["a.jsonl", "a.csv", "a.parquet", "a.arrow", "a.npy"] {
        folder.printed(&format!("apply sort rows.txt -o {name}"));
        let sorted = folder.printed(&format!("apply sort {name}"));
        assert_eq!(sorted, "[9007199254740993, 18446744073709551615]\n");
        for dtype in ["u8", "i32", "u32", "i64"] {
            let script = format!("apply max {name} --dtype {dtype}");
            folder.assert_fails(&script, &format!("does not fit {dtype}"));
        }
    }
}
