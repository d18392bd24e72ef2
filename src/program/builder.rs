//! A program's graph as it grows, with the numbers and arrays that its nodes stand for.

use std::cell::{Cell, RefCell};
use std::panic::Location;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::dag::{Dag, Domain, Id, Op};
use crate::device::Buffer;
use crate::ops::{Function, bits_of};
use crate::rows::Shape;
use crate::{DType, Device, Error, Number, Result};

/// The most operations or terms in a chain, since both are walked by recursion.
pub const LONGEST_CHAIN: u32 = 1000;

// Reasons for `Error::BadProgram` that several checks give.
pub const CHAIN_TOO_LONG: &str = "it has a chain of more than 1,000 operations";
pub const TOO_DEEP: &str = "it has more than 62 loops within one another";
pub const FOREIGN_VALUE: &str = "it uses a value of another program";
pub const FOREIGN_SEQUENCE: &str = "it uses a sequence of another program";

thread_local! {
    /// An `Expr` holds only its builder's number, so that it can be `Copy` and needs no lifetime.
    static BUILDERS: RefCell<Vec<(u64, Weak<Builder>)>> = const { RefCell::new(Vec::new()) };
    static NEXT_NUMBER: Cell<u64> = const { Cell::new(0) };
}

/// The nodes that say where each row of a shape lies among its elements.
#[derive(Clone)]
pub struct Extent {
    pub begin: Id,
    pub length: Id,
    pub longest: usize,
    /// `None` for a [`Listing`] that has not run yet. Until then `longest` is only a bound.
    pub shape: Option<Shape>,
}

pub struct Builder {
    pub number: u64,
    pub device: Device,
    pub dag: Dag,
    /// How many loops are open.
    pub depth: Cell<u8>,
    /// The number of rows, which the first input that has rows fixes.
    pub rows: Cell<Option<usize>>,
    /// The bits of each [`Op::Argument`].
    pub arguments: RefCell<Vec<u64>>,
    slots: RefCell<FxHashMap<Slot, Id>>,
    pub extents: RefCell<Vec<Extent>>,
    /// What [`size_bounds`](Self::size_bounds) gives for the lengths of nested rows.
    pub inner_bounds: RefCell<FxHashMap<Id, [usize; 2]>>,
    /// The error that each failed [`Op::Checked`] stands for, by its `cause`.
    pub causes: RefCell<Vec<Cause>>,
    pub listings: RefCell<Vec<Listing>>,
    /// Buffers that nodes read and that no input owns.
    pub held: RefCell<Vec<Buffer>>,
    first_error: RefCell<Option<Error>>,
}

/// What tells one argument from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    /// Two numbers that happen to be equal stay apart, or changing one would change the graph.
    Number {
        written_at: *const Location<'static>,
        dtype: DType,
        bits: u64,
    },
    /// The address of a result, which is set at each run.
    Output(usize),
    Listing(usize),
}

/// The positions of a filtered sequence's items, which an earlier pass stores as a ragged array.
/// The `n`th item then takes one load, and no search.
#[derive(Clone, Copy)]
pub struct Listing {
    pub items: Items,
    pub place: Id,
    /// The arguments for the addresses of its offsets and its values.
    pub addresses: [Id; 2],
    pub length: Id,
}

/// What a ragged result is made of.
#[derive(Clone, Copy)]
pub struct Items {
    pub domain: Domain,
    pub count: Id,
    /// How many of the row's items come before this one.
    pub rank: Id,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Overflow(DType),
    DivisionByZero,
    OutOfRange { call: &'static str, at: Option<&'static Location<'static>> },
}

impl Builder {
    pub fn new(device: &Device) -> Rc<Self> {
        let builder = Rc::new(Self {
            number: NEXT_NUMBER.replace(NEXT_NUMBER.get() + 1),
            device: device.clone(),
            dag: Dag::default(),
            depth: Cell::default(),
            rows: Cell::default(),
            arguments: RefCell::default(),
            slots: RefCell::default(),
            extents: RefCell::default(),
            inner_bounds: RefCell::default(),
            causes: RefCell::default(),
            listings: RefCell::default(),
            held: RefCell::default(),
            first_error: RefCell::default(),
        });
        BUILDERS.with_borrow_mut(|all| {
            all.retain(|(_, other)| other.strong_count() > 0);
            all.push((builder.number, Rc::downgrade(&builder)));
        });
        builder
    }

