use serrate::*;

use crate::support::*;

/// A column of each kind.
fn events() -> Table {
    let hits =
        [vec![vec![1u16], vec![2, 3]], vec![], vec![vec![]], vec![vec![4], vec![5], vec![6]]];
    let directions = [vec![[1f32, 2.0], [3.0, 4.0]], vec![], vec![[5.0, 6.0]], vec![[7.0, 8.0]; 3]];
    let columns: [(_, AnyArray); 6] = [
        ("met", vector(&[30f64, 10.0, 170.0, 5.0]).into()),
        (
            "vertex",
            PitchedDeviceArray::from_slice(&device(), &[1i8, 2, 3, 4, 5, 6, 7, 8], 4, 2)
                .unwrap()
                .into(),
        ),
        ("jets.pt", ragged(&[&[90f32, 20.0], &[], &[50.0], &[41.0, 7.0, 60.0]]).into()),
        ("jets.hits", Nested::<RaggedDeviceArray<_>>::from_rows(&device(), &hits).unwrap().into()),
        (
            "jets.axis",
            Nested::<PitchedDeviceArray<_>>::from_rows(&device(), &directions).unwrap().into(),
        ),
        ("taus", AnyArray::from(ragged(&[&[1u8, 0], &[], &[1], &[0, 0, 1]])).into_mask().unwrap()),
    ];
    columns
        .into_iter()
        .try_fold(Table::new(&device()), |table, (name, column)| table.with(name, column))
        .unwrap()
}

fn shown(table: &Table) -> Vec<String> {
    table.iter().map(|(_, column)| format!("{column:#}")).collect()
}

fn all_share_their_offsets(table: &Table) -> bool {
    let mut outermost = table.iter().filter_map(|(_, column)| column.levels().first());
    let first = outermost.next().unwrap().as_device_ptr();
    outermost.all(|offsets| offsets.as_device_ptr() == first)
}

#[test]
fn it_prints_each_type_and_the_ends_of_its_values() {
    let events = events();
    assert!(all_share_their_offsets(&events));
    let expected = "
met        f64         [30, 10, 170, 5]
vertex     [i8; 2]     [[1, 2], [3, 4], [5, 6], [7, 8]]
jets.pt    [f32]       [[90, 20], [], [50], [41, 7, 60]]
jets.hits  [[u16]]     [[[1], [2, 3]], [], [[]], [[4], [5], [6]]]
jets.axis  [[f32; 2]]  [[[1, 2], [3, 4]], [], [[5, 6]], [[7, 8], [7, 8], [7, 8]]]
taus       [bool]      [[1, 0], [], [1], [0, 0, 1]]";
    assert_eq!(events.to_string(), format!("A table of 4 rows on {}{expected}", device()));
    let long = Table::new(&device()).with("a\nb", DeviceVector::arange(&device(), 0..99).unwrap());
    assert!(long.unwrap().to_string().ends_with("a\\nb  i32  [0, 1, ..., 97, 98]"));
}

