use std::sync::Arc;

use serrate::arrow_60::arrow_array::types::Int8Type;
use serrate::arrow_60::arrow_array::{ArrayRef as Column, *};
use serrate::arrow_60::arrow_buffer::{NullBuffer, OffsetBuffer};
use serrate::arrow_60::arrow_schema::{Field, FieldRef};
use serrate::arrow_60::{ArrowRows, Nulls};
use serrate::*;

use crate::support::*;

/// It stands for a null, and is what lies under one.
const NULL: i32 = -999;

fn numbers(values: &[i32]) -> Column {
    let valid = values.iter().map(|&value| value != NULL).collect();
    Arc::new(Int32Array::new(values.to_vec().into(), Some(valid)))
}

fn item(items: &Column) -> FieldRef {
    Field::new_list_field(items.data_type().clone(), true).into()
}

fn all_but(nulls: &[usize], len: usize) -> Option<NullBuffer> {
    Some((0..len).map(|entry| !nulls.contains(&entry)).collect())
}

fn list(lengths: &[usize], nulls: &[usize], items: Column) -> Column {
    let offsets = OffsetBuffer::from_lengths(lengths.iter().copied());
    Arc::new(ListArray::new(item(&items), offsets, items, all_but(nulls, lengths.len())))
}

fn vectors(width: usize, nulls: &[usize], items: Column) -> Column {
    let valid = all_but(nulls, items.len() / width);
    Arc::new(FixedSizeListArray::new(item(&items), width as i32, items, valid))
}

fn record<const N: usize>(nulls: &[usize], fields: [(&str, Column); N]) -> Column {
    let (fields, columns, _) = StructArray::try_from(fields.to_vec()).unwrap().into_parts();
    let valid = all_but(nulls, columns[0].len());
    Arc::new(StructArray::new(fields, columns, valid))
}

