use super::*;

#[test]
fn a_blank_line_is_a_row_but_the_final_newline_starts_none() {
    for (text, expected) in
        [("", "[]"), ("\n", "[[]]"), ("1", "[[1]]"), ("\n1\n \n2\n\n", "[[], [1], [], [2], []]")]
    {
        assert_eq!(rows(read_as(text, None)), expected);
    }
}

#[test]
fn crs_end_a_line_each_unless_an_lf_follows_them() {
    assert_eq!(rows(read_as("1\r\r\r2\r\r", None)), "[[1], [], [], [2], []]");
    assert_eq!(rows(read_as("1\r\r\r\n\n2", None)), "[[1], [], [2]]");
    assert_refused(read_as("1\r\r\n2\r\rx", None), &["line 4"]);
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    for text in [
        "1.5 2 -3\n\n4\n",
        "  1.5   2  -3 \r\n\r\n4",
        "1.5 2 -3\r\r4\r",
        "1.5,2,-3\r\r\n\r\r\n4\r\r\n",
        "1.5, 2,\t-3\n\n4\n",
        "1.5,2 -3\n\n4\n",
        "1.5,2,-3\n,,\n4,,\n",
        "1.5\t2\t-3\n\t\t\n4\t\t\n",
        "1.5;2;-3\n;;\n4;;\n",
        "sep=;\n1,5; 2; -3\n\n4\n",
        "\"1.5\",\"2\",\"-3\"\n\"\",\"\",\"\"\n\"4\",\"\",\"\"\n",
        "\"1,5\",2,-3\n\n4\n",
        "Rainfall in 2024,,\n,,\nx1,x2,x3\n1.5,2,-3\n\n4\n",
        "# 3 3\n1.5 2 -3\n\n4\n",
    ] {
        assert_eq!(rows(read_as(text, None)), "[[1.5, 2.0, -3.0], [], [4.0]]", "{text:?}");
    }
}

#[test]
fn skipped_lines_are_noted() {
    assert_eq!(read_as("a b\n1", None).unwrap().notes, ["skipped line 1 as a header: \"a b\""]);
    assert!(read_as("Title\n\na b\n1", None).unwrap().notes[0].contains("lines 1 to 3"));
    assert!(read_as("1", None).unwrap().notes.is_empty());
    assert_refused(read_as("only\nwords\n", None), &["line 2", "without a row of numbers"]);
}

#[test]
fn empty_rows_at_the_end_are_noted() {
    assert!(read_as("1,2\n,\n\n", None).unwrap().notes[0].contains("the last 2 lines"));
    assert!(read_as("\n1\n\n2\n", None).unwrap().notes.is_empty());
}

#[test]
fn a_mistyped_first_line_is_no_header() {
    for first in
        ["1 2x 3", "x 2", "1O", "O.5", "1.2.3", "−5", "-,-", ".,.", "#DIV/0!", "New York,5"]
    {
        let text = format!("{first}\n7\n");
        assert_refused(read_as(&text, None), &["line 1, column", "not a number", "--skip-lines 1"]);
        assert_eq!(rows(skipping(&text, 1)), "[[7]]");
    }
    assert_refused(skipping("a\n1\n", 0), &["line 1", "not a number"]);
    assert_refused(skipping("1\n", 2), &["ends within --skip-lines 2"]);
}

#[test]
fn a_blank_line_below_a_header_needs_a_flag() {
    let text = "Title\n\n1\n";
    assert_refused(read_as(text, None), &["line 2", "--skip-lines 1", "--skip-lines 2"]);
    assert_eq!(rows(skipping(text, 1)), "[[], [1]]");
    assert_eq!(rows(skipping(text, 2)), "[[1]]");
}

#[test]
fn holes_and_bad_fields_give_their_column() {
    for (line, cause) in [
        ("1,,3", "column 2: the value is missing"),
        ("1; ;3", "column 2: the value is missing"),
        ("1\t\t3", "column 2: the value is missing"),
        ("1 \"\" 3", "column 2: the value is missing"),
        (",2", "column 1: the value is missing"),
        ("1,\"2", "column 2: the quote is never closed"),
        ("\"1\"2", "column 1: expected a separator"),
        ("1 2 -", "column 3: \"-\" is not a number"),
    ] {
        assert_refused(read_as(format!("0\n{line}\n"), None), &["line 2", cause]);
    }
}

