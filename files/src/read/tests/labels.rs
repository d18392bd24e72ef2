use super::*;

fn skipping_columns(text: &str, count: usize) -> Result<HostRows> {
    with(text, &Options { skip_columns: Some(count), ..Options::default() })
}

#[test]
fn a_first_column_of_labels_is_left_out_and_noted() {
    for text in [
        ",a,b\n7,,\n8,1.5,2\n",
        ",0,1\n0,,\n1,1.5,2\n",
        "name,a,b\nalice,NA,\n# 2,1.5,2\n",
        "name\ta\tb\nRoom 1\tNA\tNA\n2b\t1.5\t2\n",
        "Title\n\n,a,b\n7\nbob,1.5,2\n",
        ",a,b\nNew York,,\n\"Doe; \"\"J\"\", 3\",1.5,2\n",
        ",a,b\n2024-01-01 10:00,,\n5\" disk; old,1.5,2\n",
        ", a, b\nNA, ,\n, 1.5,\t2\n",
        ";a;b\n0;;\n1,5;1,5;2\n",
        "\ta\tb\nRoom 1\t\t\nRoom 2, east\t1.5\t2\n",
        "\"\",\"V1\",\"V2\"\n\"1\",\"\",\"\"\n\"2\",\"1.5\",\"2\"\n",
        "\"V1\" \"V2\"\n\"1\" NA NA\n\"2\" 1.5 2\n",
        "\"mpg\"\n\"Mazda RX4 Wag\" NA\n\"Fiat 128\" 1.5 2\n",
        "\"1\"\tNA\n\"2\"\t1.5\t2\n",
    ] {
        let table = with(text, &dropping(Options::default())).expect(text);
        let is_noted = |note: &String| note.starts_with("left out the first column as labels");
        assert!(table.notes.iter().any(is_noted), "{text:?}");
        assert_eq!(rows(Ok(table)), "[[], [1.5, 2.0]]", "{text:?}");
    }
}

#[test]
fn the_separator_after_a_label_counts_as_any_other() {
    assert_eq!(rows(read_as("\"\";\"x\"\n\"1\";1,5\n", None)), "[[1.5]]");
    assert_eq!(rows(read_as(",x,y\n0,1,5\n", None)), "[[1, 5]]");
    assert_refused(read_as("\"1\" 1,5\n", None), &["--decimal comma"]);
    assert_eq!(rows(with_decimal("\"1\" 1,5\n", DecimalMark::Comma)), "[[1.5]]");
    assert_refused(skipping_columns("a\t1 200\n", 1), &["--thousands space"]);
}

#[test]
fn a_header_that_is_skipped_by_flag_still_shows_labels() {
    let text = ",2023,2024\n0,5,6\n1,7,8\n";
    for options in [Options::default(), dropping(Options::default())] {
        assert_refused(with(text, &options), &["--skip-lines 1 if it is a header"]);
        assert_refused(with(&format!("Title,,\n{text}"), &options), &["--skip-lines 2 if it is"]);
    }
    assert_eq!(rows(skipping(text, 1)), "[[5, 6], [7, 8]]");
    assert_eq!(rows(skipping(text, 2)), "[[7, 8]]");
    assert_eq!(rows(skipping(",a\nx,1\ny,2\n", 2)), "[[2]]");
}

#[test]
fn the_flag_overrides_what_the_file_shows() {
    assert_eq!(rows(skipping_columns(",a\n7,1\n", 0)), "[[7, 1]]");
    assert_eq!(rows(skipping_columns("\"7\" 1\n", 0)), "[[7, 1]]");
    assert_eq!(rows(skipping_columns("7 1 2\n8\n\n9  3\n", 1)), "[[1, 2], [], [], [3]]");
    assert_eq!(rows(skipping_columns("id,a\nalice,\nbob,1\n", 1)), "[[], [1]]");
    assert_eq!(rows(skipping_columns("7\n8,1,2\n", 1)), "[[], [1, 2]]");
    assert_eq!(rows(skipping_columns(",,a\nx,0,1\n", 2)), "[[1]]");
    assert_refused(skipping_columns("7,1,2\n8 3 4\n", 1), &["line 2", "lacks the separator"]);
}

