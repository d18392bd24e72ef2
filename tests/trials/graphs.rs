//! Capturing operations, and replaying them on new values.

use serrate::*;

use crate::support::*;
use crate::tour::{Inputs, skewed_lengths};

const LENGTHS: [usize; 5] = [3, 0, 2 * TILE + 9, 40, 1];

fn draw(seed: u64) -> Vec<f32> {
    rows_of(&LENGTHS, |bits| small::<f32>(bits / seed) / 16.0).concat()
}

/// It uses scratch memory, zeroing, copies, a table, and offsets that are made on the way.
fn pipeline(x: &RaggedRef<f32>, out: &mut VectorRef<f32>) -> Result<()> {
    let shares = x.row_softmax()?.row_cumsum()?.row_sort(Order::Descending)?;
    let twice = RaggedDeviceArray::concat(x.device(), &[&shares, &x.to_array()?])?;
    let zeros = RaggedDeviceArray::zeros(x.device(), twice.offsets())?;
    out.assign(&twice.maximum(&zeros)?.to_pitched_with(0.0, 50, Pitch::Tight)?.row_sum()?)
}

#[test]
fn a_replay_gives_the_bits_of_plain_calls() {
    let mut x = RaggedDeviceArray::from_lengths(&device(), &draw(1), &LENGTHS).unwrap();
    let (mut out, mut expected) = (vector(&[0.0; 10]), vector(&[0.0; 10]));
    let arrays = (x.view_mut(), out.view_mut());
    let mut graph =
        Graph::capture(&device(), arrays, |(x, mut out)| pipeline(&x, &mut out)).unwrap();
    for seed in 2..5 {
        // This would take the memory of the graph's intermediate results, had that been freed.
        let _litter = DeviceVector::full(&device(), 4 * TILE, f32::NAN).unwrap();
        graph.arrays().0.upload(&draw(seed)).unwrap();
        graph.replay().unwrap();
        let (x, out) = graph.arrays();
        pipeline(&x, &mut expected).unwrap();
        assert_eq!(out.to_vec().unwrap(), expected.to_vec().unwrap());
    }
}

#[test]
fn the_capture_runs_once_and_each_replay_again() {
    let (weights, columns) = (ragged(&[&[1.0, 1.0], &[1.0]]), ragged(&[&[0u32, 1], &[0]]));
    let matrix = SparseMatrix::new(&weights, &columns, 2).unwrap();
    let mut fibonacci = vector(&[1.0f64, 0.0]);
    let arrays = (matrix, fibonacci.view_mut());
    let mut graph = Graph::capture(&device(), arrays, |(matrix, mut pair)| {
        let next = matrix.dot(&pair)?;
        pair.assign(&next)
    })
    .unwrap();
    (0..9).try_for_each(|_| graph.replay()).unwrap();
    drop(graph);
    assert_eq!(fibonacci.to_vec().unwrap(), [89.0, 55.0]);
}

#[test]
fn picked_rows_are_read_through_their_table() {
    let (rows, mut totals) = (ragged(&[&[1, 2], &[], &[4]]), vector(&[0i64; 3]));
    let arrays = (rows.select_rows(&[2, 0, 2]).unwrap(), totals.view_mut());
    Graph::capture(&device(), arrays, |(rows, mut totals)| totals.add_in_place(&rows.row_sum()?))
        .and_then(|mut graph| graph.replay())
        .unwrap();
    assert_eq!(totals.to_vec().unwrap(), [8, 6, 8]);
}

#[test]
fn a_graph_may_be_empty() {
    let mut nothing = vector::<u8>(&[]);
    let graph = Graph::capture(&device(), nothing.view_mut(), |mut none| none.fill(1));
    assert_eq!(graph.unwrap().replay(), Ok(()));
}

