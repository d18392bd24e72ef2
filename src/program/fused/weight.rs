//! How much code some steps make, and so how many copies of it a kernel can afford.

use rustc_hash::FxHashSet;

use crate::program::dag::{Dag, Id, Op, Step};

/// The greatest weight of an unrolled batch of iterations.
const HEAVIEST_BATCH: usize = 320;
/// The weight of a long function, such as `exp`. An addition weighs one.
const LONG_FUNCTION: usize = 50;

/// How many iterations of an outermost loop issue their loads together.
pub fn batch_of(dag: &Dag, body: &[Step]) -> usize {
    let loads = loaded_ahead(dag, body).into_iter().filter(|&id| is_load(dag, id));
    let wanted = match loads.map(|load| dag.dtype(load).bytes()).sum() {
        _ if has_loop(body) => 1,
        0 => 1,
        1..=8 => 8,
        _ => 4,
    };
    wanted.min(HEAVIEST_BATCH / weight_of(dag, body).max(1)).max(1)
}

/// The loads of an iteration that can start before earlier iterations end, with the values that
/// they need, in order.
pub fn loaded_ahead(dag: &Dag, body: &[Step]) -> Vec<Id> {
    let values = body.iter().filter_map(|step| match *step {
        Step::Let(id) => Some(id),
        _ => None,
    });
    let (values, mut ahead): (Vec<_>, _) = (values.collect(), FxHashSet::default());
    for &load in values.iter().filter(|&&id| is_load(dag, id)) {
        let mut needs = dag.reachable(&[load]);
        needs.retain(|id| values.contains(id));
        if !needs.iter().any(|&id| matches!(dag.op(id), Op::Before { .. } | Op::Entry { .. })) {
            ahead.extend(needs);
        }
    }
    values.into_iter().filter(|id| ahead.contains(id)).collect()
}

/// The weight of a row's code, with its outermost loops unrolled by their batches.
pub fn weight_of_row(dag: &Dag, steps: &[Step]) -> usize {
    let of_step = |step: &Step| match step {
        Step::If { body, .. } => weight_of_row(dag, body),
        Step::Loop { body, .. } => batch_of(dag, body) * weight_of(dag, body),
        _ => weight_of(dag, std::slice::from_ref(step)),
    };
    steps.iter().map(of_step).sum()
}

/// About how many operations the steps have.
fn weight_of(dag: &Dag, steps: &[Step]) -> usize {
    let of_step = |step: &Step| match step {
        Step::Let(id) => match dag.op(*id) {
            Op::Apply(function, _) if function.is_long() => LONG_FUNCTION,
            _ => 1,
        },
        Step::If { body, .. } | Step::Loop { body, .. } => weight_of(dag, body),
        _ => 1,
    };
    steps.iter().map(of_step).sum()
}

fn has_loop(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::If { body, .. } => has_loop(body),
        _ => matches!(step, Step::Loop { .. }),
    })
}

fn is_load(dag: &Dag, id: Id) -> bool {
    matches!(dag.op(id), Op::Load { .. })
}
