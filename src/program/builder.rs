//! A program's graph as it grows, with the numbers and arrays that its nodes stand for.

use std::cell::{Cell, RefCell};
use std::panic::Location;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::dag::{Dag, Domain, Id, Op};
use crate::device::{Address, Buffer};
use crate::error::expect_count;
use crate::ops::{Function, bits_of};
use crate::rows::{Rows, Shape, Starts};
use crate::{DType, Device, Error, Number, Result};

/// The longest chain of operations. Graphs are walked by recursion.
const HIGHEST: u32 = 1000;

thread_local! {
    /// An `Expr` holds only its builder's number, so that it can be `Copy` and needs no lifetime.
    static BUILDERS: RefCell<Vec<(u64, Weak<Builder>)>> = const { RefCell::new(Vec::new()) };
    static NEXT_NUMBER: Cell<u64> = const { Cell::new(0) };
}

pub struct Builder {
    pub number: u64,
    pub device: Device,
    pub dag: Dag,
    /// The loops that are open.
    pub depth: Cell<u8>,
    /// That of the first input that has rows.
    pub rows: Cell<Option<usize>>,
    /// The bits of each [`Op::Argument`].
    pub arguments: RefCell<Vec<u64>>,
    slots: RefCell<FxHashMap<Slot, Id>>,
    pub extents: RefCell<Vec<Extent>>,
    /// What [`measure`](Self::measure) gives for the bounds of nested rows.
    inner_bounds: RefCell<FxHashMap<Id, [usize; 2]>>,
    /// What each [`Op::Checked`] means by failing, given the row.
    pub causes: RefCell<Vec<Cause>>,
    pub listings: RefCell<Vec<Listing>>,
    /// Memory of our own that nodes read.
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
    /// These are set at each run.
    Output(usize),
    Listing(usize),
}

/// The nodes that say where each row of a shape lies among its elements.
#[derive(Clone)]
pub struct Extent {
    pub begin: Id,
    pub length: Id,
    pub longest: usize,
    /// A listing has none until it has run, and then `longest` is only a bound.
    pub shape: Option<Shape>,
}

