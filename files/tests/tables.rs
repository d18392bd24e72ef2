//! Tables to and from files, as a program uses the crate.

use std::{fs, io};

use serrate::{Device, DeviceVector, RaggedDeviceArray, Table};
use serrate_files::{Error, ErrorKind, Nulls, Reader, Writer, read, write};

const FORMATS: [&str; 3] = ["a.parquet", "a.arrow", "a.arrows"];

/// Three events, numbered from `first`.
fn events(first: u64) -> Table {
    let cpu = Device::cpu();
    let pt = RaggedDeviceArray::from_rows(&cpu, [vec![1.5f32, 2.0], vec![], vec![4.0]]).unwrap();
    let charge = RaggedDeviceArray::from_rows(&cpu, [vec![1i8, -1], vec![], vec![1]]).unwrap();
    let numbers = DeviceVector::from_slice(&cpu, &[first, first + 1, first + 2]).unwrap();
    let table = Table::new(&cpu).with("event", numbers).unwrap();
    table.with("muons.pt", pt).unwrap().with("muons.charge", charge).unwrap()
}

fn numbers(table: &Table) -> Vec<u64> {
    table.vector("event").unwrap().to_vec().unwrap()
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Error>, cause: &str) {
    let message = outcome.err().expect(cause).to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_table_reads_back_whole_or_by_name() {
    let (folder, cpu) = (tempfile::tempdir().unwrap(), Device::cpu());
    for path in FORMATS.map(|name| folder.path().join(name)) {
        write(&events(7), &path).unwrap();
        let whole = read(&cpu, &path, &[]).unwrap();
        assert_eq!(whole.to_arrow().unwrap(), events(7).to_arrow().unwrap());

        let names = |asked: &[&str]| {
            read(&cpu, &path, asked).unwrap().names().collect::<Vec<_>>().join(" ")
        };
        assert_eq!(names(&["muons.charge", "event"]), "muons.charge event");
        assert_eq!(names(&["muons"]), "muons.pt muons.charge");
        assert_eq!(names(&["ev*"]), "event");
        assert_fails(read(&cpu, &path, &["event", "muons.pT"]), "muons.pt");
        assert_fails(Reader::new(&path).padding(0).table(&cpu, &[]), "trim its columns");

        let pt = Reader::new(&path).rows(Some("muons.pt")).unwrap();
        assert_eq!((pt.values, pt.offsets), (vec![1.5f32, 2.0, 4.0].into(), vec![0, 2, 2, 3]));
        assert_eq!(
            Reader::new(&path).rows(None).unwrap_err().choices(),
            ["muons.pt", "muons.charge"]
        );

        write(&events(0).slice_rows(..0).unwrap(), &path).unwrap();
        assert!(numbers(&read(&cpu, &path, &[]).unwrap()).is_empty());
    }
}

#[test]
fn parquet_reads_only_the_columns_that_are_asked_for() {
    let (file, cpu) =
        (tempfile::Builder::new().suffix(".parquet").tempfile().unwrap(), Device::cpu());
    write(&events(0), &file).unwrap();
    // The first column's pages follow the four bytes that start the file.
    let mut bytes = fs::read(&file).unwrap();
    bytes[4..20].fill(0xff);
    fs::write(&file, bytes).unwrap();
    assert_fails(read(&cpu, &file, &["event"]), "damaged");
    assert_eq!(read(&cpu, &file, &["muons"]).unwrap().rows(), 3);
}

#[test]
fn batches_and_row_groups_give_the_rows_in_order() {
    let (file, cpu) =
        (tempfile::Builder::new().suffix(".arrow").tempfile().unwrap(), Device::cpu());
    Writer::new(&file).unwrap().tables::<Error>([0, 3, 6].map(events).map(Ok)).unwrap();
    let reader = Reader::new(&file);
    assert_eq!(reader.outline().unwrap().unwrap().row_groups, [3, 3, 3]);

    let batches = |reader: Reader| -> Vec<_> {
        reader.batches(&cpu, &["event"]).unwrap().map(|table| numbers(&table.unwrap())).collect()
    };
    assert_eq!(batches(reader.clone().batch_bytes(48)), [vec![0, 1, 2, 3, 4, 5], vec![6, 7, 8]]);
    assert_eq!(batches(reader.row_groups(1..2)), [[3, 4, 5]]);
}

#[test]
fn a_stream_that_may_be_cut_is_read_only_by_row_groups() {
    let (file, cpu) =
        (tempfile::Builder::new().suffix(".arrows").tempfile().unwrap(), Device::cpu());
    Writer::new(&file).unwrap().tables::<Error>([0, 3].map(events).map(Ok)).unwrap();
    let bytes = fs::read(&file).unwrap();
    fs::write(&file, bytes.strip_suffix(b"\xff\xff\xff\xff\0\0\0\0").unwrap()).unwrap();

    let (reader, advice) = (Reader::new(&file), "the `row_groups` from 0 to 2");
    assert_fails(read(&cpu, &file, &[]), advice);
    assert_fails(reader.batches(&cpu, &[]), advice);
    assert_fails(reader.group_sizes(&[]), advice);
    let (table, _) = reader.row_groups(0..2).table(&cpu, &[]).unwrap();
    assert_eq!(numbers(&table), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    for path in FORMATS.map(|name| folder.path().join(name)) {
        fs::write(&path, "earlier").unwrap();
        let writer = Writer::new(&path).unwrap();
        let fewer = events(3).select_columns(&["event"]).unwrap();
        assert_fails(writer.tables([Ok(events(0)), Ok(fewer)]), "batch 1 has other columns");
        let absent = read(&Device::cpu(), folder.path().join("absent"), &[]);
        let error = writer.tables([Ok(events(0)), absent]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::NotFound));
        assert_eq!(fs::read(&path).unwrap(), b"earlier");
    }
    assert_fails(write(&events(0), folder.path().join("a.csv")), "must end in .parquet");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), FORMATS.len());
}

