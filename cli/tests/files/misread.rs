//! Files as pandas, R, Excel and Python save them, which could pass for other rows than they hold.

use crate::Folder;

const PANDAS_SUMS: &str = "6.75 9.0 0.0 10.0";

/// The sums, and what standard error said.
#[track_caller]
fn sums(text: &str, flags: &str) -> (String, String) {
    let (status, out, err) = Folder::with("file", text).run(&format!("apply sum file {flags}"));
    assert_eq!(status, Some(0), "{text:?}: {err}");
    (out.trim().replace('\n', " "), err)
}

#[test]
fn an_index_or_row_names_are_left_out() {
    for (text, expected) in [
        (",a,b,c\n0,1.5,2.25,3.0\n1,4.0,5.0,\n2,,,\n3,10.0,,\n", PANDAS_SUMS),
        (",0,1,2\n0,1.5,2.25,3.0\n1,4.0,5.0,\n2,,,\n3,10.0,,\n", PANDAS_SUMS),
        ("\"\",\"V1\",\"V2\"\n\"1\",1.5,2\n\"2\",3,4.25\n", "3.5 7.25"),
        ("\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" 3 4.25\n", "3.5 7.25"),
    ] {
        let (sums, err) = sums(text, "");
        assert_eq!(sums, expected);
        assert!(err.contains("note: file: left out the first column as labels"), "{err}");
    }
}

#[test]
fn doubled_crs_add_no_rows_and_nulls_lose_none() {
    assert_eq!(sums("1,2,3\r\r\n4,5\r\r\n6\r\r\n", "").0, "6 9 6");
    assert_eq!(sums("a,b\n<NA>,<NA>\n1,0\n", "--nulls drop").0, "0 1");
}

#[test]
fn a_doubt_names_the_flag_that_gives_the_right_sums() {
    for (text, flag, expected) in [
        ("0,1,2\n1.5,2.25,3.0\n4.0,5.0,\n,,\n10.0,,\n", "--skip-lines 1", PANDAS_SUMS),
        ("\"x\"\n1,5\n2,5\n", "--decimal comma", "1.5 2.5"),
        ("a\tb\r\n1 200\t5\r\n12 500\t30\r\n", "--thousands space", "1205 12530"),
        ("alice,1,2\r\nbob,3,\r\n", "--skip-columns 1", "3 3"),
    ] {
        Folder::with("file", text).assert_fails("apply sum file", flag);
        assert_eq!(sums(text, flag).0, expected);
    }
}

#[test]
fn a_table_in_one_json_object_is_refused() {
    let text = r#"{"columns":["id","hits"],"index":[0,1],"data":[[7,[1.5,2.25]],[8,[4.0]]]}"#;
    Folder::with("file.json", text).assert_fails("apply sum file.json", "could be a whole table");
}

#[test]
fn padding_may_be_negative() {
    assert_eq!(sums("3 -1 4 -1\n-1 -1 -1 -1\n", "--padding -1").0, "6 0");
    assert_eq!(Folder::with("file", "1").run("apply sum file --padding none").0, Some(2));
}