/// The places of a sequence's items, which an earlier pass is to store as a ragged array.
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
    OutOfRange { call: &'static str, at: &'static Location<'static> },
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

    /// Unless its program is gone.
    pub fn numbered(number: u64) -> Option<Rc<Self>> {
        BUILDERS.with_borrow(|all| all.iter().rfind(|(own, _)| *own == number)?.1.upgrade())
    }

    /// Keeps the error until the program is run.
    pub fn keep<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| _ = self.first_error.borrow_mut().get_or_insert(error)).ok()
    }

    pub fn refuse(&self, reason: &'static str) {
        self.keep::<()>(Err(Error::BadProgram { reason }));
    }

    pub fn first_error(&self) -> Result<()> {
        self.first_error.borrow().clone().map_or(Ok(()), Err)
    }

    /// A node of a user's value, or a stand-in if it is no node of ours or ends too long a chain.
    pub fn admit(&self, builder: u64, id: Id, dtype: DType) -> Id {
        if builder != self.number {
            self.refuse("it uses a value of another program");
        } else if self.dag.facts(id).height > HIGHEST {
            self.refuse("it has a chain of more than 1,000 operations");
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

    /// An argument that is no other, whichever it equals.
    pub fn fresh<T: Number>(&self, value: T) -> Id {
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
        let (dtype, bits) = (T::DTYPE, bits_of(value));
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

    /// Admits an input of this many rows, if it has rows.
    pub(super) fn expect_to_fit(&self, array: &Rows, rows: Option<usize>) -> Result<()> {
        self.device.expect_same(&array.device)?;
        self.rows.set(self.rows.get().or(rows));
        self.rows.get().zip(rows).map_or(Ok(()), |(ours, its)| expect_count!(RowCount, ours, its))
    }

    pub fn extent_of(&self, shape: &Shape) -> Extent {
        let [begin, length] = self.span_of(shape, self.own_row());
        let extent = Extent { begin, length, longest: shape.longest(), shape: Some(shape.clone()) };
        if self.extent_with(length).is_none() {
            self.extents.borrow_mut().push(extent.clone());
        }
        extent
    }

    pub fn extent_with(&self, length: Id) -> Option<Extent> {
        self.extents.borrow().iter().find(|extent| extent.length == length).cloned()
    }

    /// A row's first element and its length, by the offsets at an address.
    pub fn span_from(&self, offsets: Id) -> [Id; 2] {
        self.span_at(offsets, self.own_row())
    }

    fn span_at(&self, offsets: Id, RowAt { number, exists }: RowAt) -> [Id; 2] {
        let dag = &self.dag;
        let bound = |row| dag.load(DType::U64, offsets, row, exists);
        let (begin, end) = (bound(number), bound(dag.add(number, dag.whole(1))));
        [begin, dag.sub(end, begin)]
    }

    pub fn own_row(&self) -> RowAt {
        RowAt { number: self.dag.row(), exists: self.dag.always() }
    }

    /// The first element and the length of a row of a shape. One that does not exist is empty.
    pub fn span_of(&self, shape: &Shape, row: RowAt) -> [Id; 2] {
        match shape {
            Shape::Ragged(offsets) => self.span_at(self.scalar(offsets.bounds().address()), row),
            &Shape::Uniform { width, .. } => {
                let (dag, width) = (&self.dag, self.scalar(width as u64));
                [dag.mul(row.number, width), dag.select(row.exists, width, dag.whole(0))]
            }
        }
    }

    /// Gives the element at any position of a row, or zero past its end. The row has this span.
    pub(super) fn reader(
        &self,
        array: &Rows,
        dtype: DType,
        row: RowAt,
        [begin, length]: [Id; 2],
    ) -> Reader {
        let dag = &self.dag;
        let (base, first): (Address, Id) = match (array.contiguous(), &array.starts) {
            (Some(base), _) | (_, &Starts::Packed { base }) => (base, begin),
            (_, &Starts::Pitched { base, pitch_bytes }) => {
                (base, dag.mul(row.number, self.scalar((pitch_bytes / dtype.bytes()) as u64)))
            }
            (_, Starts::Table { table, first }) => {
                let table = self.scalar(table.address() + (first * size_of::<Address>()) as u64);
                let start = dag.load(DType::U64, table, row.number, row.exists);
                (0, dag.shr(start, dag.whole(dtype.bytes().ilog2().into())))
            }
        };
        Reader { dtype, base: self.scalar(base), first, length }
    }

    /// The elements of all the inner rows that each row has, as a bound for loops over any of them.
    pub fn elements_within(&self, outer: &Extent, inner: &Shape) -> Id {
        let dag = &self.dag;
        let start_of = |number| match inner {
            Shape::Ragged(offsets) => {
                dag.load(DType::U64, self.scalar(offsets.bounds().address()), number, dag.always())
            }
            &Shape::Uniform { width, .. } => dag.mul(number, self.scalar(width as u64)),
        };
        let bound = dag.sub(start_of(dag.add(outer.begin, outer.length)), start_of(outer.begin));
        let longest = outer.longest.saturating_mul(inner.longest()).min(inner.elements());
        self.inner_bounds.borrow_mut().insert(bound, [longest, inner.elements()]);
        bound
    }

    /// The greatest value of a loop's bound in any row, and a bound on its sum over all rows.
    pub fn measure(&self, bound: Id) -> [u128; 2] {
        if let Some(Extent { longest, shape, .. }) = self.extent_with(bound) {
            return [longest, shape.map_or(0, |shape| shape.elements())].map(|size| size as u128);
        }
        if let Some(sizes) = self.inner_bounds.borrow().get(&bound) {
            return sizes.map(|size| size as u128);
        }
        let Op::Apply(function, [a, b, _]) = self.dag.op(bound) else { return [0, 0] };
        let ([a, all_a], [b, all_b]) = (self.measure(a), self.measure(b));
        match function {
            Function::Mul => [a.saturating_mul(b), all_a.saturating_mul(b)],
            Function::Maximum => [a.max(b), all_a.saturating_add(all_b)],
            _ => [a.saturating_add(b), all_a.saturating_add(all_b)],
        }
    }
}

/// A row of an input: the program's own, or one that lies within that.
#[derive(Clone, Copy)]
pub struct RowAt {
    pub number: Id,
    pub exists: Id,
}

#[derive(Clone, Copy)]
pub struct Reader {
    pub dtype: DType,
    pub base: Id,
    /// The number of the row's first element, counted from `base`.
    pub first: Id,
    pub length: Id,
}

impl Reader {
    pub fn at(self, dag: &Dag, position: Id) -> Id {
        let (at, valid) = (dag.add(self.first, position), dag.less(position, self.length));
        dag.load(self.dtype, self.base, at, valid)
    }
}