    /// The builder with this number, or `None` if its program has been dropped.
    pub fn numbered(number: u64) -> Option<Rc<Self>> {
        BUILDERS.with_borrow(|all| all.iter().rfind(|(own, _)| *own == number)?.1.upgrade())
    }

    /// Records the first error, which running the program then returns.
    pub fn record_error<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| _ = self.first_error.borrow_mut().get_or_insert(error)).ok()
    }

    pub fn refuse(&self, reason: &'static str) {
        self.record_error::<()>(Err(Error::BadProgram { reason }));
    }

    pub fn first_error(&self) -> Result<()> {
        self.first_error.borrow().clone().map_or(Ok(()), Err)
    }

    /// The node of a user's value. If it is another program's or ends too long a chain, this
    /// records an error and gives zero.
    pub fn admit(&self, builder: u64, id: Id, dtype: DType) -> Id {
        if builder != self.number {
            self.refuse(FOREIGN_VALUE);
        } else if self.dag.facts(id).height > LONGEST_CHAIN {
            self.refuse(CHAIN_TOO_LONG);
        } else {
            return id;
        }
        self.dag.zero(dtype)
    }

    pub fn slot(&self, slot: Slot, dtype: DType, bits: u64) -> Id {
        let id = *self.slots.borrow_mut().entry(slot).or_insert_with(|| self.argument(dtype, 0));
        self.set(id, bits);
        id
    }

    /// A new argument, which is not merged with any equal one.
    pub fn new_argument<T: Number>(&self, value: T) -> Id {
        self.argument(T::DTYPE, bits_of(value))
    }

    fn argument(&self, dtype: DType, bits: u64) -> Id {
        let mut arguments = self.arguments.borrow_mut();
        arguments.push(bits);
        self.dag.make(Op::Argument(arguments.len() as u32 - 1), dtype)
    }

    pub fn set(&self, argument: Id, bits: u64) {
        let Op::Argument(number) = self.dag.op(argument) else { unreachable!("it is an argument") };
        self.arguments.borrow_mut()[number as usize] = bits;
    }

    #[track_caller]
    pub fn scalar<T: Number>(&self, value: T) -> Id {
        self.number_of(T::DTYPE, bits_of(value))
    }

    #[track_caller]
    pub fn number_of(&self, dtype: DType, bits: u64) -> Id {
        self.slot(Slot::Number { written_at: Location::caller(), dtype, bits }, dtype, bits)
    }

    pub fn checked(&self, value: Id, ok: Id, cause: Cause) -> Id {
        let mut causes = self.causes.borrow_mut();
        let number = causes.iter().position(|known| *known == cause).unwrap_or_else(|| {
            causes.push(cause);
            causes.len() - 1
        });
        self.dag.make(Op::Checked { value, ok, cause: number as u16 }, self.dag.dtype(value))
    }

    /// An integer divisor is checked, unless it is a number that is not zero.
    pub fn apply(&self, function: Function, [a, b, c]: [Id; 3]) -> Id {
        let (dag, dtype) = (&self.dag, self.dag.dtype(a));
        let is_safe = |divisor| match dag.op(divisor) {
            Op::Argument(number) => self.arguments.borrow()[number as usize] != 0,
            _ => false,
        };
        if !function.divides(dtype) || is_safe(b) {
            return dag.apply(function, [a, b, c]);
        }
        let ok = dag.not_equal(b, dag.zero(dtype));
        let divisor = dag.select(ok, b, dag.make(Op::Constant(1), dtype));
        self.checked(dag.apply(function, [a, divisor, c]), ok, Cause::DivisionByZero)
    }
}
