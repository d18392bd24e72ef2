use serrate::*;

use crate::support::*;

#[test]
fn lengths_of_any_type_and_place_give_the_same_offsets() {
    let device = device();
    let all = [
        Offsets::from_lengths(&device, &[2usize, 0, 3]),
        Offsets::from_lengths(&device, &vec![2i64, 0, 3]),
        Offsets::from_lengths(&device, &vector(&[2u32, 0, 3])),
        Offsets::from_lengths(&device, &vector(&[9i32, 2, 0, 3]).slice(1..).unwrap()),
        Offsets::new(&device, &[0, 2, 2, 5]),
        Offsets::new(&device, &vector(&[0u64, 2, 2, 5])),
    ];
    for offsets in all.map(Result::unwrap) {
        assert_eq!(offsets.to_vec().unwrap(), [0, 2, 2, 5]);
        assert_eq!(offsets.to_lengths().unwrap(), [2, 0, 3]);
        assert_eq!((offsets.rows(), offsets.elements(), offsets.longest()), (3, 5, 3));
    }
}

#[test]
fn many_lengths_add_up() {
    for rows in [0, 1, 1023, 1024, 1025, 1_100_000] {
        let lengths: Vec<u64> = (0..rows).map(|row| hash(row) % 10_000_000).collect();
        let ends = lengths.iter().scan(0, |end, &length| {
            *end += length as usize;
            Some(*end)
        });
        let expected: Vec<usize> = [0].into_iter().chain(ends).collect();
        for offsets in
            [Offsets::from_lengths(&device(), &lengths), Offsets::new(&device(), &expected)]
                .map(Result::unwrap)
        {
            assert_eq!(offsets.to_vec().unwrap(), expected);
            assert_eq!(offsets.elements(), expected[rows]);
            assert_eq!(offsets.longest() as u64, lengths.iter().copied().max().unwrap_or(0));
        }
    }
}

#[test]
fn bad_offsets_are_named() {
    let refuse = |offsets: &[i64]| message(Offsets::new(&device(), offsets));
    assert_eq!(refuse(&[]), "offsets must hold at least one entry, the zero that they start with");
    assert_eq!(refuse(&[3, 5]), "offsets must start at 0, not at 3");
    assert_eq!(refuse(&[-1]), "offsets must start at 0, not at -1");
    assert_eq!(refuse(&[0, 5, 4, 9, 1]), "row 1 would run backwards, from offset 5 to 4");
    assert_eq!(
        refuse(&[0, i64::MAX, i64::MIN]),
        format!("row 1 would run backwards, from offset {} to {}", i64::MAX, i64::MIN)
    );
    assert_eq!(Offsets::new(&device(), &[0, u64::MAX]).unwrap_err(), Error::TooLarge);
}

#[test]
fn the_first_bad_length_is_named() {
    let mut lengths = vec![1; 5000];
    (lengths[1500], lengths[4000]) = (-7, -1);
    assert_eq!(
        message(Offsets::from_lengths(&device(), &vector(&lengths))),
        "row 1500 cannot have length -7"
    );
}

#[test]
fn a_total_that_would_wrap_is_refused() {
    assert_eq!(Offsets::from_lengths(&device(), &[1u64 << 62; 4]).unwrap_err(), Error::TooLarge);
    assert_eq!(Offsets::from_lengths(&device(), &[1u64 << 52; 4096]).unwrap_err(), Error::TooLarge);
}

#[test]
fn shapes_are_the_same_by_content() {
    let of = |lengths: &[usize]| Offsets::from_lengths(&device(), lengths).unwrap();
    assert!(of(&[1, 2, 3]).same_as(&of(&[1, 2, 3])).unwrap());
    assert!(!of(&[1, 2, 3]).same_as(&of(&[1, 3, 2])).unwrap());
    assert!(!of(&[1, 2, 3]).same_as(&of(&[1, 2, 3, 0])).unwrap());
}

#[test]
fn debug_gives_the_sizes() {
    let offsets = Offsets::from_lengths(&device(), &[2, 3]).unwrap();
    let expected = format!("Offsets {{ rows: 2, elements: 5, longest: 3, device: {} }}", device());
    assert_eq!(format!("{offsets:?}"), expected);
}

#[test]
fn the_most_rows_are_allowed_and_no_more() {
    let refusal = |rows| custom::AppendedRows::<u8>::new(&device(), rows, 0).err();
    let limit = Offsets::MAX_ROWS;
    assert_eq!(refusal(limit), None);
    assert_eq!(
        refusal(limit + 1).unwrap().to_string(),
        "4000000001 rows are more than the limit of 4000000000"
    );
}