#[cfg(feature = "nvrtc")]
#[test]
fn users_kernels_are_captured_too() {
    let mut counts = vector(&[1u32, 2]);
    let mut graph = Graph::capture(&device(), counts.view_mut(), |mut counts| {
        // SAFETY: the expression touches no memory.
        let next = unsafe { counts.map_expr::<u32>("3 * x + 1")? };
        counts.assign(&next)
    })
    .unwrap();
    graph.replay().unwrap();
    assert_eq!(graph.arrays().to_vec().unwrap(), [13, 22]);
}

#[test]
fn what_a_replay_could_not_repeat_is_refused() {
    let rows = ragged(&[&[1u8, 0], &[3]]);
    let capture =
        |work: fn(RaggedView<u8>) -> Result<()>| Graph::capture(&device(), rows.view(), work);
    let waiting: [fn(RaggedView<u8>) -> Result<()>; 14] = [
        |x| x.to_vec().map(drop),
        |x| x.filter(&x).map(drop),
        |x| x.row(0).map(drop),
        |x| x.device().time(|| Ok(())).map(drop),
        |x| RaggedDeviceArray::full(x.device(), x.offsets(), [1u8; 3]).map(drop),
        |x| x.slice_rows(1..).map(drop),
        |x| x.select_rows(&[0]).map(drop),
        |x| x.to_pitched(0).map(drop),
        |x| x.to_device(&device()).map(drop),
        |x| x.device().synchronize(),
        |x| if x == x.clone() { x.row_sum().map(drop) } else { Ok(()) },
        |_| DeviceVector::full(&device(), 2, 1u8).map(drop),
        |x| x.device().new_stream().map(drop),
        |x| Graph::capture(x.device(), x.view(), |_| Ok(())).map(drop),
    ];
    for work in waiting {
        assert!(matches!(capture(work), Err(Error::NotInGraph { .. })));
    }
    let other = vector(&[1u8, 2]);
    let mixed = Graph::capture(&device(), rows.view(), move |x| x.add(other.per_row()).map(drop));
    let name = device();
    assert_eq!(
        message(mixed),
        format!("one array is on {name} in a graph and the other on {name}")
    );
    let leaked = capture(|x| x.row_sum().map(std::mem::forget));
    assert_eq!(leaked.unwrap_err(), Error::OutlivesCapture);
    let elsewhere = Graph::capture(&Device::cpu(), rows.view(), |_| Ok(()));
    assert_eq!(matches!(elsewhere, Err(Error::DeviceMismatch { .. })), device().is_cuda());
    assert_eq!(values(rows.row_sum()), [1, 3]);
}

#[test]
fn a_branch_on_other_arrays_is_refused() {
    let (a, b, mut out) = (vector(&[1u8, 2]), vector(&[1u8, 2]), vector(&[0u8]));
    let graph =
        Graph::capture(&device(), out.view_mut(), move |mut out| out.fill(u8::from(a == b)));
    assert!(message(graph).starts_with("a graph cannot hold work on none of its own arrays"));
}

#[test]
fn just_the_calls_that_wait_are_refused_and_each_by_name() {
    let inputs = Inputs::new(&device(), &skewed_lengths(600)).unwrap();
    for (number, operation) in inputs.unprepared_operations().iter().enumerate() {
        let refusal = match inputs.capture(number) {
            Ok(()) => None,
            Err(Error::NotInGraph { what, .. }) => Some(what),
            Err(other) => panic!("{}: {other}", operation.name),
        };
        assert_eq!(refusal.is_some(), operation.waits > 0, "{}: {refusal:?}", operation.name);
        let named =
            |what: &str| what.split('`').nth(1).is_some_and(|call| operation.name.contains(call));
        let named = |what: &str| {
            named(what) || [what, operation.name].iter().all(|it| it.contains("program"))
        };
        let is_of_lengths = |what| what == "lengths that are not yet `Offsets`";
        assert!(
            refusal.is_none_or(|what| named(what) || is_of_lengths(what)),
            "{}: {refusal:?}",
            operation.name
        );
    }
}
