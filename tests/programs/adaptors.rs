//! Inputs, sequences and results.

use serrate::*;

use crate::support::*;
use crate::{linear_lengths, nested_lengths, programs};

#[test]
fn rows_may_lie_anywhere() {
    let rows = rows_of(&[3, 0, 14, 100, 1], small::<i16>);
    let doubled: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|x| 2 * x).collect()).collect();
    in_every_placement(&rows, |array| {
        for p in programs() {
            assert_rows(p.eval(p.zip(array).map(|x| x + x)), &doubled);
        }
    });
    let grid = PitchedDeviceArray::from_slice(&device(), &[1u8, 2, 3, 4, 5, 6], 2, 3).unwrap();
    let beside = ragged(&[&[1f64, 0.0, 1.0], &[0.5, 0.5, 0.0]]);
    for p in programs() {
        assert_eq!(
            values(p.eval(p.zip((&grid, &beside)).map(|(a, b)| a.cast::<f64>() * b).sum())),
            [4.0, 4.5]
        );
    }
}

#[test]
fn a_result_of_the_row_goes_back_to_its_elements() {
    let x =
        RaggedDeviceArray::<f32>::from_rows(&device(), rows_of(&linear_lengths(), small::<f32>))
            .unwrap();
    let centred = x.sub(x.row_max().unwrap().per_row()).unwrap();
    for p in programs() {
        let row = p.zip(&x);
        let (found, means) =
            p.eval((row.map(|x| x - row.max().unwrap_or(0.0)), row.mean())).unwrap();
        assert_eq!(found, centred);
        assert_eq!(found.offsets().as_device_ptr(), x.offsets().as_device_ptr());
        assert_close(Ok(means), &values(x.cast::<f64>().unwrap().row_mean()));
    }
}

#[test]
fn ragged_results_of_one_sequence_share_their_offsets() {
    let (a, b) = (ragged(&[&[1, 5, 7], &[2]]), ragged(&[&[0.5f32, 1.5, 2.5], &[3.5]]));
    for p in programs() {
        let high = p.zip((&a, &b)).filter(|(a, _)| a.greater(2));
        let (a, b) = p.eval((high.map(|it| it.0), high.map(|it| it.1))).unwrap();
        assert_eq!(a.offsets().as_device_ptr(), b.offsets().as_device_ptr());
        assert_rows(Ok(b), &[vec![1.5, 2.5], vec![]]);
    }
}

#[test]
fn costly_items_of_combinations_come_from_tables() {
    let rows = rows_of(&nested_lengths()[..50], |bits| (bits % 1000) as f64);
    let x = RaggedDeviceArray::<f64>::from_rows(&device(), &rows).unwrap();
    let key = |[a, b, c]: [f64; 3]| (a.sqrt() + b.sqrt() + c.sqrt() - 50.0).abs();
    let best = |row: &Vec<f64>| {
        let n = row.len();
        let all = (0..n).flat_map(|i| {
            (i + 1..n).flat_map(move |j| (j + 1..n).map(move |k| [row[i], row[j], row[k]]))
        });
        all.min_by(|a, b| key(*a).total_cmp(&key(*b))).map(|[a, _, c]| a.sqrt() - c)
    };
    for p in programs() {
        let nearest = p
            .zip(&x)
            .combinations()
            .min_by_key(|[a, b, c]| (a.sqrt() + b.sqrt() + c.sqrt() - 50.0).abs());
        let result = nearest.map(|[a, _, c]| a.sqrt() - c);
        assert_eq!(p.plan(result).unwrap().to_string().matches("Function::Sqrt").count(), 1);
        assert_eq!(values(p.eval(result)), rows.iter().filter_map(best).collect::<Vec<_>>());
    }
}

#[test]
fn short_filtered_rows_are_windowed_with_no_wait() {
    let x = ragged(&[&[1, -2, 4, -1, 9], &[-3, 5], &[]]);
    for p in programs() {
        let rise =
            p.zip(&x).filter(|x| x.greater(0)).windows().map(|[a, b]| b - a).max().unwrap_or(0);
        let plan = p.plan(rise).unwrap();
        assert_eq!(plan.waits(), device().is_cuda() && !plan.is_fused());
        assert_eq!(values(p.eval(rise)), [5, 0, 0]);
    }
}

#[test]
fn a_long_filtered_row_is_numbered_without_searching_it() {
    let rows = rows_of(&[3, 60_000, 0, 40], small::<i64>);
    let x = RaggedDeviceArray::<i64>::from_rows(&device(), &rows).unwrap();
    let steps = |row: &Vec<i64>| {
        let kept: Vec<_> = row.iter().filter(|&&x| x > 0).zip(0..).map(|(x, i)| x * i).collect();
        kept.windows(2).map(|two| two[1] - two[0]).collect()
    };
    for p in programs() {
        let kept = p.zip(&x).filter(|x| x.greater(0)).enumerate().map(|(i, x)| x * i.cast::<i64>());
        let found = kept.windows().map(|[a, b]| b - a);
        assert!(!p.plan(&found).unwrap().to_string().contains("for ("));
        assert_rows(p.eval(found), &rows.iter().map(steps).collect::<Vec<_>>());
    }
}