#[test]
fn a_wrong_name_or_type_is_explained() {
    let mut events = events();
    assert!(
        message(events.column("Jets.pT"))
            .starts_with(r#"there is no column "Jets.pT": the nearest are ["jets.pt", "#)
    );
    assert_eq!(
        message(events.ragged::<f64>("jets.pt")),
        r#"column "jets.pt": expected items of [f64], found [f32]"#
    );
    assert!(message(events.nested::<f32>("jets.axis")).ends_with("[[f32]], found [[f32; 2]]"));
    assert_eq!(events.view::<Nested<PitchedView<f32>>>("jets.axis").unwrap().inner().rows(), 6);
    assert_eq!(
        message(events.insert("met", vector(&[1]))),
        r#"column "met": expected 4 rows, found 1"#
    );
    assert!(matches!(events.select_columns(&["jet"]), Err(Error::NoSuchColumn { .. })));
    let chosen = events.select_columns(&["t*", "jets", "jets.pt"]).unwrap();
    assert!(chosen.names().eq(["taus", "jets.pt", "jets.hits", "jets.axis"]));
    assert!(events.remove("met").unwrap().into_mask().is_err() && events.names().len() == 5);
}

#[test]
fn rows_move_together_and_still_share_their_offsets() {
    let events = events();
    let picked = events.select_rows(&[3, 0]).unwrap();
    assert_eq!(
        shown(&picked),
        [
            "[5, 30]",
            "[[7, 8], [1, 2]]",
            "[[41, 7, 60], [90, 20]]",
            "[[[4], [5], [6]], [[1], [2, 3]]]",
            "[[[7, 8], [7, 8], [7, 8]], [[1, 2], [3, 4]]]",
            "[[0, 0, 1], [1, 0]]"
        ]
    );
    let [last, none, first] = [3..4, 2..2, 0..1].map(|rows| events.slice_rows(rows).unwrap());
    let joined = Table::concat(&device(), &[&last, &none, &first]).unwrap();
    let filtered =
        events.filter_rows(&[true, false, false, true]).unwrap().select_rows(&[1, 0]).unwrap();
    let copied = picked.to_device(&Device::cpu()).unwrap();
    for table in [joined, filtered, copied] {
        assert!(all_share_their_offsets(&table) && table.column("taus").unwrap().is_mask());
        assert_eq!(shown(&table), shown(&picked));
    }
    assert!(matches!(events.select_rows(&[4]), Err(Error::RowOutOfRange { row: 4, .. })));
    drop(events);
    assert_eq!(values(last.ragged::<f32>("jets.pt").unwrap().row_sum()), [108.0]);
}

#[test]
fn parts_that_differ_are_not_joined() {
    let (all, jets) = (events(), events().select_columns(&["jets"]).unwrap());
    for parts in [[&all, &jets], [&jets, &all]] {
        assert!(
            message(Table::concat(&device(), &parts)).starts_with(r#"there is no column "met""#)
        );
    }
    let other = events().with("met", vector(&[0f32; 4])).unwrap();
    assert!(message(Table::concat(&device(), &[&all, &other])).ends_with("f64, found f32"));
}

#[test]
fn a_selection_takes_only_the_columns_that_are_named() {
    let events = events();
    let pt = events.ragged::<f32>("jets.pt").unwrap();
    let hard = Selection::filter(&pt.greater(45.0).unwrap()).unwrap();
    let cut = events.select_within(&["jets"], &hard).unwrap();
    assert_eq!(
        shown(&cut)[2..],
        [
            "[[90], [], [50], [60]]",
            "[[[1]], [], [[]], [[6]]]",
            "[[[1, 2]], [], [[5, 6]], [[7, 8]]]",
            "[[1, 0], [], [1], [0, 0, 1]]"
        ]
    );
    assert!(all_share_their_offsets(&cut.select_columns(&["jets"]).unwrap()));
    let sorted =
        events.select_within(&["jets.hits"], &Selection::sort(&pt, Order::Ascending).unwrap());
    assert_eq!(shown(&sorted.unwrap())[3], "[[[2, 3], [1]], [], [[]], [[5], [4], [6]]]");
    assert_eq!(
        message(events.select_within(&["met"], &hard)),
        r#"column "met": expected items of ragged rows, found f64"#
    );
    assert!(message(cut.select_within(&["jets.hits"], &hard)).contains("row 0"));
}

#[test]
fn a_pipeline_cuts_tables_to_its_budget() {
    let cpu = Device::cpu();
    let rain = RaggedDeviceArray::from_rows(&cpu, (0..500).map(|row| 0..row % 90)).unwrap();
    let expected = values(rain.row_sum()).repeat(2);
    let batch = Table::new(&cpu).with("rain", rain).unwrap();
    let run = |budget, batches: Vec<Result<Table>>, totals: &mut Vec<i64>| {
        let sum = |rain: Table| {
            Table::new(rain.device()).with("total", rain.ragged::<i32>("rain")?.row_sum()?)
        };
        Pipeline::new(&device(), budget).run_tables(batches, sum, |rows, found| {
            assert_eq!(
                (rows.start, rows.len(), found.device()),
                (totals.len(), found.rows(), &cpu)
            );
            totals.extend(found.vector::<i64>("total")?.to_vec()?);
            Ok(())
        })
    };
    let mut totals = Vec::new();
    let batches = vec![Ok(batch.clone()), Ok(batch.clone()), Err(Error::TooLarge)];
    assert_eq!(run(1 << 16, batches, &mut totals), Err(Error::TooLarge));
    assert_eq!(totals, expected);
    let long = Table::new(&cpu)
        .with("rain", RaggedDeviceArray::from_rows(&cpu, [vec![0; 1 << 15]]).unwrap());
    let refused = run(1 << 16, vec![Ok(batch), long], &mut Vec::new());
    assert!(matches!(refused, Err(Error::RowOverBudget { row: 500, .. })));
}
