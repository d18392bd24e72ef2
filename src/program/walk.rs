//! A sequence without its items: which positions it has in each row.

use std::rc::Rc;

use super::builder::{Builder, Extent, Items, Listing, Slot, TOO_DEEP};
use super::dag::{Domain, Id, Op, Reduction, TABLE_DEPTH};
use super::inputs::Reader;
use crate::DType;

/// Up to this many positions, searching them for each item is faster than a pass that lists them.
const LONGEST_SEARCHED: u128 = 32;
const ROW_TOO_LONG: &str = "a row is too long to number its combinations in 63 bits";

/// A position is a number for each axis.
pub type AtPosition<'f, T> = Rc<dyn Fn(&[Id]) -> T + 'f>;

#[derive(Clone)]
pub struct Walk<'f> {
    pub builder: Rc<Builder>,
    /// One for each loop, from the outermost.
    pub axes: Vec<Axis>,
    /// The filter: whether there is an item at a position. `None` keeps every position.
    pub keep: Option<AtPosition<'f, Id>>,
}

#[derive(Clone, Copy)]
pub struct Axis {
    pub end: Id,
    /// As in [`Op::Index`].
    pub bound: Id,
    /// Whether it starts one past the position on the axis before, and not at zero.
    pub ascends: bool,
}

/// A position that may be missing.
pub struct Found {
    pub position: Vec<Id>,
    pub present: Id,
}

impl<'f> Walk<'f> {
    pub fn line(builder: &Rc<Builder>, end: Id, bound: Id) -> Self {
        Self {
            builder: builder.clone(),
            axes: vec![Axis { end, bound, ascends: false }],
            keep: None,
        }
    }

    /// Its axis, if it has just one and no filter.
    pub fn as_dense(&self) -> Option<Axis> {
        (self.axes.len() == 1 && self.keep.is_none()).then(|| self.axes[0])
    }

    pub fn keeps(&self, position: &[Id]) -> Id {
        self.keep.as_ref().map_or_else(|| self.builder.dag.always(), |keep| keep(position))
    }

    pub fn filtered(&self, keep: impl Fn(&[Id]) -> Id + 'f) -> Self {
        let all = self.clone();
        let keep = move |position: &[Id]| all.builder.dag.and(all.keeps(position), keep(position));
        Self { keep: Some(Rc::new(keep)), ..self.clone() }
    }

    /// A bound on the number of items in any row.
    pub fn most_items(&self) -> u128 {
        let longest = self.axes.iter().map(|axis| self.builder.size_bounds(axis.bound)[0]);
        longest.fold(1, u128::saturating_mul)
    }

    /// Calls `body` inside its loops, with their variables and their domain.
    pub fn visit<R>(&self, body: impl FnOnce(&[Id], Domain) -> R) -> R {
        let Builder { dag, depth, .. } = &*self.builder;
        let (outside, mut position) = (depth.get(), Vec::new());
        for (axis, &Axis { end, bound, .. }) in self.axes.iter().enumerate() {
            if depth.get() == TABLE_DEPTH - 1 {
                self.builder.refuse(TOO_DEEP);
                depth.set(0);
            }
            let start = self.start_of(axis, &position);
            let depth = depth.replace(depth.get() + 1);
            position.push(dag.make(Op::Index { depth, start, end, bound }, DType::U64));
        }
        let result = body(&position, dag.domain(&position, self.keeps(&position)));
        depth.set(outside);
        result
    }

    fn start_of(&self, axis: usize, position: &[Id]) -> Id {
        let dag = &self.builder.dag;
        if self.axes[axis].ascends { dag.add(position[axis - 1], dag.u64(1)) } else { dag.u64(0) }
    }

    pub fn fold(&self, reduction: Reduction, value: impl FnOnce(&[Id]) -> Id) -> Id {
        self.visit(|position, domain| self.builder.dag.fold(reduction, domain, value(position)))
    }

