//! Structs whose fields point into pools.

use serrate::bytemuck::{Pod, Zeroable};
use serrate::custom::*;
use serrate::*;

use crate::support::*;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Record {
    bytes: DevicePtr<u8>,
    id: u64,
    triples: DevicePtr<[u32; 3]>,
}

fn records(count: u64) -> StructArray<Record> {
    let host: Vec<_> = (0..count).map(|id| Record { id, ..Record::default() }).collect();
    StructArray::from_slice(&device(), &host).unwrap()
}

#[track_caller]
fn assert_pointing(all: &StructArray<Record>) {
    let bytes = all.pool(|record| &record.bytes).unwrap().row_table().unwrap().to_vec().unwrap();
    let triples =
        all.pool(|record| &record.triples).unwrap().row_table().unwrap().to_vec().unwrap();
    for (i, record) in all.structs().to_vec().unwrap().into_iter().enumerate() {
        assert_eq!((record.bytes, record.id, record.triples), (bytes[i], i as u64, triples[i]));
    }
}

#[test]
fn each_field_points_at_its_own_row() {
    for count in [0, 1, 5000] {
        let lengths: Vec<usize> = (0..count).map(|i| i % 4).collect();
        let (mut all, rows) = (records(count as u64), rows_of(&lengths, |bits| bits as u8));
        all.allocate(|record| &record.bytes, &lengths).unwrap();
        all.allocate(|record| &record.triples, &vec![2; count]).unwrap();
        let pool = RaggedDeviceArray::from_rows(&device(), &rows).unwrap();
        all.point(|record| &record.bytes, pool).unwrap();
        all.pool_mut(|record| &record.triples).unwrap().fill([1, 2, 3]).unwrap();

        assert_pointing(&all);
        assert!(all.pool(|record| &record.bytes).unwrap().to_rows().unwrap() == rows);
        assert!(
            all.pool(|record| &record.triples).unwrap().to_vec().unwrap()
                == vec![[1, 2, 3]; 2 * count]
        );
    }
}

#[test]
fn mistakes_are_errors_that_change_nothing() {
    let mut all = records(2);
    assert_eq!(message(all.allocate(|record| &record.bytes, &[1])), "expected 2 rows, found 1");
    let elsewhere: &'static DevicePtr<u8> = Box::leak(Box::default());
    assert_eq!(all.allocate(|_| elsewhere, &[1, 1]), Err(Error::NotAField));
    let no_pool = "the field at byte 16 of the struct has no pool of this type";
    assert_eq!(message(all.pool(|record| &record.triples)), no_pool);
    assert!(all.structs().to_vec().unwrap().iter().all(|record| record.bytes.is_null()));
}

#[test]
fn a_failed_attempt_restores_the_pools() {
    let mut all = records(2);
    all.point(|record| &record.bytes, ragged(&[&[1], &[2, 3]])).unwrap();
    all.allocate(|record| &record.triples, &[0, 1]).unwrap();
    let start = |all: &StructArray<Record>| all.structs().get(0).unwrap().bytes;
    let first_start = start(&all);
    for replaces in [false, true] {
        let failed = grow_until_it_fits(&mut all, |all| -> Result<()> {
            all.pool_mut(|record| &record.bytes)?.fill(9)?;
            if replaces {
                all.allocate(|record| &record.bytes, &[4, 4])?;
            }
            Err(Error::TooLarge)
        });
        assert_eq!(failed, Err(Error::TooLarge));
        assert_eq!(all.pool(|record| &record.bytes).unwrap().to_vec().unwrap(), [1, 2, 3]);
        assert!(replaces || start(&all) == first_start);
        assert_pointing(&all);
    }
}
