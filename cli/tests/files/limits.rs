//! Each file here must be refused within 1 GiB of memory, with status 1 and one message.

#[path = "../../../files/tests/limits/hostile.rs"]
mod hostile;

use std::fs;

use crate::Folder;

const CAPPED: &str = "ulimit -v 1048576; apply sum file";

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    Folder::with("file", bytes).assert_fails(CAPPED, cause);
}

#[test]
fn files_that_claim_too_much() {
    hostile::headers_that_claim_too_much(assert_refused);
    hostile::parquet_files_that_claim_too_many_rows(assert_refused);
    hostile::parquet_schemas_that_nest_without_end(assert_refused);
    let matrix = b"%%MatrixMarket matrix coordinate real general\n200000000 1 0\n";
    assert_refused(matrix, "not enough memory");
}

#[test]
fn a_parquet_schema_that_lends_a_long_name_to_many_leaves() {
    let schema = hostile::parquet_schema(&["root", &"a".repeat(100_000)], 10_000);
    assert_refused(&hostile::parquet_footer(b"\x15\x02", &schema), "expands past");
}

#[test]
fn bombs() {
    hostile::bombs(assert_refused);
    let folder = Folder::with("file", hostile::bomb_beside_small_column());
    assert_eq!(folder.printed(&format!("{CAPPED} --column small")), "0\n".repeat(200));
}

#[test]
fn the_limit_can_be_raised() {
    let folder = Folder::with("file", hostile::gzip_bomb(&format!("{:63}\n", 7), 64));
    folder.assert_fails("apply sum file", "--max-expansion");
    assert_eq!(folder.printed("apply sum file --max-expansion 2000 | uniq"), "7\n");

    let folder = Folder::with("file", hostile::overlapping_views());
    folder.assert_fails(&format!("{CAPPED} --max-expansion 999999999"), "not enough memory");
}

#[test]
fn damaged_files_never_crash() {
    let folder = Folder::with("file", "");
    for name in ["a.parquet", "a.arrow", "a.arrows", "a.npy"] {
        let whole = hostile::written(name, (1..=6).collect(), vec![0, 3, 6]);
        assert_refused(&whole[..whole.len() - 9], "file: ");
        for position in (0..whole.len()).step_by(7) {
            let mut bytes = whole.clone();
            bytes[position] ^= 0xff;
            fs::write(folder.path("file"), bytes).unwrap();
            let (status, _, err) = folder.run(CAPPED);
            let is_refusal = status == Some(1) && err.starts_with("error: file: ");
            assert!(status == Some(0) || is_refusal, "{name}, byte {position}: {status:?} {err}");
        }
    }
}