#[test]
fn ambiguous_commas_need_a_flag() {
    for text in ["1,5 2\n", "1,5\t2\n"] {
        assert_refused(read_as(text, None), &["line 1", "\"1,5\"", "--decimal comma"]);
        assert_eq!(rows(with_decimal(text, DecimalMark::Comma)), "[[1.5, 2.0]]");
        assert_eq!(rows(with_decimal(text, DecimalMark::Point)), "[[1, 5, 2]]");
    }
    let text = "1,5\n2;3\n";
    assert_refused(read_as(text, None), &["line 2", "--decimal comma"]);
    assert_eq!(rows(with_decimal(text, DecimalMark::Comma)), "[[1.5], [2.0, 3.0]]");
}

#[test]
fn other_lines_can_settle_a_doubt() {
    assert_eq!(rows(read_as("1,5\n2,5\n", None)), "[[1, 5], [2, 5]]");
    assert_eq!(rows(read_as("1,5 2\n3,4,5\n", None)), "[[1, 5, 2], [3, 4, 5]]");
    assert_eq!(rows(read_as("1.234;2\n0.5\n", None)), "[[1.234, 2.0], [0.5]]");
}

#[test]
fn thousands_separators_are_never_misread() {
    for text in ["\"1,234\",5", "\"1,234.5\"", "1.234;5", "1.234;5,5", "1.234,5;6", "1 234,5;6"] {
        assert_refused(read_as(text, None), &["line 1", "thousands"]);
    }
    assert_refused(read_as("1,234.5\t6", None), &["one number or several"]);
    assert_refused(with_decimal("1.234 5", DecimalMark::Comma), &["--decimal"]);
    assert_eq!(rows(with_decimal("1.234;5", DecimalMark::Point)), "[[1.234, 5.0]]");
}

#[test]
fn lines_above_the_first_semicolon_follow_its_rules() {
    for (line, with_semicolon) in [
        ("1.234", "2,5;3,5"),
        ("1.5", "2,5;3,5"),
        ("1.234", "5;6"),
        ("\"1.234\"", "5;6"),
        ("1 234", "5;6"),
        ("1\t2", "5;6"),
    ] {
        for text in [format!("{line}\n{with_semicolon}"), format!("{with_semicolon}\n{line}")] {
            assert_refused(read_as(text, None), &["thousands"]);
        }
    }
    assert_refused(with_decimal("1 234\n5;6", DecimalMark::Comma), &["blanks on line 1"]);
    assert_eq!(rows(with_decimal("1.234\n5;6", DecimalMark::Point)), "[[1.234], [5.0, 6.0]]");
    assert_eq!(rows(read_as("1.234\n0.5\n1.000;6", None)), "[[1.234], [0.5], [1.0, 6.0]]");
    assert_eq!(rows(read_as("\"1,234\"\n5;6", None)), "[[1.234], [5.0, 6.0]]");
    assert_eq!(rows(read_as("1.234\n5", None)), "[[1.234], [5.0]]");
}

#[test]
fn a_fault_after_many_plain_numbers_is_still_found() {
    for (number, line, cause) in [
        ("1,", "2,,3", "column 101: the value is missing"),
        ("1\t", "2\t \t3", "column 101: the value is missing"),
        ("1 ", "2-3", "column 100: \"2-3\" is not a number"),
        ("1.5 ", "2e", "column 100: \"2e\" is not a number"),
        ("1.5 ", "1e-400", "column 100: \"1e-400\" is too small"),
        ("1.5 ", "9007199254740993", "column 100: no type holds"),
        ("1,5;", "2.5", "column 100: \"2.5\" has another decimal mark"),
        ("1.5;", "2,5", "column 100: \"2,5\" has another decimal mark"),
        ("1,5;", "2 345", "column 101: only blanks"),
    ] {
        let plain = number.repeat(99);
        assert_refused(read_as(format!("{plain}\n{plain}{line}\n"), None), &["line 2", cause]);
    }
    assert_refused(read_as("0\n1 2\n1,5\n", None), &["one number or several"]);
    assert_refused(read_as("1.000;1\n".repeat(9), None), &["thousands"]);
    assert_eq!(rows(read_as("1,5;2\n-0,25; 3;4,5\n", None)), "[[1.5, 2.0], [-0.25, 3.0, 4.5]]");
}

