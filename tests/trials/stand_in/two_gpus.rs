//! Arrays of two GPUs.

use serrate::*;

use crate::support::{message, values};

#[test]
#[ignore = "needs the stand-in driver, or two GPUs"]
fn do_not_mix_but_can_be_copied() {
    let (first, second) = (Device::cuda(0).unwrap(), Device::cuda(1).unwrap());
    let mut here = RaggedDeviceArray::<u32>::from_rows(&first, [vec![1, 0], vec![0]]).unwrap();
    let there = here.to_device(&second).unwrap();
    let (mask, grid) = (there.equal(0).unwrap(), here.to_pitched(0).unwrap());
    let mixed = [
        here.add(&there).map(drop),
        here.sub(there.row_max().unwrap().per_row()).map(drop),
        here.row_dot(&there).map(drop),
        here.filter(&mask).map(drop),
        here.row_take(&there).map(drop),
        here.select_rows(&there.values()).map(drop),
        here.row_sort_by_key(&there, Order::Ascending).map(drop),
        here.row_search_sorted(&there, Side::Left).map(drop),
        here.row_cross_pairs(&there).map(drop),
        here.values().group_by(&there.values(), 2).map(drop),
        grid.bag_sum(&there).map(drop),
        grid.with_lengths(there.offsets()).map(drop),
        SparseMatrix::new(&here.cast::<f32>().unwrap(), &there, 2).map(drop),
        RaggedDeviceArray::concat(&first, &[&here, &there]).map(drop),
        Graph::capture(&first, there.view(), |_| Ok(())).map(drop),
        here.assign(&there),
    ];
    for said in mixed.map(message) {
        assert!(said.contains("on cuda:0") && said.contains("on cuda:1"), "{said}");
    }
    assert!(matches!(here.move_to(&second), Err(Error::NotSiblings { .. })));
    let back = there.row_cumsum().unwrap().to_device(&first).unwrap();
    assert_eq!(values(back.add(here.cast::<u64>().unwrap())), [2, 1, 0]);
}
