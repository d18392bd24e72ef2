//! Memory that threads allocate.

use std::iter::repeat_n;

use serrate::custom::*;
use serrate::*;

use crate::support::{assert_rows, hash, message};
use crate::threads::*;

const OWNERS: usize = 90;

/// Owners, and counts from 0 to 12.
fn requests(count: usize) -> Vec<Entry> {
    (0..count).map(|i| ((hash(i) % OWNERS as u64) as u32, (hash(i) % 13) as u32)).collect()
}

/// Checks that the arena holds just the allocations that were granted, each in its own place.
#[track_caller]
fn assert_holds(arena: &Arena<u32>, requests: &[Entry], firsts: &[u32]) {
    let mut granted: Vec<usize> = (0..firsts.len()).filter(|&i| firsts[i] != NONE).collect();
    granted.sort_by_key(|&i| (firsts[i], requests[i].1));
    let (mut values, mut by_owner) = (Vec::new(), vec![Vec::new(); OWNERS]);
    for i in granted {
        let (owner, count) = requests[i];
        assert_eq!(firsts[i] as usize, values.len());
        values.extend(repeat_n(i as u32 + 1, count as usize));
        by_owner[owner as usize].extend(repeat_n(i as u32 + 1, count as usize));
    }
    assert!(arena.values().unwrap().to_vec().unwrap() == values);
    assert_rows(arena.by_owner(OWNERS), &by_owner);
}

#[test]
fn an_arena_that_runs_dry_gives_out_nothing_twice() {
    let requests = requests(30_000);
    let asked: usize = requests.iter().map(|request| request.1 as usize).sum();
    for capacity in [0, 1, 50_001, asked - 1, asked] {
        let mut arena = Arena::new(&device(), capacity).unwrap();
        let firsts = allocate(&mut arena, &requests);
        let (used, refused) = (arena.used().unwrap(), arena.refused().unwrap());
        assert!(used + refused == asked && used <= capacity && used + 12 > capacity);
        assert_eq!(matches!(arena.values(), Err(Error::Refused { .. })), capacity < asked);
        arena.dismiss_refusals().unwrap();
        assert_holds(&arena, &requests, &firsts);
    }
}

#[test]
fn a_reset_arena_is_as_new() {
    let mut arena = Arena::new(&device(), 2000).unwrap();
    allocate(&mut arena, &requests(1000));
    arena.reset().unwrap();
    assert_eq!((arena.used().unwrap(), arena.refused().unwrap()), (0, 0));
    let requests = [(3, 700), (1, 900)];
    let firsts = allocate(&mut arena, &requests);
    assert_holds(&arena, &requests, &firsts);
}

#[test]
fn growing_keeps_earlier_allocations_and_their_owners() {
    let mut arena = Arena::new(&device(), 5).unwrap();
    assert_eq!(allocate(&mut arena, &[(2, 3)]), [0]);
    let firsts = grow_until_it_fits(&mut arena, |arena| Ok(allocate(arena, &[(0, 0), (1, 40)])));
    assert_eq!((firsts.unwrap()[1], arena.capacity()), (3, 43));
    assert_rows(arena.by_owner(3), &[vec![], vec![2; 40], vec![1; 3]]);
}

#[test]
fn absurd_requests_and_owners_are_errors_that_lose_nothing() {
    let mut arena = Arena::new(&device(), 5).unwrap();
    allocate(&mut arena, &[(7, 2)]);
    assert_eq!(message(arena.by_owner(7)), "there is no row 7: the array has 7");
    let huge = grow_until_it_fits(&mut arena, |arena| Ok(allocate(arena, &[(0, NONE); 3])));
    let limit = "an arena cannot hold 12884901887 elements: 32-bit indices reach only 4294967294";
    assert_eq!(message(huge), limit);
    assert_eq!(arena.values().unwrap().to_vec().unwrap(), [1, 1]);
}

#[cfg(feature = "nvrtc")]
#[test]
fn pointers_are_aligned_and_the_host_can_follow_them() {
    use serrate::bytemuck::{Pod, Zeroable};

    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C, align(32))]
    struct Node(DevicePtr<Node>, [u64; 3]);

    let source = r#"
        #include <serrate.cuh>
        struct alignas(32) Node { Node* next; size_t number, misalignment, refused; };
        extern "C" __global__ void chain(serrate::Arena<Node> nodes) {
          Node* last = nullptr;
          for (size_t i = 0; i < 3; i++) {
            Node* node = nodes.allocate(1);
            *node = {last, i, size_t(node) % alignof(Node), 0};
            last = node;
          }
          last->refused = nodes.allocate(size_t(-1)) == nullptr;
        }"#;
    let chain = Module::compile(&device(), source).unwrap().kernel("chain").unwrap();
    let mut arena = Arena::<Node>::new(&device(), 4).unwrap();
    // SAFETY: the parameter matches, and there is room for three.
    unsafe { chain.launch(Grid::new([1; 3], [1; 3]), (&mut arena,)) }.unwrap();
    arena.dismiss_refusals().unwrap();
    let nodes = arena.values().unwrap().to_vec().unwrap();
    let found: Vec<_> = nodes.iter().map(|node| (arena.index_of(node.0), node.1)).collect();
    assert_eq!(found, [(None, [0, 0, 0]), (Some(0), [1, 0, 0]), (Some(1), [2, 0, 1])]);
}