#[test]
fn words_for_no_value_are_nulls_and_never_a_header() {
    let drop = dropping(Options::default());
    for null in ["NA", "<NA>", "N/A", "#N/A", "n.a.", "NULL", "(null)", "None", "\\N", "\"NA\""] {
        for separator in [",", ";", "\t", " "] {
            let text = format!("a,b\n{null},{null}\n1,{null},2\n{null}\n").replace(',', separator);
            assert_refused(read_as(&text, None), &["line 2, column 1", "null", "--nulls drop"]);
            let table = with(&text, &drop).unwrap();
            assert!(table.notes[1].ends_with("null items left out: 4"), "{:?}", table.notes);
            assert_eq!(rows(Ok(table)), "[[], [1, 2], []]", "{text:?}");
        }
        assert_eq!(rows(with(&format!("{null}\n1\n"), &drop)), "[[], [1]]");
    }
    assert_eq!(rows(with("EU,NA,ASIA\n1,2,3\n", &drop)), "[[1, 2, 3]]");
    assert_refused(with("1;2\n3 NA\n4 5", &drop), &["--thousands"]);
}

#[test]
fn a_hole_is_a_null_and_padding_is_not() {
    let table = with("a,b,c,d\n,1,,2\n3,\"\",4,\n5,,,\n", &dropping(Options::default())).unwrap();
    assert!(table.notes[1].ends_with("null items left out: 3"), "{:?}", table.notes);
    assert_eq!(rows(Ok(table)), "[[1, 2], [3, 4], [5]]");
    assert_refused(with("1,,,x", &dropping(Options::default())), &["column 4"]);
}

#[test]
fn a_first_line_that_may_number_the_columns_needs_a_flag() {
    for (text, data) in [
        ("0,1,2\n5,6,7\n8,,\n", "[[5, 6, 7], [8]]"),
        ("0\t1\n5\t6\n\n", "[[5, 6], []]"),
        ("\"0\";\"1\"\n1,5;2\n", "[[1.5, 2.0]]"),
        ("0 1\n1.5 2.0\n", "[[1.5, 2.0]]"),
        ("0\n1.5\n", "[[1.5]]"),
    ] {
        assert_refused(read_as(text, None), &["line 1", "--skip-lines 1", "--skip-lines 0"]);
        assert_eq!(rows(skipping(text, 1)), data);
        assert!(rows(skipping(text, 0)).starts_with("[[0"));
    }
    assert_refused(read_as("Title\n0,1,2\n5,6,7\n", None), &["--skip-lines 2", "--skip-lines 1"]);
    for (text, data) in [
        ("0,1,2\n", "[[0, 1, 2]]"),
        ("0,1,2\n3\n4,5,6\n", "[[0, 1, 2], [3], [4, 5, 6]]"),
        ("0 1\n0 2\n", "[[0, 1], [0, 2]]"),
        ("0\n7\n", "[[0], [7]]"),
        ("from,to\n0,1\n0,2\n", "[[0, 1], [0, 2]]"),
    ] {
        assert_eq!(rows(read_as(text, None)), data);
    }
}

#[test]
fn one_column_with_decimal_commas_needs_a_flag() {
    for text in ["\"x\"\n1,5\n2,5\n", "Price in EUR\n1,5\n2,5\n", "a;b\n1,5\n2,5\n"] {
        assert_refused(read_as(text, None), &["line 2", "--decimal comma", "--decimal point"]);
        assert_eq!(rows(with_decimal(text, DecimalMark::Comma)), "[[1.5], [2.5]]");
        assert_eq!(rows(with_decimal(text, DecimalMark::Point)), "[[1, 5], [2, 5]]");
    }
    assert_refused(read_as("1,5\n2,05\n", None), &["line 1", "--decimal comma"]);
    assert_refused(read_as("1,000\n", None), &["if it has thousands"]);
    assert_eq!(rows(read_as("x,y\n1,5\n", None)), "[[1, 5]]");
    assert_eq!(rows(read_as("hits\n1,5\n2,5,7\n", None)), "[[1, 5], [2, 5, 7]]");
}

