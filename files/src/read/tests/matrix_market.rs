use super::*;

/// Reads a file whose banner ends with the first line of `rest`.
fn matrix(rest: &str, dtype: Option<DType>) -> Result<HostRows> {
    read_as(format!("%%MatrixMarket matrix {rest}"), dtype)
}

#[test]
fn entries_become_rows_in_column_order() {
    for (rest, expected) in [
        ("coordinate real general\n3 4 3\n3 4 1\n1 2 0\n3 1 .5\n", "[[0.0], [], [0.5, 1.0]]"),
        ("coordinate integer general\n2 2 4\n1 2 5\n2 2 1\n1 1 3.0\n1 2 -5\n", "[[3, 0], [1]]"),
        ("coordinate pattern symmetric\n2 2 2\n2 1\n1 1\n", "[[1.0, 1.0], [1.0]]"),
        ("coordinate integer symmetric\n2 2 2\n2 1 3\n1 2 4\n", "[[7], [7]]"),
        ("coordinate integer skew-symmetric\n3 3 2\n2 1 4\n3 2 5\n", "[[-4], [4, -5], [5]]"),
        ("coordinate real skew-symmetric\n1 1 1\n1 1 0\n", "[[0.0]]"),
        ("coordinate double general\n1 1 1\n1 1 2\n", "[[2.0]]"),
        ("array unsigned-integer general\n1 1\n18446744073709551615\n", "[[18446744073709551615]]"),
        ("coordinate real general\n0 0 0\n", "[]"),
        ("array integer general\n2 3\n1\n2\n3\n4\n5\n6\n", "[[1, 3, 5], [2, 4, 6]]"),
        ("array integer symmetric\n2 2\n1\n2\n3\n", "[[1, 2], [2, 3]]"),
        ("array integer skew-symmetric\n3 3\n1\n2\n3\n", "[[0, -1, -2], [1, 0, -3], [2, 3, 0]]"),
        ("array real general\n2 0\n", "[[], []]"),
    ] {
        assert_eq!(rows(matrix(rest, None)), expected, "{rest:?}");
    }
}

#[test]
fn case_comments_and_blank_lines_do_not_matter() {
    let text = "\u{feff}\r\n%matrixmarket MATRIX Coordinate Real General \r\n% note\r\n\r\n\
                1 2 2\r\n 1\t1  5\r\n%\r\n1 2 6\r\n\r\n";
    assert_eq!(rows(read_as(text, None)), "[[5.0, 6.0]]");
}

#[test]
fn a_matrix_is_never_read_as_text() {
    for text in ["1 1 1\n1 1 5\n", ""] {
        assert_refused(read_file("a.MTX", text, None, &Options::default()), &["line 1", "banner"]);
    }
    let late = "Title\n%%MatrixMarket matrix array real general\n1 1\n5\n";
    assert_refused(read_as(late, None), &["line 2", "banner"]);
}

#[test]
fn bad_files_give_the_line_and_the_cause() {
    for (rest, message) in [
        ("coordinate complex general\n", "line 1: \"complex\" is not supported"),
        ("coordinate real hermitian\n", "line 1: \"hermitian\" is not supported"),
        ("array pattern general\n", "line 1: an array cannot be a pattern"),
        ("coordinate pattern skew-symmetric\n", "line 1: a pattern cannot be skew-symmetric"),
        ("coordinate real skew-symmetric\n2 2 2\n2 1 1\n2 2 5\n", "line 4: a skew-symmetric"),
        ("coordinate real general\n", "line 1: the file ends before the size"),
        ("coordinate real general\n2 2\n", "line 2: expected the counts"),
        ("coordinate real general\n2 -2 1\n", "line 2: \"-2\" is not a count of columns"),
        ("coordinate real symmetric\n2 3 0\n", "must be square"),
        ("coordinate real general\n2 2 2\n1 1 1\n", "line 3: the file ends after 1 of its 2"),
        ("coordinate real general\n2 2 1\n1 1 1\n2 2 2\n", "line 4: there are more entries"),
        ("coordinate real general\n2 2 1\n0 1 1\n", "line 3, column 1: expected a row from 1"),
        ("coordinate real general\n2 2 1\n1 3 1\n", "line 3, column 2: expected a column"),
        ("coordinate real general\n2 2 1\n1 1 1,5\n", "line 3, column 3: \"1,5\" is not a"),
        ("coordinate real general\n2 2 1\n1 1\n", "line 3: expected a row, a column and a"),
        ("coordinate pattern general\n2 2 1\n1 1 5\n", "line 3: expected a row and a column"),
        ("coordinate integer general\n2 2 1\n1 1 1.5\n", "declares integers"),
        ("array real general\n1 2\n1 2\n", "line 3: expected one value"),
    ] {
        assert_refused(matrix(rest, None), &[message]);
    }
}

#[test]
fn huge_claims_are_refused_without_allocating() {
    for (rest, cause) in [
        ("coordinate real general\n1000000000000000 1 0\n", "limit"),
        ("coordinate real general\n1 1 1000000000000000\n", "limit"),
        ("array real general\n100000000 100000000\n", "limit"),
        ("coordinate real general\n200000000 1 2000000000\n", "ends after 0"),
    ] {
        assert_refused(matrix(rest, None), &["line 2", cause]);
    }
}