    pub fn count(&self) -> Id {
        match self.as_dense() {
            Some(axis) => axis.end,
            None => self.fold(Reduction::Sum, |_| self.builder.dag.u64(1)),
        }
    }

    pub fn has_any(&self) -> Id {
        let dag = &self.builder.dag;
        match self.as_dense() {
            Some(axis) => dag.not_equal(axis.end, dag.u64(0)),
            None => self.fold(Reduction::Maximum, |_| dag.always()),
        }
    }

    /// The number of items before the one at a position.
    pub fn rank(&self, position: &[Id]) -> Id {
        let dag = &self.builder.dag;
        if self.as_dense().is_some() {
            return position[0];
        }
        let is_own_loop = |(axis, &at): (usize, &Id)| {
            matches!(dag.op(at), Op::Index { start, end, .. }
                if (start, end) == (self.start_of(axis, position), self.axes[axis].end))
        };
        if !position.iter().enumerate().all(is_own_loop) {
            let place = self.place(position);
            if self.is_worth_listing() {
                return self.listed_before(place);
            }
            let (all, one) = (self.clone(), dag.u64(1));
            let earlier = self.filtered(move |other| all.builder.dag.less(all.place(other), place));
            return earlier.fold(Reduction::Sum, |_| one);
        }
        let keeps = self.keeps(position);
        let before = |(axis, &index): (usize, &Id)| {
            let value =
                dag.fold(Reduction::Sum, dag.domain(&position[axis + 1..], keeps), dag.u64(1));
            dag.make(Op::Before { index, value }, DType::U64)
        };
        position
            .iter()
            .enumerate()
            .map(before)
            .reduce(|a, b| dag.add(a, b))
            .expect("it has an axis")
    }

    /// What a ragged result of its items needs, and what `value` gives inside its loops.
    pub fn items<R>(&self, value: impl FnOnce(&[Id]) -> R) -> (Items, R) {
        let count = self.count();
        self.visit(|position, domain| {
            (Items { domain, count, rank: self.rank(position) }, value(position))
        })
    }

    /// A position as one number, which orders as the items do and has its top bit clear.
    fn place(&self, position: &[Id]) -> Id {
        let (dag, bits) = (&self.builder.dag, self.bits_per_axis());
        if self.axes.iter().any(|axis| self.builder.size_bounds(axis.bound)[0] >> bits > 0) {
            self.builder.refuse(ROW_TOO_LONG);
        }
        let append = |place, next| dag.bitor(dag.shl(place, dag.u64(bits)), next);
        position.iter().copied().reduce(append).expect("it has an axis")
    }

    fn bits_per_axis(&self) -> u64 {
        63 / self.axes.len() as u64
    }

    fn found_at(&self, place: Id, present: Id) -> Found {
        let (dag, bits) = (&self.builder.dag, self.bits_per_axis());
        let place = dag.select(present, place, dag.u64(0));
        let on_axis = |(axis, &Axis { end, bound, .. }): (usize, &Axis)| {
            let shift = dag.u64(bits * (self.axes.len() - 1 - axis) as u64);
            let position = dag.bitand(dag.shr(place, shift), dag.u64((1 << bits) - 1));
            dag.make(Op::Found { position, end, bound }, DType::U64)
        };
        Found { position: self.axes.iter().enumerate().map(on_axis).collect(), present }
    }

    fn found_unless_none(&self, place: Id) -> Found {
        let dag = &self.builder.dag;
        self.found_at(place, dag.not_equal(place, dag.u64(u64::MAX)))
    }

    /// The position with the least or the greatest key. `reduction` is `Least` or `Greatest`.
    pub fn best(&self, reduction: Reduction, key: impl FnOnce(&[Id]) -> Id) -> Found {
        self.found_unless_none(self.visit(|position, domain| {
            let (value, place) = (key(position), self.place(position));
            self.builder.dag.make(Op::Fold { reduction, domain, value, place }, DType::U64)
        }))
    }