#[test]
fn spaces_that_may_mark_thousands_need_a_flag() {
    let marked = |mark| Options { thousands: Some(mark), ..Options::default() };
    for (text, joined, parted) in [
        ("1 200\t5\n-12 500\t30\n", "[[1200, 5], [-12500, 30]]", "[[1, 200, 5], [-12, 500, 30]]"),
        ("1 234 567.5, 8,9\n", "[[1234567.5, 8.0, 9.0]]", "[[1.0, 234.0, 567.5, 8.0, 9.0]]"),
        ("sales\n1 200\n", "[[1200]]", "[[1, 200]]"),
        ("1 200\n3 050\n", "[[1200], [3050]]", "[[1, 200], [3, 50]]"),
    ] {
        assert_refused(read_as(text, None), &["--thousands space", "--thousands none"]);
        assert_eq!(rows(with(text, &marked(Thousands::Space))), joined);
        assert_eq!(rows(with(text, &marked(Thousands::None))), parted);
    }
    assert_eq!(rows(with("1 234,5;6", &marked(Thousands::Space))), "[[1234.5, 6.0]]");
    assert_eq!(rows(with("1\u{a0}234\u{202f}567\t6", &marked(Thousands::Space))), "[[1234567, 6]]");
    assert_refused(with("1 234,5", &marked(Thousands::Space)), &["--decimal comma"]);
    assert_refused(with_decimal("1 234,5", DecimalMark::Comma), &["--thousands space"]);
    assert_refused(with("1 200\t3 4", &marked(Thousands::Space)), &["\"3 4\" do not mark"]);
    assert_eq!(rows(read_as("7\t1 200\n8\t3 4\n", None)), "[[7, 1, 200], [8, 3, 4]]");
    assert_eq!(rows(read_as("100 200\n", None)), "[[100, 200]]");
}

#[test]
fn points_between_tabs_may_mark_thousands() {
    let text = "1.200\t5\n12.500\t30\n";
    assert_refused(read_as(text, None), &["line 1", "thousands", "--decimal point"]);
    assert_eq!(rows(with_decimal(text, DecimalMark::Point)), "[[1.2, 5.0], [12.5, 30.0]]");
    assert_eq!(rows(read_as("1.200\t5\n0.500\n", None)), "[[1.2, 5.0], [0.5]]");
    assert_eq!(rows(read_as("1.200\t5.000\n", None)), "[[1.2, 5.0]]");
    assert_eq!(rows(read_as("1.200,5,6\n", None)), "[[1.2, 5.0, 6.0]]");
}

#[test]
fn comments_are_skipped_anywhere_and_noted() {
    let table = read_as("1 2\n# 5 6\n3\n#\n% end\n", None).unwrap();
    assert_eq!(table.notes, ["comments skipped: 3, starting on line 2"]);
    assert_eq!(rows(Ok(table)), "[[1, 2], [3]]");
    assert_refused(read_as("1 2\n#REF! 3\n", None), &["line 2", "not a number"]);
}

#[test]
fn libsvm_is_refused_by_name_whatever_the_flags() {
    let labelled = Options { skip_columns: Some(1), ..Options::default() };
    for text in ["+1 3:0.5 7:1\n-1 2:1\n", "2 qid:1 1:0.5 # doc\n", "0\n1,2 4:1\n"] {
        for options in [&Options::default(), &labelled] {
            let message = format!("{:#}", with(text, options).unwrap_err());
            assert!(message.contains("libsvm") && !message.contains("--"), "{message}");
        }
    }
}

#[test]
fn padding_comes_off_the_ends_of_rows_only() {
    let trimmed = |text, value: &str| {
        with(text, &Options { padding: Some(padding::Padding(value.into())), ..Options::default() })
    };
    assert_eq!(rows(trimmed("nan 1 nan\nnan nan\n\n2\n", "NaN")), "[[NaN, 1.0], [], [], [2.0]]");
    assert_eq!(rows(trimmed("-1 5 -1 -1\n6 7\n", "-1.0")), "[[-1, 5], [6, 7]]");
    let large = trimmed("9223372036854775806 9223372036854775807", "9223372036854775807");
    assert_eq!(rows(large), "[[9223372036854775806]]");
    assert_eq!(trimmed("1 2", "nan").unwrap().notes, ["no row ends in the padding nan"]);
    assert_refused(trimmed("1 2", "x"), &["the padding \"x\" is not a number"]);
}