#[test]
fn overflow_in_a_sum_or_a_negation_gives_its_place() {
    for (rest, dtype, place) in [
        (
            "coordinate integer general\n2 2 3\n1 1 200\n%\n2 2 1\n1 1 100\n",
            DType::U8,
            "row 1, column 1",
        ),
        (
            "coordinate integer symmetric\n2 2 3\n1 1 1\n2 1 200\n2 1 100\n",
            DType::U8,
            "row 1, column 2",
        ),
        ("coordinate real general\n1 1 2\n1 1 3e38\n1 1 3e38\n", DType::F32, "row 1, column 1"),
        (
            "coordinate integer skew-symmetric\n2 2 2\n1 2 -2147483647\n2 1 1\n",
            DType::I32,
            "row 2, column 1",
        ),
        ("coordinate integer skew-symmetric\n2 2 1\n2 1 1\n", DType::U32, "line 3"),
        ("array integer skew-symmetric\n2 2\n-2147483648\n", DType::I32, "line 3"),
    ] {
        assert_refused(matrix(rest, Some(dtype)), &[place, "does not fit"]);
    }
}

#[test]
fn many_entries_in_any_order_are_sorted_and_summed() {
    // From one cell for all, through a few long rows, to keys of seven bytes.
    for (rows, columns) in [(1, 1), (3, 70_000), (300, 200), (70_000, u64::from(u32::MAX))] {
        let entries = 150_000;
        let mut text = format!("coordinate integer general\n{rows} {columns} {entries}\n");
        let mut sums = std::collections::BTreeMap::new();
        for entry in 0..entries {
            let bits = u64::wrapping_mul(entry * entry, 0x9E37_79B9_7F4A_7C15);
            // Most entries crowd into the first row, so that one group needs a second pass.
            let row = if entry % 3 == 0 { (bits >> 44) % rows } else { 0 };
            let column = (bits >> 12) % columns;
            text += &format!("{} {} {entry}\n", row + 1, column + 1);
            *sums.entry((row, column)).or_insert(0) += entry as i64;
        }
        let table = matrix(&text, None).unwrap();
        let cells: Vec<_> = sums.keys().collect();
        let starts = (0..=rows).map(|row| cells.partition_point(|cell| cell.0 < row));
        assert!(starts.eq(table.offsets));
        assert!(table.values == Values::I64(sums.into_values().collect()));
    }
}

#[test]
fn a_symmetric_matrix_equals_the_general_one_that_spells_it_out() {
    for (symmetry, sign) in [("symmetric", 1), ("skew-symmetric", -1)] {
        let (mut stored, mut all) = (Vec::new(), Vec::new());
        // Both triangles, in no order, with duplicates and empty rows.
        for entry in 0..500 {
            let (row, column) = (entry * entry % 37 + 1, entry * 7 % 23 + 1);
            let value = if row == column && sign < 0 { 0 } else { entry };
            stored.push(format!("{row} {column} {value}\n"));
            all.extend((row != column).then(|| format!("{column} {row} {}\n", sign * value)));
        }
        all.extend(stored.clone());
        let read = |symmetry, lines: &[String]| {
            let header = format!("coordinate integer {symmetry}\n40 40 {}\n", lines.len());
            rows(matrix(&(header + &lines.concat()), None))
        };
        assert_eq!(read(symmetry, &stored), read("general", &all));
    }
}

#[test]
fn a_real_may_be_written_as_a_long_integer() {
    let text = "%%MatrixMarket matrix array float general\n1 2\n100000000000000000000000\n.5\n";
    assert_eq!(rows(read_as(text, None)), "[[1e23, 0.5]]");
}

#[test]
fn a_sparse_matrix_has_the_column_of_each_value() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |text: &str| {
        std::fs::write(&file, format!("%%MatrixMarket matrix {text}")).unwrap();
        let matrix = Reader::new(&file).sparse::<i16>(&serrate::Device::cpu(), None)?;
        Ok::<_, anyhow::Error>(format!(
            "{:?} {:?} {}",
            matrix.values.to_rows()?,
            matrix.columns.to_rows()?,
            matrix.width
        ))
    };
    for (text, expected) in [
        ("coordinate integer general\n2 9 3\n2 9 1\n2 4 5\n2 9 2", "[[], [5, 3]] [[], [3, 8]] 9"),
        (
            "coordinate real skew-symmetric\n3 3 2\n3 2 5\n2 1 4",
            "[[-4], [4, -5], [5]] [[1], [0, 2], [1]] 3",
        ),
        ("array integer general\n2 2\n1\n2\n3\n4", "[[1, 3], [2, 4]] [[0, 1], [0, 1]] 2"),
    ] {
        assert_eq!(read(text).unwrap(), expected);
    }
    assert!(read("array real general\n1 1\n0.5").unwrap_err().to_string().contains("not fit i16"));
}
