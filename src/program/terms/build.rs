//! Replaying terms through the typed front, into a program's graph.

use std::cell::RefCell;
use std::iter::successors;
use std::rc::Rc;
use std::slice;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::built::Built;
use super::inputs::{Place, normalized};
use super::{Node, Op, Summary, Term};
use crate::ops::with_type;
use crate::program::Value;
use crate::program::builder::{Builder, Cause};
use crate::program::dag::{Id, Reduction};
use crate::{DType, Expr, Maybe, Number, Program, Sequence};

/// Builds terms into one program, and memoises them.
pub struct Replay(Rc<Shared>);

struct Shared {
    program: Program<'static>,
    /// Every loop body that has been entered. The first stands for the code outside all loops.
    bodies: RefCell<Vec<Body>>,
    built: RefCell<FxHashMap<(*const Node, usize), Built>>,
}

/// A loop's body, being built for one position.
struct Body {
    item_number: Option<u64>,
    outer: Option<usize>,
}

/// Where a term is built: the number of a loop body.
#[derive(Clone)]
struct Scope {
    shared: Rc<Shared>,
    body: usize,
}

impl Replay {
    pub fn new(program: Program<'static>) -> Self {
        let bodies = vec![Body { item_number: None, outer: None }].into();
        Self(Rc::new(Shared { program, bodies, built: RefCell::default() }))
    }

    /// Builds a term, which must have no open items and must outlive the replay.
    pub fn build(&self, term: &Term) -> Built {
        Scope { shared: self.0.clone(), body: 0 }.build(term)
    }
}

impl Drop for Replay {
    /// Breaks a cycle of `Rc`s: built values refer to the table that holds them.
    fn drop(&mut self) {
        self.0.built.take();
    }
}

impl Scope {
    /// Builds a term once for each body of the innermost loop whose item it uses.
    fn build(&self, term: &Term) -> Built {
        let Shared { bodies, built, .. } = &*self.shared;
        let is_used = |&body: &usize| {
            bodies.borrow()[body].item_number.is_none_or(|it| term.0.open_items.contains(&it))
        };
        let body = successors(Some(self.body), |&body| bodies.borrow()[body].outer).find(is_used);
        let scope = Self { shared: self.shared.clone(), body: body.expect("the first counts") };
        let key = (Arc::as_ptr(&term.0), scope.body);
        if let Some(known) = built.borrow().get(&key) {
            return known.clone();
        }
        let new = match scope.build_anew(term) {
            Built::Value(id) => {
                let builder = self.builder();
                Built::Value(builder.admit(builder.number, id, builder.dag.dtype(id)))
            }
            other => other,
        };
        built.borrow_mut().insert(key, new.clone());
        new
    }

    /// Rare cases have functions of their own, so that a long chain of values takes little stack.
    fn build_anew(&self, term: &Term) -> Built {
        let (builder, operands) = (self.builder(), &term.0.operands);
        let value =
            |number: usize| self.build(operands.get(number).unwrap_or(&operands[0])).value();
        match term.0.op {
            Op::Apply(function) => {
                Built::Value(builder.apply(function, [value(0), value(1), value(2)]))
            }
            Op::Cast => Built::Value(builder.dag.cast(value(0), dtype_of(term))),
            Op::Field(number) => self.build(&operands[0]).field(number),
            Op::Select => {
                let condition = Expr::<bool>::new(builder, value(0));
                condition.choose(self.build(&operands[1]), self.build(&operands[2]))
            }
            Op::Record => {
                let (scope, record) = (self.clone(), term.clone());
                Built::Record(Rc::new(move |number| scope.build(&record.0.operands[number])))
            }
            Op::Map | Op::Filter | Op::Best { .. } => self.looped(term),
            Op::Number(_) | Op::RowNumber | Op::Random { .. } => Built::Value(self.number(term)),
            Op::Rows(_) | Op::Zipped(_) | Op::Lookup { .. } => self.input(term),
            Op::Summary(summary) => self.summary(summary, &operands[0]),
            Op::Item { .. } => unreachable!("its body began with it"),
            _ => self.adapted(term),
        }
    }

    fn number(&self, term: &Term) -> Id {
        let (program, builder) = (&self.shared.program, self.builder());
        match term.0.op {
            Op::Number(number) => builder.number_of(dtype_of(term), number.bits()),
            Op::Random { seed } => {
                let position = self.expr::<u64>(&term.0.operands[0]);
                match dtype_of(term) {
                    DType::F32 => program.random_at::<f32>(seed, position).id(builder),
                    _ => program.random_at::<f64>(seed, position).id(builder),
                }
            }
            _ => program.row_number().id(builder),
        }
    }

