//! Short ways to make the common nodes.

use super::{Action, Dag, Domain, Id, Op, Reduction};
use crate::ops::{Function, bits_of};
use crate::{DType, Number};

macro_rules! binary {
    ($($name:ident = $function:ident),*) => {$(
        pub fn $name(&self, a: Id, b: Id) -> Id {
            self.apply(Function::$function, [a, b, a])
        }
    )*};
}

impl Dag {
    binary! {
        add = Add, sub = Sub, mul = Mul, div = Div, minimum = Minimum, maximum = Maximum,
        bitand = BitAnd, bitor = BitOr, bitxor = BitXor, shl = Shl, shr = Shr, and = And,
        equal = Equal, not_equal = NotEqual, less = Less, less_equal = LessEqual
    }

    pub fn apply(&self, function: Function, operands: [Id; 3]) -> Id {
        let dtype = if function.gives_mask() { DType::U8 } else { self.dtype(operands[0]) };
        self.make(Op::Apply(function, operands), dtype)
    }

    pub fn unary(&self, function: Function, operand: Id) -> Id {
        self.apply(function, [operand; 3])
    }

    pub fn constant<T: Number>(&self, value: T) -> Id {
        self.make(Op::Constant(bits_of(value)), T::DTYPE)
    }

    /// A constant of the type that positions and lengths have.
    pub fn u64(&self, value: u64) -> Id {
        self.constant(value)
    }

    pub fn zero(&self, dtype: DType) -> Id {
        self.make(Op::Constant(0), dtype)
    }

    pub fn always(&self) -> Id {
        self.constant(1u8)
    }

    pub fn is_always(&self, condition: Id) -> bool {
        self.op(condition) == Op::Constant(1)
    }

    pub fn not(&self, condition: Id) -> Id {
        self.equal(condition, self.zero(DType::U8))
    }

    pub fn row(&self) -> Id {
        self.make(Op::Row, DType::U64)
    }

    pub fn cast(&self, value: Id, dtype: DType) -> Id {
        self.make(Op::Cast(value), dtype)
    }

    pub fn select(&self, condition: Id, if_set: Id, otherwise: Id) -> Id {
        self.make(Op::Select { condition, if_set, otherwise }, self.dtype(if_set))
    }

    pub fn load(&self, dtype: DType, base: Id, at: Id, valid: Id) -> Id {
        self.make(Op::Load { base, at, valid }, dtype)
    }

    /// The iterations of loops over these variables, from the outermost, in which the condition
    /// holds.
    pub fn domain(&self, indices: &[Id], condition: Id) -> Domain {
        let wrap = |inner, &index| Some(self.make(Op::Nest { index, inner }, DType::U64));
        Domain { nest: indices.iter().rfold(None, wrap), condition }
    }

    pub fn fold(&self, reduction: Reduction, domain: Domain, value: Id) -> Id {
        if domain.nest.is_none() {
            debug_assert!(matches!(reduction, Reduction::Sum | Reduction::Maximum));
            return self.select(domain.condition, value, self.zero(self.dtype(value)));
        }
        self.make(Op::Fold { reduction, domain, value, place: self.u64(0) }, self.dtype(value))
    }

    pub fn write(&self, action: Action, domain: Domain, [base, at]: [Id; 2], value: Id) -> Id {
        self.make(Op::Write { action, domain, base, at, value }, self.dtype(value))
    }
}
