//! Sibling streams. The stand-in runs a stream only when something waits for it, so a missing
//! order gives poison or a fault.

use serrate::*;

use crate::support::*;

fn siblings() -> (Device, Device) {
    (device().new_stream().unwrap(), device().new_stream().unwrap())
}

/// Ones in rows of 3, 0 and 5000, with the filling, the plan and the table only queued.
fn queued_ones(device: &Device) -> RaggedDeviceArray<i32> {
    let ones = RaggedDeviceArray::full(device, &[3, 0, 5000], 1).unwrap();
    ones.row_sum().unwrap();
    ones.row_table().unwrap();
    ones
}

const SUMS: [i64; 3] = [3, 0, 5000];

/// Shares and frees more offsets than the stand-in will queue, so that it runs the earlier frees.
fn force_shared_frees() {
    let (here, there) = siblings();
    for _ in 0..1100 {
        let offsets = Offsets::from_lengths(&here, &[0; 0]).unwrap();
        offsets.clone().move_to(&there).unwrap();
    }
}

#[test]
fn each_layout_arrives_in_order_and_in_place() {
    let (here, there) = siblings();
    let mut flat = DeviceVector::full(&here, 100, 2).unwrap();
    let start = flat.as_device_ptr();
    flat.move_to(&there).unwrap();
    assert_eq!((flat.device(), flat.as_device_ptr()), (&there, start));
    assert_eq!(values(flat.row_sum()), [200i64]);

    let mut pitched = PitchedDeviceArray::full(&here, 2, 30, 3).unwrap();
    pitched.move_to(&there).unwrap();
    assert_eq!(values(pitched.row_sum()), [90i64; 2]);

    let mut ones = queued_ones(&here);
    let places = |ones: &RaggedDeviceArray<i32>| {
        let table = ones.row_table().unwrap().as_device_ptr();
        (ones.values().as_device_ptr(), ones.offsets().as_device_ptr(), table, ones.memory_bytes())
    };
    let before = places(&ones);
    ones.move_to(&there).unwrap();
    assert_eq!((places(&ones), ones.offsets().device()), (before, &there));
    assert_eq!(values(ones.row_sum()), SUMS);
}

#[test]
fn the_new_stream_frees_after_the_old_one_has_read() {
    let (here, there) = siblings();
    let mut ones = queued_ones(&here);
    let sums = ones.row_sum();
    ones.move_to(&there).unwrap();
    drop(ones);
    there.synchronize().unwrap();
    assert_eq!(values(sums), SUMS);
}

#[test]
fn the_old_stream_frees_nothing_of_a_moved_array() {
    let (here, there) = siblings();
    let mut ones = queued_ones(&here);
    ones.move_to(&there).unwrap();
    let (sums, table) = (ones.row_sum(), ones.row_table().unwrap().to_array());
    let start = ones.values().as_device_ptr();
    drop(ones);
    here.synchronize().unwrap();
    assert_eq!((values(sums), values(table)[0]), (SUMS.to_vec(), start));
}

#[test]
fn shared_offsets_outlast_the_work_of_both_streams() {
    let pending = [true, false].map(|moved_goes_first| {
        let (here, there) = siblings();
        let stays = queued_ones(&here);
        let mut moves = stays.mul(2).unwrap();
        moves.move_to(&there).unwrap();
        assert_eq!(moves.offsets().as_device_ptr(), stays.offsets().as_device_ptr());
        assert_eq!((stays.offsets().device(), moves.offsets().device()), (&here, &there));

        let (sums, doubled) = (stays.row_sum(), moves.row_sum());
        drop(if moved_goes_first { [moves, stays] } else { [stays, moves] });
        (sums, doubled)
    });
    force_shared_frees();
    for (sums, doubled) in pending {
        assert_eq!(values(doubled), SUMS.map(|sum| 2 * sum));
        assert_eq!(values(sums), SUMS);
    }
}

#[test]
fn arrays_that_share_offsets_meet_again_on_a_sibling() {
    let (here, there) = siblings();
    let mut ones = RaggedDeviceArray::full(&here, &[3, 0, 5000], 1).unwrap();
    let mut twos = ones.mul(2).unwrap();
    twos.move_to(&there).unwrap();
    assert_eq!(values(twos.row_max()), [2, i32::MIN, 2]);
    for stream in [&there, &here, &there] {
        ones.move_to(stream).unwrap();
        twos.move_to(stream).unwrap();
    }
    assert_eq!(values(ones.add(&twos).unwrap().row_sum()), SUMS.map(|sum| 3 * sum));
}

#[test]
fn a_forgotten_view_or_a_dropped_stream_does_no_harm() {
    let (here, there) = siblings();
    let mut ones = queued_ones(&here);
    std::mem::forget(ones.view());
    ones.move_to(&there).unwrap();
    drop((here, there));
    assert_eq!(ones.row_table().unwrap().get(0).unwrap(), ones.values().as_device_ptr());
    assert_eq!(values(ones.row_sum()), SUMS);
}

#[test]
fn a_copy_to_a_sibling_leaves_the_original() {
    let (here, there) = siblings();
    let mut ones = queued_ones(&here);
    let copy = ones.to_device(&there).unwrap();
    ones.fill(0).unwrap();
    assert_eq!((copy.device(), values(copy.row_sum())), (&there, SUMS.to_vec()));
    assert_eq!(values(ones.row_sum()), [0i64; 3]);
}

#[cfg(feature = "cuda")]
#[test]
fn streams_do_not_mix_and_only_siblings_take_an_array() {
    let sibling = device().new_stream().unwrap();
    let (mut ones, others) = (queued_ones(&device()), queued_ones(&sibling));
    assert!(sibling.to_string().starts_with("cuda:0 stream "));
    assert_eq!(
        message(ones.add(&others)),
        format!("one array is on cuda:0 and the other on {sibling}")
    );
    assert_eq!(
        message(ones.move_to(&Device::cpu())),
        "cuda:0 and cpu are not streams of one GPU, so this takes a copy: use `to_device`"
    );
    assert_eq!((ones.device(), values(ones.row_sum())), (&device(), SUMS.to_vec()));
}
