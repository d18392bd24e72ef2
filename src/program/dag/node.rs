//! The nodes of a program. They hold no Rust types, and no numbers that a user may change.

use crate::DType;
use crate::device::twin;
use crate::ops::Function;

/// A node's number. Its operands have lower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub(super) u32);

impl Id {
    pub fn number(self) -> usize {
        self.0 as usize
    }
}

/// A condition is a `u8` of 0 or 1. Positions, lengths and addresses are `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub dtype: DType,
}

/// Every operation is defined for any operands, so it is safe to evaluate where its value is not
/// used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Bits that are part of the program's structure.
    Constant(u64),
    /// The bits of one of the run's arguments.
    Argument(u32),
    Row,
    /// A loop's variable. `depth` counts the loops that were open around it, so that two loops over
    /// the same range are one node. `bound` is no less than `end`, and takes no loop to work out.
    Index {
        depth: u8,
        start: Id,
        end: Id,
        bound: Id,
    },
    /// A loop, and those within it.
    Nest {
        index: Id,
        inner: Option<Id>,
    },
    /// Element `at` from the address `base`, or zero unless it is `valid`.
    Load {
        base: Id,
        at: Id,
        valid: Id,
    },
    /// Operands that the function does not take repeat the first.
    Apply(Function, [Id; 3]),
    Cast(Id),
    /// The same bits as another type.
    Bits(Id),
    Select {
        condition: Id,
        if_set: Id,
        otherwise: Id,
    },
    /// A reduction of `value` over a domain. Only `Least` and `Greatest` use `place`, which is the
    /// position that they return.
    Fold {
        reduction: Reduction,
        domain: Domain,
        value: Id,
        place: Id,
    },
    /// The sum of `value` over the earlier iterations of a loop.
    Before {
        index: Id,
        value: Id,
    },
    /// The value of `position`, marked as the result of a search up to `end`, so that a table can
    /// serve it. It is zero if the search found nothing.
    Found {
        position: Id,
        end: Id,
        bound: Id,
    },
    /// An entry of a [`Reduction::Table`], or zero unless it is `valid`.
    Entry {
        table: Id,
        position: Id,
        valid: Id,
    },
    /// `value`, which it is an error to use unless `ok`.
    Checked {
        value: Id,
        ok: Id,
        cause: u16,
    },
    /// Changes element `at` from the address `base`. No other operation has a side effect.
    Write {
        action: Action,
        domain: Domain,
        base: Id,
        at: Id,
        value: Id,
    },
}

/// The iterations of some loops in which a condition holds. With no loops there is one iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Domain {
    pub nest: Option<Id>,
    pub condition: Id,
}

twin! {
    "programs/folds.cuh", "Reduction";
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Reduction {
        Sum,
        Product,
        Minimum,
        Maximum,
        /// The place of the first least value, or of the first NaN. All ones if there is none.
        Least,
        Greatest,
        /// Stores every value, so that inner loops look it up and do not compute it again.
        Table,
    }
}

twin! {
    "programs/effects.cuh", "Action";
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Action {
        Store,
        /// Adds to a `u64` that any row may add to.
        Tally,
        /// Reports a fault to a `FirstBad`.
        Report,
    }
}

impl Op {
    #[inline(always)]
    pub fn map_operands(self, mut map: impl FnMut(Id) -> Id) -> Self {
        let mut op = self;
        let mut each =
            |operands: &mut [&mut Id]| operands.iter_mut().for_each(|id| **id = map(**id));
        if let Self::Fold { domain, .. } | Self::Write { domain, .. } = &mut op {
            domain.nest.iter_mut().for_each(|nest| each(&mut [nest]));
            each(&mut [&mut domain.condition]);
        }
        match &mut op {
            Self::Constant(_) | Self::Argument(_) | Self::Row => {}
            Self::Cast(a) | Self::Bits(a) | Self::Nest { index: a, inner: None } => each(&mut [a]),
            Self::Nest { index: a, inner: Some(b) }
            | Self::Fold { value: a, place: b, .. }
            | Self::Before { index: a, value: b }
            | Self::Checked { value: a, ok: b, .. } => each(&mut [a, b]),
            Self::Index { start: a, end: b, bound: c, .. }
            | Self::Load { base: a, at: b, valid: c }
            | Self::Apply(_, [a, b, c])
            | Self::Select { condition: a, if_set: b, otherwise: c }
            | Self::Found { position: a, end: b, bound: c }
            | Self::Entry { table: a, position: b, valid: c }
            | Self::Write { base: a, at: b, value: c, .. } => each(&mut [a, b, c]),
        }
        op
    }

    #[inline]
    pub fn for_each_operand(self, mut visit: impl FnMut(Id)) {
        self.map_operands(|operand| {
            visit(operand);
            operand
        });
    }

    pub fn operands(self) -> impl Iterator<Item = Id> {
        let (mut operands, mut count) = ([Id(0); 5], 0);
        self.for_each_operand(|operand| (operands[count], count) = (operand, count + 1));
        operands.into_iter().take(count)
    }

    pub fn domain(self) -> Option<Domain> {
        match self {
            Self::Fold { domain, .. } | Self::Write { domain, .. } => Some(domain),
            _ => None,
        }
    }
}