fn batch<const N: usize>(columns: [(&str, Column); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn shown(table: Result<Table>) -> Vec<String> {
    table.unwrap().iter().map(|(name, column)| format!("{name} {column:#}")).collect()
}

fn read(batch: &RecordBatch, nulls: Nulls) -> Result<Table> {
    Table::from_arrow(&device(), batch, &[], nulls)
}

fn every_kind() -> RecordBatch {
    let (three, flags) =
        (|| numbers(&[1, 2, 3]), Arc::new(BooleanArray::from(vec![true, false, true])));
    let hits = record(&[], [("e", list(&[0, 1, 2], &[], three()))]);
    batch([
        ("run.number", numbers(&[7, 8])),
        (
            "muons",
            list(&[2, 1], &[], record(&[], [("pt", three()), ("tight", flags), ("hits", hits)])),
        ),
        (
            "jets",
            record(
                &[],
                [("pt", list(&[2, 1], &[], three())), ("eta", list(&[2, 1], &[], three()))],
            ),
        ),
        ("tokens", list(&[0, 2], &[], vectors(2, &[], numbers(&[1, 2, 3, 4])))),
        ("vertex", vectors(2, &[], numbers(&[5, 6, 7, 8]))),
        ("label", Arc::new(StringArray::from(vec!["a", "b"]))),
    ])
}

#[test]
fn structs_and_lists_come_in_and_go_back_as_they_were() {
    let expected = [
        "run.number [7, 8]",
        "muons.pt [[1, 2], [3]]",
        "muons.tight [[1, 0], [1]]",
        "muons.hits.e [[[], [1]], [[2, 3]]]",
        "jets.pt [[1, 2], [3]]",
        "jets.eta [[1, 2], [3]]",
        "tokens [[], [[1, 2], [3, 4]]]",
        "vertex [[5, 6], [7, 8]]",
    ];
    let table = read(&every_kind(), Nulls::Error).unwrap();
    assert_eq!(shown(Ok(table.clone())), expected);
    let offsets = |name| table.ragged::<i32>(name).unwrap().offsets().as_device_ptr();
    assert_eq!(offsets("muons.pt"), offsets("jets.eta"));

    let written = table.to_arrow().unwrap();
    let kinds = written.schema_ref().fields().iter().map(|field| {
        format!("{} {}", field.name(), field.data_type().to_string().replace("non-null ", ""))
    });
    assert_eq!(
        kinds.collect::<Vec<_>>(),
        [
            "run.number Int32",
            r#"muons LargeList(Struct("pt": Int32, "tight": Boolean, "hits": Struct("e": LargeList(Int32))))"#,
            r#"jets Struct("pt": LargeList(Int32), "eta": LargeList(Int32))"#,
            "tokens LargeList(FixedSizeList(2 x Int32))",
            "vertex FixedSizeList(2 x Int32)",
        ]
    );
    assert_eq!(shown(read(&written, Nulls::Error)), expected);
}

#[test]
fn slices_of_a_batch_join_up_to_the_whole() {
    let whole = every_kind();
    let join = |parts: Vec<Result<RecordBatch, &str>>| {
        Table::from_arrow_batches(&device(), &whole.schema(), parts, &[], Nulls::Error)
    };
    let parts = [(0, 1), (1, 0), (1, 1)].map(|(first, rows)| Ok(whole.slice(first, rows)));
    assert_eq!(shown(join(parts.into())), shown(read(&whole, Nulls::Error)));
    assert_eq!(shown(join(Vec::new()))[1], "muons.pt []");
    assert!(matches!(
        join(vec![Ok(whole.clone()), Err("cut short")]),
        Err(Error::BatchFailed { batch: 1, .. })
    ));
}

#[test]
fn a_name_with_a_dot_joins_its_struct_or_makes_one() {
    let rows = || ragged(&[&[1, 2], &[3]]);
    let muons = Table::from_arrow(&device(), &every_kind(), &["muons.pt"], Nulls::Error).unwrap();
    let table = ["muons.e", "n.a", "n.b", "c", "c.d"]
        .into_iter()
        .try_fold(muons, |table, name| table.with(name, rows()));
    let schema = table.unwrap().to_arrow().unwrap().schema();
    let kinds = schema
        .fields()
        .iter()
        .map(|field| (&**field.name(), field.data_type().to_string().starts_with("Struct")));
    assert!(kinds.eq([("muons", false), ("n", true), ("c", false), ("c.d", false)]));
}

#[test]
fn a_column_that_we_cannot_hold_matters_only_if_it_is_named() {
    let pick =
        |patterns: &[&str]| Table::from_arrow(&device(), &every_kind(), patterns, Nulls::Error);
    assert_eq!(
        message(pick(&["label"])),
        r#"column "label": expected items of numbers or booleans, found Utf8"#
    );
    assert!(pick(&["jets", "l*"]).unwrap().names().eq(["jets.pt", "jets.eta"]));
    assert!(message(pick(&["muon.pt"])).contains(r#"the nearest are ["muons.pt""#));
    let twice = batch([("a", numbers(&[1])), ("a", numbers(&[2]))]);
    assert!(matches!(read(&twice, Nulls::Error), Err(Error::ColumnName { found: 2, .. })));
}

#[test]
fn other_kinds_of_value_are_read_as_numbers() {
    let keys = Int8Array::from(vec![Some(1), None, Some(0)]);
    let decimals = Decimal128Array::from(vec![150, -1, 123456789012345678901234567890]);
    let columns: [(&str, Column); 5] = [
        ("coded", Arc::new(DictionaryArray::<Int8Type>::new(keys, numbers(&[NULL, 40])))),
        ("price", Arc::new(decimals.with_precision_and_scale(38, 2).unwrap())),
        ("at", Arc::new(TimestampNanosecondArray::from(vec![i64::MAX, 0, -5]))),
        ("took", Arc::new(DurationSecondArray::from(vec![1, 2, 3]))),
        ("none", Arc::new(NullArray::new(3))),
    ];
    let table = read(&batch(columns.clone()), Nulls::Fill(9.0)).unwrap();
    assert_eq!(table.vector::<i32>("coded").unwrap().to_vec().unwrap(), [40, 9, 9]);
    let prices = [1.5, -0.01, "1234567890123456789012345678.90".parse().unwrap()];
    assert_eq!(table.vector::<f64>("price").unwrap().to_vec().unwrap(), prices);
    assert_eq!(
        shown(Ok(table))[2..],
        ["at [9223372036854775807, 0, -5]", "took [1, 2, 3]", "none [9, 9, 9]"]
    );

    let lists = batch([("all", list(&[3], &[], record(&[], columns)))]);
    assert_eq!(
        ArrowRows::<f64>::from_batch(&lists, "all.price", Nulls::Error).unwrap().values(),
        prices
    );
    assert_eq!(
        ArrowRows::<i32>::from_batch(&lists, "all.coded", Nulls::Drop).unwrap().values(),
        [40]
    );
    assert_eq!(
        ArrowRows::<i32>::from_batch(&lists, "all.coded", Nulls::Fill(-1.0)).unwrap().values(),
        [40, -1, -1]
    );
    assert!(
        message(ArrowRows::<u8>::from_batch(&lists, "all.at", Nulls::Error)).contains("Timestamp")
    );
}

/// Muon 1 lacks `pt`, muon 3 is null, and so is the list of row 2, which has a muon under it.
fn with_holes() -> RecordBatch {
    let hits = list(&[1, 1, 2, 1, 1], &[0], numbers(&[1, 2, NULL, 3, 4, 5]));
    let muons = record(&[3], [("pt", numbers(&[1, NULL, 3, 4, 5])), ("hits", hits)]);
    let each = |values| list(&[2, 2, 0], &[], numbers(values));
    batch([
        ("muons", list(&[2, 2, 1], &[2], muons)),
        ("jets", record(&[], [("pt", each(&[1, 2, NULL, 4])), ("eta", each(&[NULL, 2, 3, 4]))])),
        ("alike", each(&[1, 2, 3, 4])),
        ("tokens", list(&[1, 1, 1], &[], vectors(2, &[2], numbers(&[1, 2, 3, NULL, 5, 6])))),
    ])
}

#[test]
fn dropping_nulls_keeps_the_fields_of_a_struct_aligned() {
    assert_eq!(
        shown(read(&with_holes(), Nulls::Drop)),
        [
            "muons.pt [[1], [3], []]",
            "muons.hits [[[]], [[3]], []]",
            "jets.pt [[2], [4], []]",
            "jets.eta [[2], [4], []]",
            "alike [[1, 2], [3, 4], []]",
            "tokens [[[1, 2]], [], []]"
        ]
    );
    let flat = batch([
        ("a", numbers(&[1, NULL, 3])),
        ("b", list(&[1, 1, 2], &[], numbers(&[4, 5, NULL, 7]))),
    ]);
    assert_eq!(shown(read(&flat, Nulls::Drop)), ["a [1, 3]", "b [[4], [7]]"]);
}

#[test]
fn lengths_that_agree_by_chance_lose_nothing() {
    let particles = |pt| list(&[2], &[], record(&[], [("pt", numbers(pt))]));
    let event = record(&[], [("jets", particles(&[NULL, 1])), ("muons", particles(&[5, 6]))]);
    assert_eq!(
        shown(read(&batch([("event", event)]), Nulls::Drop)),
        ["event.jets.pt [[1]]", "event.muons.pt [[5, 6]]"]
    );
    let uneven =
        [("a", list(&[2], &[], numbers(&[NULL, 1]))), ("b", list(&[1], &[], numbers(&[5])))];
    let refused = read(&batch([("s", record(&[], uneven))]), Nulls::Drop);
    assert!(matches!(refused, Err(Error::NotAligned { .. })));
}

#[test]
fn a_null_outside_a_slice_needs_no_fill() {
    let rows = list(&[1, 1], &[], numbers(&[1, NULL])).slice(0, 1);
    assert_eq!(ArrowRows::<i32>::new(&rows, Nulls::Fill(f64::NAN)).unwrap().values(), [1]);
}

#[test]
fn nulls_are_filled_or_named() {
    let filled = shown(read(&with_holes(), Nulls::Fill(0.0)));
    assert_eq!(
        filled[..2],
        ["muons.pt [[1, 0], [3, 0], []]", "muons.hits [[[], [2]], [[0, 3], []], []]"]
    );
    assert_eq!(filled[5], "tokens [[[1, 2]], [[3, 0]], [[0, 0]]]");
    assert!(
        message(read(&with_holes(), Nulls::Fill(0.5)))
            .ends_with("0.5, which is not a value of i32")
    );

    let rows = with_holes().slice(0, 2);
    let said = |name| message(Table::from_arrow_at(&device(), &rows, &[name], Nulls::Error, 100));
    assert_eq!(said("jets.pt"), r#"column "jets.pt": row 101 has a null at position 0"#);
    assert_eq!(said("tokens"), r#"column "tokens": row 101 has a null at position 0"#);
    assert_eq!(message(read(&with_holes(), Nulls::Error)), r#"column "muons.pt": row 2 is null"#);
}