#[test]
fn text_gives_tables_too() {
    let (file, cpu) = (tempfile::NamedTempFile::new().unwrap(), Device::cpu());
    let rows = |table: &Table, name| table.ragged::<i64>(name).unwrap().to_rows().unwrap();

    fs::write(&file, "a,b,c\n1,,3\n4,NA\n").unwrap();
    let (table, notes) = Reader::new(&file).nulls(Nulls::Fill(-1.0)).table(&cpu, &[]).unwrap();
    assert_eq!(rows(&table, "values"), [vec![1, -1, 3], vec![4, -1]]);
    assert_eq!(notes, ["skipped line 1 as a header: \"a,b,c\""]);

    fs::write(&file, "id,a,b\n7,[1],[2 3]\n").unwrap();
    let table = read(&cpu, &file, &[]).unwrap();
    assert_eq!([rows(&table, "a"), rows(&table, "b")], [[vec![1]], [vec![2, 3]]]);

    fs::write(&file, r#"{"mu": [{"a": 1}, {"b": 2}]}"#).unwrap();
    let with = |nulls| Reader::new(&file).nulls(nulls).table(&cpu, &["mu.a", "mu.b"]);
    assert_eq!(rows(&with(Nulls::Fill(0.0)).unwrap().0, "mu.b"), [[0, 2]]);
    assert_fails(with(Nulls::Drop), "out of step");
}

/// A line for each column, with one space between its words, and then the notes.
fn described(text: &str, nulls: Nulls, patterns: &[&str]) -> Result<Vec<String>, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let (table, notes) = Reader::new(&file).nulls(nulls).table(&Device::cpu(), patterns)?;
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(table.to_string().lines().skip(1).map(words).chain(notes).collect())
}

