use serrate::layouts::*;

use crate::support::*;

/// Rows, longest row and the sum of all offsets at 2^22 elements, from `benches/peers/shapes.py`.
const REFERENCE: [(&str, usize, usize, usize); 11] = [
    ("tiny", 1_047_847, 8, 2_196_137_620_109),
    ("short", 130_982, 48, 274_657_942_240),
    ("medium", 16_280, 512, 34_119_232_032),
    ("long", 533, 12_000, 1_124_050_752),
    ("powerlaw", 129_081, 1_048_576, 284_151_404_622),
    ("giant", 65_486, 2_097_152, 203_946_209_877),
    ("sparse", 1_290_160, 64, 2_714_783_814_574),
    ("few", 8, 525_068, 18_883_895),
    ("geometric", 1_399_247, 51, 2_935_716_727_575),
    ("lognormal", 42_576, 4608, 89_551_130_441),
    ("bimodal", 124_789, 11_988, 261_118_155_461),
];

#[test]
fn the_shapes_are_those_of_the_peer_scripts() {
    for (shape, (name, rows, longest, checksum)) in
        Shape::STANDARD.iter().chain(Shape::FURTHER).zip(REFERENCE)
    {
        assert_eq!(name.parse(), Ok(*shape));
        let data = Dataset::generate(*shape, 1 << 22).unwrap();
        assert_eq!(
            (data.rows(), data.longest(), data.offsets().iter().sum()),
            (rows, longest, checksum),
            "{name}"
        );
    }
}

#[test]
fn rows_repeat_to_a_size() {
    let data = Dataset::new("three", vec![1.0, 2.0, 3.0], vec![0, 2, 2, 3])
        .unwrap()
        .repeated_to(7)
        .unwrap();
    assert_eq!(data.values(), [1.0, 2.0, 3.0, 1.0, 2.0, 3.0, 1.0]);
    assert_eq!(data.offsets(), [0, 2, 2, 3, 5, 5, 6, 7]);
    assert!(Dataset::new("none", vec![], vec![0, 0]).is_err());
}

#[test]
fn every_case_gives_the_right_result() {
    for shape in ["powerlaw", "width-40"] {
        let data = Dataset::generate(shape.parse().unwrap(), 600).unwrap();
        let bench = Bench::new(&device(), &data).unwrap();
        for &storage in Storage::ALL {
            let mut stored = bench.store(storage).unwrap().unwrap();
            // Backwards too, so that reads come after writes.
            let cases = Bench::cases(&device(), storage, Op::ALL, Pattern::ALL);
            assert!(cases.len() >= 8);
            for &(op, pattern) in cases.iter().rev() {
                match bench.trial(&mut stored, op, pattern).unwrap() {
                    Ok(mut trial) => assert_eq!(trial.check(), Ok(())),
                    Err(skipped) => assert_eq!(
                        (shape, &*skipped.to_string()),
                        ("powerlaw", "it needs rows of one length")
                    ),
                }
            }
        }
    }
}

#[test]
fn a_wrong_result_is_caught() {
    let (data, other) = (
        Dataset::new("a", vec![1.0, 2.0], vec![0, 2]).unwrap(),
        Dataset::new("b", vec![1.0, 2.5], vec![0, 2]).unwrap(),
    );
    let mut stored =
        Bench::new(&device(), &other).unwrap().store(Storage::Ragged).unwrap().unwrap();
    let bench = Bench::new(&device(), &data).unwrap();
    let checked = bench.trial(&mut stored, Op::Sum, Pattern::Balanced).unwrap().unwrap().check();
    assert_eq!(
        message(checked),
        "sum of a as ragged, balanced gave a wrong result: result 0 is 3.5, not 3"
    );
    let checked =
        bench.trial(&mut stored, Op::Reverse, Pattern::Balanced).unwrap().unwrap().check();
    assert_eq!(
        message(checked),
        "reverse of a as ragged, balanced gave a wrong result: row 0 has 2.5 in place of 2"
    );
}

#[test]
fn footprints_count_padding() {
    let data = Dataset::new("two", vec![1.0; 21], vec![0, 20, 21]).unwrap();
    let bench = Bench::new(&device(), &data).unwrap();
    let padding = |storage| bench.store(storage).unwrap().unwrap().footprint().padding_bytes;
    assert_eq!(
        [Storage::Ragged, Storage::Dense, Storage::PitchedTight].map(padding),
        [0, 4 * 19, 4 * 43]
    );
}

#[test]
fn what_cannot_fit_or_would_take_long_is_skipped_with_its_reason() {
    let offsets = [vec![0; 200_000], vec![100_000]].concat();
    let data = Dataset::new("lopsided", vec![1.0; 100_000], offsets).unwrap();
    let bench = Bench::new(&device(), &data).unwrap();
    let reason = |storage, pattern| {
        let results = bench.run(storage, &[Op::Sum], &[pattern], |_| ()).unwrap();
        assert!(Verdict::of(&results).is_none());
        results[0].outcome.clone().unwrap_err().to_string()
    };
    assert_eq!(reason(Storage::PitchedTight, Pattern::Balanced), "pads to 74.5 GiB");
    assert_eq!(
        reason(Storage::PerRow, Pattern::Balanced),
        "200000 allocations would take many seconds"
    );
    assert_eq!(
        reason(Storage::Ragged, Pattern::ColumnWalk),
        "100000 columns of 200000 rows would take many seconds"
    );
}

#[test]
fn another_datasets_rows_are_refused() {
    let of = |len| Dataset::new("one", vec![1.0; len], vec![0, len]).unwrap();
    let (small, large) = (of(1), of(1000));
    let mut stored =
        Bench::new(&device(), &small).unwrap().store(Storage::Ragged).unwrap().unwrap();
    let refused = Bench::new(&device(), &large)
        .unwrap()
        .trial(&mut stored, Op::Pool, Pattern::Balanced)
        .err();
    assert_eq!(refused.unwrap().to_string(), "expected 1000 values, found 1");
}
