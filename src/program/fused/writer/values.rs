//! Writing the expressions for values, and recognising the arrays that they address.

use super::{Ragged, Writer, number_in};
use crate::DType;
use crate::ops::Function;
use crate::program::dag::{Id, Node, Op};

impl Writer<'_> {
    /// Writes the statement that computes a value.
    pub(super) fn define(&mut self, id: Id) {
        let (Node { op, dtype }, name) = (self.dag.node(id), self.value(id));
        if let Op::Apply(function, operands) = op {
            let operands = operands.map(|operand| self.value(operand)).join(", ");
            return self.line(format_args!(
                "{dtype} {name}; apply<Function::{function:?}>({name}, {operands});"
            ));
        }
        if let Op::Load { base, at, .. } = op
            && self.branches == 0
            && let Some((stream, position)) = self.ragged(dtype, base, at)
            && self.covers_row(position, at)
        {
            number_in(&mut self.streams, stream);
        }
        let formula = self.formula(id);
        self.line(format_args!("const {dtype} {name} = {formula};"));
    }

    /// The C++ name or literal of a value.
    pub fn value(&self, id: Id) -> String {
        let Node { op, dtype } = self.dag.node(id);
        match op {
            Op::Constant(bits) if dtype.is_signed() => {
                format!("bit_cast<{dtype}>(Bits<{dtype}>({bits:#x}))")
            }
            Op::Constant(bits) => format!("{dtype}({bits}u)"),
            Op::Argument(number) => format!("argument<{dtype}>({number})"),
            Op::Row => "row".into(),
            Op::Index { .. } => format!("u64(i{})", id.number()),
            _ => format!("v{}", id.number()),
        }
    }

    fn formula(&self, id: Id) -> String {
        let (Node { op, dtype }, value) = (self.dag.node(id), |id| self.value(id));
        let if_valid = |valid, read: String| match self.dag.is_always(valid) {
            true => read,
            false => format!("{} ? {read} : {dtype}(0.0f)", value(valid)),
        };
        match op {
            Op::Load { base, at, valid } => {
                let address = format!("(const {dtype}*){} + {}", value(base), self.offset(at));
                if self.is_ahead {
                    format!("load_ahead({address}, counts && {})", value(valid))
                } else if self.schedule.early.contains(&id) {
                    format!("load_ahead({address}, {})", value(valid))
                } else {
                    if_valid(valid, format!("load({address})"))
                }
            }
            Op::Entry { table, position, valid } => {
                if_valid(valid, format!("{}[u32({})]", value(table), value(position)))
            }
            Op::Cast(from) => {
                format!("convert<{dtype}>(Work<{}>({}))", self.dag.dtype(from), value(from))
            }
            Op::Bits(from) => format!("bit_cast<{dtype}>({})", value(from)),
            Op::Select { condition, if_set, otherwise } => {
                format!("{} ? {} : {}", value(condition), value(if_set), value(otherwise))
            }
            Op::Before { index, value: each } if self.depth == 1 => {
                let call = if self.is_bit(each) { "count_before" } else { "before" };
                format!("team.{call}({}, {}, i{})", self.sums[&id], value(each), index.number())
            }
            Op::Before { value: each, .. } => {
                format!("({} += {1}) - {1}", self.sums[&id], value(each))
            }
            Op::Found { position, .. } => value(position),
            _ => unreachable!("it has no `Let`"),
        }
    }

    fn is_bit(&self, id: Id) -> bool {
        match self.dag.op(id) {
            Op::Select { if_set, otherwise, .. } => self.is_bit(if_set) && self.is_bit(otherwise),
            op => matches!(op, Op::Constant(0 | 1)),
        }
    }

    /// An element's offset. The row's start comes first, so that the compiler can hoist its sum
    /// with the pointer out of the loop.
    pub(super) fn offset(&self, at: Id) -> String {
        match self.dag.op(at) {
            Op::Apply(Function::Add, [first, position, _]) if self.dag.facts(first).loops == 0 => {
                format!("{} + {}", self.value(first), self.value(position))
            }
            _ => self.value(at),
        }
    }

    /// Whether an element's position runs from its row's offset up to the next row's. A value for each
    /// row can look like an offset too, but has no entry past the last row.
    fn covers_row(&self, position: Id, at: Id) -> bool {
        let op = |id| self.dag.op(id);
        let (Op::Index { end, .. }, Op::Apply(_, [begin, ..])) = (op(position), op(at)) else {
            return false;
        };
        let Op::Apply(Function::Sub, [next, first, _]) = op(end) else { return false };
        let is_next_row = |at| {
            op(at) == Op::Apply(Function::Add, [self.dag.row(), self.dag.u64(1), self.dag.row()])
        };
        first == begin
            && matches!((op(next), op(begin)), (Op::Load { base, at, .. }, Op::Load { base: own, .. }) if base == own && is_next_row(at))
    }

    /// If an element is at some position past a row's offset, its array and that position.
    pub(super) fn ragged(&self, dtype: DType, base: Id, at: Id) -> Option<(Ragged, Id)> {
        let Op::Apply(Function::Add, [begin, position, _]) = self.dag.op(at) else { return None };
        let Op::Load { base: offsets, at: row, .. } = self.dag.op(begin) else { return None };
        let (values, offsets) = (self.value(base), self.value(offsets));
        (self.dag.op(row) == Op::Row).then_some((Ragged { dtype, values, offsets }, position))
    }
}