#[test]
fn positions_and_look_ups_find_their_values() {
    let (x, table) = (ragged(&[&[2u32, 0, 1], &[], &[1]]), vector(&[0.5f32, 1.5, 2.5]));
    let best = x.row_argmin().unwrap();
    for p in programs() {
        let (row, table) = (p.zip(&x), p.lookup(&table));
        let least = row.at(p.per_row(&best)).map(|index| table.at(index)).unwrap_or(-1.0);
        let next = row.filter_map(|index| table.get(index + 1)).sum();
        assert_eq!(
            p.eval([least, next]).unwrap().map(|found| values(Ok(found))),
            [[0.5, -1.0, 1.5], [4.0, 0.0, 2.5]]
        );
    }
}

#[test]
fn a_row_loops_over_its_inner_rows() {
    let rings = rows_of(&[&nested_lengths()[..], &[0, 3000]].concat(), small::<i32>);
    let outer = Offsets::from_lengths(&device(), &[3, 0, 40, 1, rings.len() - 44]).unwrap();
    let bounds = outer.to_vec().unwrap();
    let each = |of: &dyn Fn(&[Vec<i32>]) -> i64| {
        bounds.windows(2).map(|row| of(&rings[row[0]..row[1]])).collect::<Vec<_>>()
    };
    let sum = |ring: &Vec<i32>| ring.iter().map(|&x| i64::from(x)).sum::<i64>();
    let expected = [
        each(&|rings| rings.iter().map(sum).max().unwrap_or(-1)),
        each(&|rings| rings.get(2).map_or(0, sum)),
    ];
    in_every_placement(&rings, |inner| {
        for p in programs() {
            let rings = p.zip_nested(&outer, inner);
            let greatest = rings.map(|ring| ring.sum()).max().unwrap_or(-1);
            let third = rings.nth(2).map(|ring| ring.sum()).unwrap_or(0);
            assert_eq!(p.eval([greatest, third]).unwrap().map(|found| values(Ok(found))), expected);
        }
    });
    let vectors = PitchedDeviceArray::from_slice(&device(), &[1u8, 2, 3, 4, 5, 6], 3, 2).unwrap();
    let runs = Offsets::from_lengths(&device(), &[2, 0, 1]).unwrap();
    for p in programs() {
        let found = p.eval(p.zip_nested(&runs, &vectors).map(|vector| vector.wrapping_product()));
        assert_rows(found, &[vec![2, 12], vec![], vec![30]]);
        assert!(message(p.eval(p.zip_nested(&outer, &vectors).count())).contains("`zip_nested`"));
    }
}

#[test]
fn a_start_for_each_row_is_not_taken_for_offsets() {
    let (x, starts, table) =
        (ragged(&[&[0u8; 2], &[0]]), vector(&[1u64, 0]), vector(&[5i32, 6, 7]));
    for p in programs() {
        let (start, table) = (p.per_row(&starts), p.lookup(&table));
        let sums = p.zip(&x).enumerate().map(|(at, _)| table.at(start + at)).sum();
        assert_eq!(values(p.eval(sums)), [13, 5]);
    }
}

#[test]
fn no_rows_give_empty_results() {
    let none = ragged::<f32>(&[]);
    for p in programs() {
        let x = p.zip(&none);
        let (sums, kept) = p.eval((x.sum(), x.filter(|x| x.is_nan()))).unwrap();
        assert_eq!((sums.len(), kept.rows()), (0, 0));
    }
}

#[test]
fn a_graph_replays_a_program() {
    let (mut x, mut out) = (ragged(&[&[1f32, -2.0], &[3.0]]), vector(&[0f32; 2]));
    let work = |(x, mut out): (RaggedViewMut<f32>, VectorViewMut<f32>)| {
        let p = Program::new(x.device());
        out.assign(&p.eval(p.zip(&x).filter(|x| x.greater(0.0)).sum())?)
    };
    let mut graph = Graph::capture(&device(), (x.view_mut(), out.view_mut()), work).unwrap();
    graph.arrays().0.upload(&[4.0, 5.0, -6.0]).unwrap();
    graph.replay().unwrap();
    assert_eq!(graph.arrays().1.to_vec().unwrap(), [9.0, 0.0]);
}

#[test]
fn a_pipeline_runs_a_program_on_each_batch() {
    let (mut sums, batch) = (Vec::<i64>::new(), (vec![3, -9, 4, 1], vec![0, 3, 4]));
    let positive = |x: RaggedDeviceArray<i32>| {
        let p = Program::new(x.device());
        p.eval(p.zip(&x).filter(|x| x.greater(0)).sum())
    };
    let keep = |found: BatchOutput<i64>| {
        sums.extend(found.values());
        Ok(())
    };
    Pipeline::new(&device(), 1 << 22).run([Ok(batch.clone()), Ok(batch)], positive, keep).unwrap();
    assert_eq!(sums, [7, 1, 7, 1]);
}
