//! Finding the checks that fail, as more nodes. A check counts only where its value is used: not in
//! an item that a filter has dropped, nor in the side of a choice that is not taken.

use rustc_hash::FxHashMap;

use super::{Dag, Domain, Id, Op, Reduction};
use crate::DType;
use crate::ops::Function;

impl Dag {
    /// A `u32` for each row: zero, or one more than the cause of a check that fails there. It is
    /// `None` if the roots have no checks.
    pub fn fault(&self, roots: &[Id]) -> Option<Id> {
        let mut faults = Faults { dag: self, of: FxHashMap::default() };
        for id in self.reachable(roots) {
            if let Some(fault) = faults.find(self.op(id)) {
                faults.of.insert(id, fault);
            }
        }
        faults.of_any(roots.iter().copied())
    }
}

struct Faults<'d> {
    dag: &'d Dag,
    of: FxHashMap<Id, Id>,
}

impl Faults<'_> {
    fn find(&self, op: Op) -> Option<Id> {
        let dag = self.dag;
        match op {
            // The loop's `Nest` and its fold or write report the faults of these.
            Op::Index { .. } | Op::Before { .. } => None,
            Op::Nest { index, inner } => {
                self.of_any([dag.range_of(index)[1]].into_iter().chain(inner))
            }
            Op::Checked { value, ok, cause } => {
                let own = dag.select(ok, self.none(), dag.constant(u32::from(cause) + 1));
                self.first(self.of_any([ok]), self.first(Some(own), self.of_any([value])))
            }
            Op::Apply(Function::And, [a, b, _]) => self.branch(a, self.of_any([b]), None),
            Op::Apply(Function::Or, [a, b, _]) => self.branch(a, None, self.of_any([b])),
            Op::Select { condition, if_set, otherwise } => {
                self.branch(condition, self.of_any([if_set]), self.of_any([otherwise]))
            }
            Op::Fold { domain, value, place: at, .. } | Op::Write { domain, value, at, .. } => {
                let in_iteration = self.branch(domain.condition, self.of_any([at, value]), None);
                let every_iteration = Domain { condition: dag.always(), ..domain };
                let in_any =
                    in_iteration.map(|fault| dag.fold(Reduction::Maximum, every_iteration, fault));
                self.first(self.of_any(domain.nest), in_any)
            }
            _ => self.of_any(op.operands()),
        }
    }

    fn of_any(&self, values: impl IntoIterator<Item = Id>) -> Option<Id> {
        values.into_iter().fold(None, |earlier, id| self.first(earlier, self.of.get(&id).copied()))
    }

    fn branch(&self, condition: Id, if_set: Option<Id>, otherwise: Option<Id>) -> Option<Id> {
        let taken = if_set.or(otherwise).map(|_| {
            let [if_set, otherwise] = [if_set, otherwise].map(|fault| fault.unwrap_or(self.none()));
            self.dag.select(condition, if_set, otherwise)
        });
        self.first(self.of_any([condition]), taken)
    }

    fn first(&self, earlier: Option<Id>, later: Option<Id>) -> Option<Id> {
        match (earlier, later) {
            (Some(a), Some(b)) if a != b => {
                Some(self.dag.select(self.dag.equal(a, self.none()), b, a))
            }
            _ => earlier.or(later),
        }
    }

    fn none(&self) -> Id {
        self.dag.zero(DType::U32)
    }
}
