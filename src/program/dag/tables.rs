//! Computing a costly value once for each element, into a table, where an inner loop would repeat
//! it.

use rustc_hash::FxHashMap;

use super::{Dag, Id, Op, Reduction, TABLE_DEPTH};
use crate::DType;

/// The positions that a node depends on, apart from values of the whole row.
#[derive(Clone, Copy, PartialEq)]
enum Positions {
    None,
    One { position: Id, costly: bool },
    Many,
}

impl Dag {
    /// The same roots, reading from tables whose entries take at most `room_bytes` together.
    pub(super) fn tabulated(&self, roots: &[Id], mut room_bytes: usize) -> Vec<Id> {
        let (order, mut positions) = (self.reachable(roots), FxHashMap::default());
        for &id in &order {
            positions.insert(id, self.positions(id, &positions));
        }
        let costly_at = |id: Id| match positions[&id] {
            Positions::One { position, costly: true } => Some(position),
            _ => None,
        };

        let mut tables = Vec::new();
        let mixing = order.iter().filter(|&&id| costly_at(id).is_none());
        for value in mixing.flat_map(|&id| self.op(id).operands()) {
            let repeated = |&at: &Id| matches!(self.op(at), Op::Index { depth: 1.., .. });
            let Some(position) = costly_at(value).filter(repeated) else { continue };
            let (table, bytes) = (self.table(value, position), self.dtype(value).bytes());
            if !tables.contains(&table) && bytes <= room_bytes {
                room_bytes -= bytes;
                tables.push(table);
            }
        }
        if tables.is_empty() {
            return roots.into();
        }
        self.rewrite(roots, |value, made| {
            let position = costly_at(value)?;
            let table = Some(self.table(value, position)).filter(|table| tables.contains(table))?;
            let position = made[&position];
            let valid = self.less(position, self.limits_of(position)[0]);
            Some(self.make(Op::Entry { table, position, valid }, self.dtype(value)))
        })
    }

    fn positions(&self, id: Id, known: &FxHashMap<Id, Positions>) -> Positions {
        let op = self.op(id);
        match op {
            Op::Index { end, .. } | Op::Found { end, .. } if known[&end] == Positions::None => {
                Positions::One { position: id, costly: false }
            }
            Op::Fold { .. } if self.facts(id).loops == 0 => Positions::None,
            Op::Index { .. } | Op::Found { .. } | Op::Nest { .. } => Positions::Many,
            Op::Fold { .. } | Op::Before { .. } | Op::Write { .. } => Positions::Many,
            _ => {
                let long = matches!(op, Op::Apply(function, _) if function.is_long());
                op.operands().fold(Positions::None, |all, operand| match (all, known[&operand]) {
                    (all, Positions::None) => all,
                    (Positions::None, Positions::One { position, costly }) => {
                        Positions::One { position, costly: costly || long }
                    }
                    (
                        Positions::One { position: a, costly },
                        Positions::One { position, costly: more },
                    ) if a == position => Positions::One { position, costly: costly || more },
                    _ => Positions::Many,
                })
            }
        }
    }

    /// The table of `value` at every position that `position` can take.
    fn table(&self, value: Id, position: Id) -> Id {
        let [end, bound] = self.limits_of(position);
        let index = Op::Index { depth: TABLE_DEPTH, start: self.u64(0), end, bound };
        let index = self.make(index, DType::U64);
        let value = self.rewrite(&[value], |id, _| (id == position).then_some(index))[0];
        self.fold(Reduction::Table, self.domain(&[index], self.always()), value)
    }

    fn limits_of(&self, position: Id) -> [Id; 2] {
        match self.op(position) {
            Op::Index { end, bound, .. } | Op::Found { end, bound, .. } => [end, bound],
            _ => unreachable!("it is a position"),
        }
    }
}
