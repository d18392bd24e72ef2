//! Histograms, beside searching the edges.

use serrate::*;

use crate::programs;
use crate::support::*;

fn counted(entries: impl IntoIterator<Item = f64>, edges: &[f64]) -> Binned<u64> {
    let mut counts = Binned { bins: vec![0; edges.len() - 1], underflow: 0, overflow: 0, nan: 0 };
    for entry in entries {
        *match edges.partition_point(|&edge| edge <= entry) {
            _ if entry.is_nan() => &mut counts.nan,
            0 => &mut counts.underflow,
            passed => counts.bins.get_mut(passed - 1).unwrap_or(&mut counts.overflow),
        } += 1;
    }
    counts
}

#[test]
fn values_on_and_beside_the_edges_fall_as_a_search_has_them() {
    for (count, range) in [(10, 0.0..1.0), (7, -0.3..1e9), (3000, 1000.0..1001.1)] {
        let bins = Bins::uniform(count, range).unwrap();
        let edges = bins.edges().unwrap();
        let strange = [f64::NAN, f64::INFINITY, f64::MIN];
        let doubles: Vec<_> = edges
            .iter()
            .flat_map(|&edge| [edge.next_down(), edge, edge.next_up()])
            .chain(strange)
            .collect();
        let rounded: Vec<_> = edges.iter().map(|&edge| edge as f32).collect();
        let singles: Vec<_> =
            rounded.iter().flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]).collect();
        let widened =
            |values: &[f32]| values.iter().map(|&value| f64::from(value)).collect::<Vec<_>>();

        let totals = |found: Result<Histogram<u64>>| found.unwrap().totals().unwrap();
        assert_eq!(totals(vector(&doubles).histogram(&bins)), counted(doubles.clone(), &edges));
        assert_eq!(
            totals(vector(&singles).histogram(&bins)),
            counted(widened(&singles), &widened(&rounded))
        );
        let given = Bins::from_edges(&edges).unwrap();
        assert_eq!(totals(vector(&doubles).histogram(&given)), counted(doubles, &edges));
    }
}

#[test]
fn two_axes_keep_their_flows_apart() {
    let (x, y) = (vector(&[0, 1, 1, 5]), vector(&[0.5f32, 0.5, f32::NAN, -1.0]));
    let (across, up) =
        (Bins::uniform(2, 0.0..2.0).unwrap(), Bins::from_edges(&[0.0, 1.0]).unwrap());
    for p in programs() {
        let totals = p
            .eval((p.per_row(&x), p.per_row(&y)).histogram((&across, &up)))
            .unwrap()
            .totals()
            .unwrap();
        assert_eq!(
            [
                totals.bins[0].bins[0],
                totals.bins[1].bins[0],
                totals.bins[1].nan,
                totals.overflow.underflow
            ],
            [1; 4]
        );
        assert_eq!(totals.underflow, Binned { bins: vec![0], underflow: 0, overflow: 0, nan: 0 });
    }
}

#[test]
fn weights_add_up_exactly() {
    let bins = Bins::uniform(4, 0.0..4.0).unwrap();
    let x = ragged(&[&[0u8, 0, 0, 1, 1], &[2, 2, 3, 3, 9], &[1; 2500]]);
    let weights = ragged(&[
        &[f32::MAX, 1e-45, f32::MIN, -0.75, 0.25],
        &[f32::INFINITY, 1.0, f32::MAX, f32::MAX, f32::NAN],
        &[-0.1; 2500],
    ]);
    let many = -0.5 + 2500.0 * f64::from(-0.1f32);
    for p in programs() {
        let entries = p.zip((&x, &weights));
        let singles = entries.map(|(x, weight)| Weighted(x, weight)).histogram(&bins);
        let doubles = entries.map(|(x, weight)| Weighted(x, weight.cast::<f64>())).histogram(&bins);
        let (singles, mut doubles) = p.eval((singles, doubles)).unwrap();
        assert_eq!(
            singles.totals().unwrap().bins,
            [1e-45, many as f32, f32::INFINITY, f32::INFINITY]
        );

        let mut again = Histogram::<f64>::new(&Device::cpu(), &bins).unwrap();
        again.add_in_place(&doubles).unwrap();
        doubles.add_in_place(&again).unwrap();
        let totals = doubles.totals().unwrap();
        assert_eq!(
            totals.bins,
            [2f64.powi(-74).powi(2), 2.0 * many, f64::INFINITY, 4.0 * f64::from(f32::MAX)]
        );
        assert!(totals.overflow.is_nan() && totals.underflow == 0.0);
    }
}

#[test]
fn each_row_gets_its_own_counts() {
    let (rows, bins) =
        (rows_of(&crate::linear_lengths(), small::<i32>), Bins::uniform(30, -90.0..60.0).unwrap());
    let edges = bins.edges().unwrap();
    let expected: Vec<_> = as_f64(&rows).into_iter().map(|row| counted(row, &edges).bins).collect();
    let x = RaggedDeviceArray::<i32>::from_rows(&device(), &rows).unwrap();
    assert_eq!(x.row_histogram(&bins).unwrap().to_rows().unwrap(), expected);
}

#[test]
fn bad_bins_are_refused() {
    let uniform = [
        (0, 0.0..1.0),
        (1 << 25, 0.0..1.0),
        (2, 1.0..1.0),
        (2, f64::MIN..f64::MAX),
        (99, 1e20..1e20f64.next_up()),
    ];
    assert!(uniform.into_iter().all(|(count, range)| Bins::uniform(count, range).is_err()));
    assert!(
        [&[1.0][..], &[1.0, 1.0], &[0.0, f64::NAN]]
            .iter()
            .all(|edges| Bins::from_edges(edges).is_err())
    );
    let [mut a, b] = [2, 3].map(|count| {
        Histogram::<u64>::new(&device(), &Bins::uniform(count, 0.0..1.0).unwrap()).unwrap()
    });
    assert!(message(a.add_in_place(&b)).contains("the same"));
}

#[test]
fn a_graph_adds_to_a_histogram_through_its_tallies() {
    let (x, bins) = (vector(&[0.5f32, 1.5, 1.75, 9.0]), Bins::uniform(2, 0.0..2.0).unwrap());
    let mut all = Histogram::<u64>::new(&device(), &bins).unwrap();
    let work = move |(x, mut tallies): (VectorView<f32>, VectorViewMut<u64>)| {
        tallies.add_in_place(x.histogram(&bins)?.tallies())
    };
    let mut graph = Graph::capture(&device(), (x.view(), all.tallies_mut()), work).unwrap();
    graph.replay().unwrap();
    drop(graph);
    let twice = Binned { bins: vec![2, 4], underflow: 0, overflow: 2, nan: 0 };
    assert_eq!(all.totals().unwrap(), twice);
}
