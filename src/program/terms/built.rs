//! A term, once it is in a program's graph.

use std::rc::Rc;

use crate::program::dag::Id;
use crate::{Choice, Expr, Sequence};

/// What a term comes to. Its kind was checked, so each use knows which of these it has.
#[derive(Clone)]
pub enum Built {
    Value(Id),
    /// A field is built only if it is used. Something that may be missing is a record too.
    Record(Rc<dyn Fn(usize) -> Built>),
    Sequence(Sequence<'static, Built>),
}

impl Built {
    pub fn value(&self) -> Id {
        let Self::Value(id) = self else { unreachable!("it is a value") };
        *id
    }

    pub fn field(&self, number: usize) -> Self {
        let Self::Record(field) = self else { unreachable!("it is a record") };
        field(number)
    }

    pub fn sequence(self) -> Sequence<'static, Self> {
        let Self::Sequence(sequence) = self else { unreachable!("it is a sequence") };
        sequence
    }

    pub fn record(fields: impl Into<Vec<Self>>) -> Self {
        let fields = fields.into();
        Self::Record(Rc::new(move |number| fields[number].clone()))
    }
}

impl Choice for Built {
    fn choose(condition: Expr<bool>, if_true: Self, otherwise: Self) -> Self {
        let Self::Value(if_true) = if_true else {
            let field =
                move |number| condition.choose(if_true.field(number), otherwise.field(number));
            return Self::Record(Rc::new(field));
        };
        let builder = condition.builder().expect("its program is being built");
        Self::Value(builder.dag.select(condition.id(&builder), if_true, otherwise.value()))
    }
}