    fn input(&self, term: &Term) -> Built {
        let (builder, dag) = (self.builder(), &self.builder().dag);
        match &term.0.op {
            Op::Rows(array) => {
                Place::own_row(builder, slice::from_ref(array)).item_of(&array.clone().into())
            }
            Op::Zipped(arrays) => Place::own_row(builder, arrays)
                .item_of_all(arrays.iter().cloned().map(Rc::new).collect()),
            Op::Lookup { values, is_checked } => {
                builder.record_error(builder.device.expect_same(values.device()));
                let index = self.build(&term.0.operands[0]).value();
                let valid = dag.less(index, builder.scalar(values.rows() as u64));
                let base = builder.scalar(values.raw_parts().address);
                let value =
                    normalized(builder, values, dag.load(values.dtype(), base, index, valid));
                if !is_checked {
                    return Built::record([Built::Value(valid), Built::Value(value)]);
                }
                Built::Value(builder.checked(
                    value,
                    valid,
                    Cause::OutOfRange { call: "lookup", at: None },
                ))
            }
            _ => unreachable!("it is an input"),
        }
    }

    fn looped(&self, term: &Term) -> Built {
        let items = self.build(&term.0.operands[0].0.operands[0]).sequence();
        let (scope, closure, builder) = (self.clone(), term.clone(), self.builder().clone());
        let body =
            move |item| scope.body_of(&closure.0.operands[0], item).build(&closure.0.operands[1]);
        match term.0.op {
            Op::Map => Built::Sequence(items.map(body)),
            Op::Best { is_greatest } => {
                let reduction = if is_greatest { Reduction::Greatest } else { Reduction::Least };
                let found = items.walk.best(reduction, |at| body((items.item)(at)).value());
                self.maybe(items.found(found))
            }
            _ => Built::Sequence(items.filter(move |item| Expr::new(&builder, body(item).value()))),
        }
    }

    fn body_of(&self, item: &Term, built: Built) -> Self {
        let mut bodies = self.shared.bodies.borrow_mut();
        bodies.push(Body { item_number: Some(item.item_number()), outer: Some(self.body) });
        let body = bodies.len() - 1;
        self.shared.built.borrow_mut().insert((Arc::as_ptr(&item.0), body), built);
        Self { shared: self.shared.clone(), body }
    }

    fn adapted(&self, term: &Term) -> Built {
        let (operands, builder) = (&term.0.operands, self.builder().clone());
        let (items, other) =
            (self.build(&operands[0]).sequence(), || self.build(&operands[1]).sequence());
        let (integer, pair) = (|| self.expr::<u64>(&operands[1]), |(a, b)| Built::record([a, b]));
        Built::Sequence(match term.0.op {
            Op::Enumerate => items
                .enumerate()
                .map(move |(rank, item)| pair((Built::Value(rank.id(&builder)), item))),
            Op::Take => items.take(integer()),
            Op::Skip => items.skip(integer()),
            Op::Windows(size) => items
                .windows_with(size, move |item| Built::record(Vec::from_iter((0..size).map(item)))),
            Op::Combinations(2) => items.combinations::<2>().map(Built::record),
            Op::Combinations(3) => items.combinations::<3>().map(Built::record),
            Op::Combinations(_) => items.combinations::<4>().map(Built::record),
            Op::Zip => items.zip(&other()).map(pair),
            Op::Cross => items.cross(&other()).map(pair),
            Op::Chain => items.chain(&other()),
            Op::Nth => return self.maybe(items.nth(integer())),
            Op::At => return self.maybe(items.checked_nth(integer(), None)),
            _ => unreachable!("it adapts a sequence"),
        })
    }

    fn summary(&self, summary: Summary, of: &Term) -> Built {
        let (items, builder) = (self.build(of).sequence(), self.builder());
        let own = builder.clone();
        let value = match summary {
            Summary::Count => items.count().id(builder),
            Summary::Any => items.any(|item| Expr::new(builder, item.value())).id(builder),
            Summary::First => return self.maybe(items.first()),
            Summary::Last => return self.maybe(items.last()),
            _ => {
                return with_type!(item_dtype_of(of), T => {
                    self.total::<T>(summary, &items.map(move |item| Expr::new(&own, item.value())))
                });
            }
        };
        Built::Value(value)
    }

    fn total<T: Number>(&self, summary: Summary, values: &Sequence<'static, Expr<T>>) -> Built {
        let builder = self.builder();
        let extreme =
            |found: Maybe<Expr<T>>| self.maybe(found.map(|it| Built::Value(it.id(builder))));
        Built::Value(match summary {
            Summary::Sum => values.sum().id(builder),
            Summary::Product => values.product().id(builder),
            Summary::WrappingSum => values.wrapping_sum().id(builder),
            Summary::WrappingProduct => values.wrapping_product().id(builder),
            Summary::Min => return extreme(values.min()),
            Summary::Max => return extreme(values.max()),
            _ => values.mean().id(builder),
        })
    }

    fn maybe(&self, Maybe { present, item }: Maybe<Built>) -> Built {
        Built::record([Built::Value(present.id(self.builder())), item])
    }

    fn expr<T: Value>(&self, term: &Term) -> Expr<T> {
        Expr::new(self.builder(), self.build(term).value())
    }

    fn builder(&self) -> &Rc<Builder> {
        &self.shared.program.builder
    }
}

fn dtype_of(term: &Term) -> DType {
    term.value_type().expect("it is a value").dtype()
}

fn item_dtype_of(term: &Term) -> DType {
    term.item_kind().and_then(|item| item.value_type()).expect("its items are values").dtype()
}