#[test]
fn json_gives_every_column_or_a_note() {
    let text = r#"{"id": 7, "mu": [], "hits": [1], "met": {"pt": 2}, "tag": "a", "ok": true}
        {"id": 8, "mu": [{"pt": 3, "cells": [4]}], "hits": [], "met": {"pt": 0.5}, "xy": [[1]]}"#;
    let with = |patterns| described(text, Nulls::Error, patterns);
    let (id, hits, met) = ("id i64 [7, 8]", "hits [i64] [[1], []]", "met.pt f64 [2, 0.5]");
    let note = "left out, as neither plain numbers nor lists of them: ok, mu.cells, xy";
    assert_eq!(with(&[]).unwrap(), [id, hits, met, "mu.pt [i64] [[], [3]]", note]);
    assert_eq!(with(&["met", "h*", "id", "hits"]).unwrap(), [met, hits, id]);
    assert_fails(with(&["id", "hitz"]), "hits");
    assert_fails(with(&["ok"]), "true");

    let whole = |text| described(text, Nulls::Error, &[]);
    assert_eq!(whole("[1]\n[]\n").unwrap(), ["values [i64] [[1], []]"]);
    assert_eq!(whole(r#"[{"a": 1}, {"a": NaN}]"#).unwrap(), ["a f64 [1, NaN]"]);
    assert_fails(whole(r#"[{"a": "1"}, {"a": 2}]"#), "is not a number");
    assert_fails(whole(r#"{"a": 1, "a": 2}"#), "twice");
    assert_fails(whole(r#"{"index": [0, 1], "data": [[1], [2]]}"#), "a whole table");
    let keys: String = (0..2001).map(|key| format!("{{\"{key}\": 1}}\n")).collect();
    assert_fails(whole(&keys), "more than 2000 columns");
}

#[test]
fn a_single_number_that_is_null_takes_its_row() {
    let json = "{\"x\": [1], \"id\": null}\n{\"x\": [2], \"id\": 8}\n{\"x\": [3]}\n";
    for text in [json, ",x,id,name\n0,[1],NA,a\n1,[2],8,b\n2,[3],,c\n"] {
        assert_fails(described(text, Nulls::Error, &[]), "\"id\" is null or missing");
        assert_eq!(described(text, Nulls::Error, &["x"]).unwrap(), ["x [i64] [[1], [2], [3]]"]);
        assert_eq!(described(text, Nulls::Fill(-1.0), &["id"]).unwrap(), ["id i64 [-1, 8, -1]"]);
        let note = "rows left out for a null that is in no list: 2";
        assert_eq!(
            described(text, Nulls::Drop, &[]).unwrap(),
            ["x [i64] [[2]]", "id i64 [8]", note]
        );
    }
}

#[test]
fn csv_with_numbers_among_its_text_gives_a_note() {
    let note = "left out, as neither plain numbers nor lists of them: code, ok";
    let found = described("code,x,ok\n12,[1],True\nB7,[],False\n", Nulls::Error, &[]).unwrap();
    assert_eq!(found, ["x [i64] [[1], []]", note]);
}

#[test]
fn csv_has_decimal_commas_unless_they_may_separate_thousands() {
    let text = "a;b;c;d;x\n20,5;1,300;1.300;3 kg;[1]\n1,250;2,500;2,5;4 kg;[]\n";
    let note = "left out, as neither plain numbers nor lists of them: b, c, d";
    let found = described(text, Nulls::Error, &[]).unwrap();
    assert_eq!(found, ["a f64 [20.5, 1.25]", "x [i64] [[1], []]", note]);
}

#[test]
fn lines_of_only_separators_are_nulls_within_a_table_and_nothing_below_it() {
    let found = described("a,x\n1,[2]\n,\n,\n", Nulls::Error, &[]).unwrap();
    let note = "column \"x\": skipped the empty rows from line 3 on";
    assert_eq!(found, ["a i64 [1]", "x [i64] [[2]]", note]);
    let within = described("a,x\n1,[2]\n,\n3,[]\n", Nulls::Error, &[]).unwrap_err();
    assert!(within.to_string().contains("line 3: \"a\" is null"), "{within}");
}

#[cfg(unix)]
#[test]
fn a_pipe_of_json_gives_several_columns() {
    use std::{io::Write, os::fd::AsRawFd};

    let (pipe, mut writer) = io::pipe().unwrap();
    writer.write_all(br#"{"id": 7, "a": [1], "b": [2]}"#).unwrap();
    drop(writer);
    let table = read(&Device::cpu(), format!("/dev/fd/{}", pipe.as_raw_fd()), &[]).unwrap();
    assert_eq!(table.names().collect::<Vec<_>>(), ["id", "a", "b"]);
}
