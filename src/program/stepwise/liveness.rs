//! Liveness: the step after which a frame can free each value.

use rustc_hash::FxHashSet;

use crate::program::dag::{Dag, Id, Op, Step};

pub struct LiveStep<'s> {
    pub step: &'s Step,
    /// The body of a loop or a branch.
    pub body: Vec<LiveStep<'s>>,
    /// The values that no later step of its frame uses.
    pub dead_after: Vec<Id>,
}

pub fn with_liveness<'s>(dag: &Dag, steps: &'s [Step]) -> Vec<LiveStep<'s>> {
    let mut used_later = FxHashSet::default();
    let live_step = |step: &'s Step| {
        let (body, mut dead_after) = match step {
            &Step::Let(id) | &Step::Take(id) => (&[][..], dag.op(id).operands().collect()),
            Step::If { condition, body } => (&**body, vec![*condition]),
            Step::Loop { index, body } => (&**body, dag.range_of(*index).into()),
            // A table's loop follows, and uses the same length.
            Step::Start(_) | Step::Finish(_) => (&[][..], Vec::new()),
        };
        let body = with_liveness(dag, body);
        dead_after.extend(body.iter().flat_map(|inner| &inner.dead_after));
        // Folds stay alive, since `Finish` and other tables use them without naming them as
        // operands.
        dead_after.retain(|&id| !matches!(dag.op(id), Op::Fold { .. }) && used_later.insert(id));
        LiveStep { step, body, dead_after }
    };
    let mut live_steps: Vec<_> = steps.iter().rev().map(live_step).collect();
    live_steps.reverse();
    live_steps
}