#[test]
fn a_first_column_that_may_be_data_needs_the_flag() {
    for text in [
        ",Results,\n1,2,3\n",
        "\tResults\n1 2 3\n",
        ",,a\n1,2,3\n",
        "\"1\",2\n3,4\n",
        "V1 V2\n1 1.5 2\n2 3 4.25\n",
        "     a  b\n0  1.5  2\n1  3.0  4\n",
        "\"a\",\"b\"\n\"1\",\"5\",\"6\"\n\"2\",\"7\",\"8\"\n",
    ] {
        assert_refused(read_as(text, None), &["--skip-columns"]);
        assert!(rows(skipping_columns(text, 0)).starts_with("[["));
    }
    assert_eq!(rows(read_as("id,a\n1,5\n2,6\n", None)), "[[1, 5], [2, 6]]");
    assert_eq!(rows(read_as("a b\n1 2 3\n4 5 6\n", None)), "[[1, 2, 3], [4, 5, 6]]");
}

#[test]
fn errors_count_the_column_of_labels() {
    assert_refused(read_as(",a,b\n0,1,2\n1,3,x\n", None), &["line 3, column 3: \"x\""]);
    assert_refused(read_as(",a,b\n0,,2\n", None), &["line 2, column 2: the value is missing"]);
    assert_refused(read_as(",a\n\"two\nlines\",1\n", None), &["column 1: the quote is never"]);
}

#[test]
fn no_flag_is_offered_that_would_lose_data() {
    let message = |text: &str| format!("{:#}", read_as(text, None).unwrap_err());
    let labelled = message("Title\nalice,1,2\nbob,3,\n");
    assert!(labelled.ends_with("--skip-columns 1 if the first column holds labels"));
    for first in ["1,2x", "#DIV/0!,2", "about 5,2", "$5,2"] {
        let message = message(&format!("a,b\n{first}\n3,4\n"));
        assert!(message.contains("is not a number") && !message.contains("--"), "{message}");
    }
}

#[test]
fn a_footer_is_not_the_label_of_an_empty_row() {
    assert_refused(read_as(",a\n0,1\nEnd of report\n", None), &["line 3", "lacks the separator"]);
}

#[test]
fn a_column_of_names_is_labels_only_if_it_holds_no_number() {
    assert_eq!(rows(read_as("id,a\nsalt; fine,1\n", None)), "[[1]]");
    assert_refused(read_as("id,a\nsalt;1,5\n", None), &["not a number"]);
    assert_refused(read_as("id,a,b\nx,1,yes\n", None), &["column 3: \"yes\" is not a number"]);
    assert_refused(read_as("id,a\nx,1\ny,2\n7,3\n", None), &["line 4", "--skip-columns 1"]);
    assert_refused(read_as("id,a\nx,1\ny,2,3\n", None), &["line 3, column 3", "does not name"]);
    assert_refused(read_as("id,a\nx,1\nEnd\n", None), &["line 3", "lacks the separator"]);
    assert_refused(read_as("id,a\nx,\ny,2\n", None), &["--skip-columns 1"]);
}

#[test]
fn a_gap_or_a_total_in_a_table_is_noted() {
    assert!(read_as("a,b\n1,2\n,\n3,4\n", None).unwrap().notes[1].starts_with("line 3 holds no"));
    let notes = read_as("id,a\nx,1\n\ny,2\nTotal,3\n", None).unwrap().notes;
    assert!(
        notes[2].starts_with("line 3 holds no numbers")
            && notes[3].starts_with("line 5 looks like a total")
    );
    assert_eq!(read_as("id,a\ntotal,1\ny,2\n", None).unwrap().notes.len(), 2);
}
