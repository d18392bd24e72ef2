//! When a frame can let each of its values go.

use rustc_hash::FxHashSet;

use crate::program::dag::{Dag, Id, Op, Step};

pub struct Life<'s> {
    pub step: &'s Step,
    /// That of a loop or a branch.
    pub body: Vec<Life<'s>>,
    /// The values that no later step of its frame uses.
    pub ends: Vec<Id>,
}

pub fn lives<'s>(dag: &Dag, steps: &'s [Step]) -> Vec<Life<'s>> {
    let mut used_later = FxHashSet::default();
    let life = |step: &'s Step| {
        let (body, mut ends) = match step {
            &Step::Let(id) | &Step::Take(id) => (&[][..], dag.op(id).operands().collect()),
            Step::If { condition, body } => (&**body, vec![*condition]),
            Step::Loop { index, body } => (&**body, dag.range_of(*index).into()),
            // A table's loop follows, and uses the same length.
            Step::Start(_) | Step::Finish(_) => (&[][..], Vec::new()),
        };
        let body = lives(dag, body);
        ends.extend(body.iter().flat_map(|inner| &inner.ends));
        // Other steps use the folds, and tables use each other.
        ends.retain(|&id| !matches!(dag.op(id), Op::Fold { .. }) && used_later.insert(id));
        Life { step, body, ends }
    };
    let mut lives: Vec<_> = steps.iter().rev().map(life).collect();
    lives.reverse();
    lives
}