    pub fn first(&self) -> Found {
        match self.as_dense() {
            Some(_) => self.nth(self.builder.dag.u64(0)),
            None => self.found_unless_none(self.fold(Reduction::Minimum, |at| self.place(at))),
        }
    }

    pub fn last(&self) -> Found {
        let (dag, one) = (&self.builder.dag, self.builder.dag.u64(1));
        if let Some(axis) = self.as_dense() {
            return self.nth(dag.sub(axis.end, one));
        }
        let past = self.fold(Reduction::Maximum, |position| dag.add(self.place(position), one));
        self.found_unless_none(dag.sub(past, one))
    }

    pub fn nth(&self, rank: Id) -> Found {
        if let Some(axis) = self.as_dense() {
            return Found { position: vec![rank], present: self.builder.dag.less(rank, axis.end) };
        }
        let all = self.clone();
        self.filtered(move |position| all.builder.dag.equal(all.rank(position), rank)).first()
    }

    /// A dense line with a position for each of its items, and what gives the item's own position.
    pub fn numbered(&self) -> (Self, AtPosition<'f, Vec<Id>>) {
        let (builder, dag, all) = (&self.builder, &self.builder.dag, self.clone());
        if self.as_dense().is_some() {
            return (all, Rc::new(<[Id]>::to_vec));
        }
        if self.is_worth_listing() {
            let listed = self.listed();
            let position = move |rank: &[Id]| {
                let dag = &all.builder.dag;
                all.found_at(listed.at(dag, rank[0]), dag.always()).position
            };
            return (Self::line(builder, listed.length, listed.length), Rc::new(position));
        }
        if self.most_items() > u128::from(u64::MAX) {
            builder.refuse(ROW_TOO_LONG);
        }
        let bounds = self.axes.iter().map(|axis| axis.bound);
        let bound = bounds.reduce(|a, b| dag.mul(a, b)).expect("it has an axis");
        (Self::line(builder, self.count(), bound), Rc::new(move |rank| all.nth(rank[0]).position))
    }

    /// Whether to use a [`Listing`]. An earlier pass cannot list items that depend on an outer
    /// loop.
    fn is_worth_listing(&self) -> bool {
        self.most_items() > LONGEST_SEARCHED && self.builder.dag.facts(self.count()).loops == 0
    }

    /// The number of items before a place, by a binary search.
    fn listed_before(&self, place: Id) -> Id {
        let (dag, listed) = (&self.builder.dag, self.listed());
        // The steps are rounded up, so that rows of other lengths seldom need another kernel.
        let bits = (self.most_items().ilog2() + 1).next_multiple_of(8).min(u64::BITS);
        (0..bits).rev().fold(dag.u64(0), |before, bit| {
            let last = dag.add(before, dag.u64((1 << bit) - 1));
            let is_earlier =
                dag.and(dag.less(last, listed.length), dag.less(listed.at(dag, last), place));
            dag.select(is_earlier, dag.add(last, dag.u64(1)), before)
        })
    }

    /// A reader of its items' places, which an earlier pass stores.
    fn listed(&self) -> Reader {
        let builder = &self.builder;
        // At depth zero its nodes are the same whichever loops are open, so it is listed once.
        let depth = builder.depth.replace(0);
        let (items, place) = self.items(|position| self.place(position));
        builder.depth.set(depth);
        let mut listings = builder.listings.borrow_mut();
        let known = listings.iter().position(|known| known.items.domain == items.domain);
        let number = known.unwrap_or(listings.len());
        if known.is_none() {
            let addresses =
                [0, 1].map(|k| builder.slot(Slot::Listing(2 * number + k), DType::U64, 0));
            let [begin, length] = builder.span_from(addresses[0]);
            let longest = usize::try_from(self.most_items()).unwrap_or(usize::MAX);
            builder.extents.borrow_mut().push(Extent { begin, length, longest, shape: None });
            listings.push(Listing { items, place, addresses, length });
        }
        let [offsets, base] = listings[number].addresses;
        let [first, length] = builder.span_from(offsets);
        Reader { dtype: DType::U64, base, first, length }
    }
}
