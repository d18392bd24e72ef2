use super::*;

fn csv(text: &str, options: &Options) -> Result<HostRows> {
    read_file("a.csv", text, None, options)
}

#[test]
fn lists_are_read_as_python_and_numpy_print_them() {
    for text in [
        "x\n\"[1.5, 2.0]\"\n[]\n[3.0]\n",
        "x\r\n[1.5 2. ]\r\n[]\r\n[3.]\r\n\r\n",
        "x\n\"[1.5e+00\n 2.0e+00]\"\n[]\n[ 3.]\n",
        "x\n\"[np.float64(1.5), np.int32(2)]\"\n[]\n[np.float32(3.0)]\n",
        "x\n\"array([1.5, 2. ], dtype=float32)\"\n\"array([], dtype=float32)\"\narray([3.])\n",
        ",id,x,tags\n0,7,\"[1.5, 2]\",[]\n1,8,[],['a']\n2,9,[3],\"['b', 'c']\"\n",
        "note,x\n\"two\n\"\"lines\"\", [9]\",\"[1.5,\n2]\"\n5\" disk,[]\n[draft],[3]\n",
        "Title,\n\nid,x\n1,[1.5, 2]\n2,[]\n3,[3]",
        "id;x\n1,5;[1.5, 2]\n2;[]\n3;[3]\n",
        "x\tid\n[1.5, 2]\t\n[]\ta, b\n[3]\tc\n",
        "0\n\"[1.5, 2]\"\n[]\n[3]\n",
        "[1.5 2],a\n[],b\n[3],c\n",
    ] {
        assert_eq!(rows(csv(text, &Options::default())), "[[1.5, 2.0], [], [3.0]]", "{text:?}");
    }
    assert_eq!(rows(read_as("x\n[ True False]\n", None)), "[[1, 0]]");
    let long = format!("x\n\"[{}1]\"\n", "1, ".repeat(99_999));
    assert_eq!(read_as(long, None).unwrap().offsets, [0, 100_000]);
}

#[test]
fn several_columns_of_lists_need_a_name() {
    let text = "id,a,b\n7,[1],[]\n8,[2],[3 4]\n";
    assert_refused(csv(text, &Options::default()), &["--column with one of: a, b"]);
    assert_eq!(rows(csv(text, &column("b"))), "[[], [3, 4]]");
    assert_refused(csv(text, &column("id")), &["line 2, column 1: \"7\" is not a list"]);
    assert_refused(csv(text, &column("c")), &["there are: a, b"]);
    assert_eq!(rows(csv(text, &Options { skip_lines: Some(2), ..column("a") })), "[[2]]");
    assert_eq!(rows(csv("[1],[2]\n", &column("2"))), "[[2]]");
}

#[test]
fn an_empty_cell_is_a_null_row_and_no_header() {
    for text in ["id,x\n1,\n2,\"[1, None]\"\n", "x\n\"\"\n\"[1, <NA>]\"\n"] {
        assert_refused(csv(text, &Options::default()), &["line 2", "missing", "--nulls drop"]);
        assert_eq!(rows(csv(text, &dropping(Options::default()))), "[[], [1]]");
    }
}

#[test]
fn a_list_that_is_not_all_there_is_refused() {
    for (line, cause) in [
        ("2,[0 1 2 ... 1997 1998 1999]", "not in the file"),
        ("2,\"[1, 2", "never closed"),
        ("2,[1 2", "is not a list"),
        ("2,[1,5 2,5]", "\"5 2\" is not a number"),
        ("2,5,[1]", "found 3"),
        ("End of report", "found 1"),
    ] {
        let text = format!("id,x\n1,[1]\n{line}\n");
        assert_refused(csv(&text, &dropping(Options::default())), &["line 3", cause]);
    }
}

#[test]
fn brackets_in_labels_and_headers_are_no_lists() {
    assert_eq!(rows(csv(",a,b\n\"[0, 5]\",1,2\n", &Options::default())), "[[1, 2]]");
    assert_eq!(rows(csv("t,v\n[s],[m]\n1,2\n", &Options::default())), "[[1, 2]]");
    let skipping = Options { skip_columns: Some(1), ..Options::default() };
    assert_eq!(rows(csv("bin,a\n\"[0, 5]\",1\n", &skipping)), "[[1]]");
}
