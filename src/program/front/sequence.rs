//! The items of each row, and the adaptors that make other items of them.

use std::rc::Rc;
use std::{array, fmt};

use super::{Choice, Expr, IntoExpr, Maybe};
use crate::program::builder::{Builder, FOREIGN_SEQUENCE};
use crate::program::dag::Id;
use crate::program::walk::{AtPosition, Axis, Walk};

/// In each row, some items in order: a program's iterator. An item is any Rust value that holds
/// [`Expr`]s, such as a tuple or a struct of your own.
///
/// Its methods borrow it, so it can be used any number of times, and within another's closure. The
/// closures run on the host while the program is built, a few times each. `'f` is what they borrow.
///
/// ```
/// # use serrate::*;
/// let device = Device::best()?;
/// let ours = RaggedDeviceArray::from_rows(&device, [vec![1, 4, 9], vec![2]])?;
/// let theirs = RaggedDeviceArray::from_rows(&device, [vec![9, 3, 1], vec![]])?;
/// let p = Program::new(&device);
/// let theirs = p.zip(&theirs);
/// let shared = p.zip(&ours).filter(|x| theirs.any(|y| x.equal(y)));
/// assert_eq!(p.eval(shared)?.to_rows()?, [vec![1, 9], vec![]]);
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a program works out only what is passed to `eval`"]
pub struct Sequence<'f, I> {
    pub(in crate::program) walk: Walk<'f>,
    pub(in crate::program) item: AtPosition<'f, I>,
}

impl<'f, I: 'f> Sequence<'f, I> {
    pub(in crate::program) fn new(walk: Walk<'f>, item: AtPosition<'f, I>) -> Self {
        Self { walk, item }
    }

    pub(super) fn builder(&self) -> &Rc<Builder> {
        &self.walk.builder
    }

    /// Another item for each.
    pub fn map<J: 'f>(&self, map: impl Fn(I) -> J + 'f) -> Sequence<'f, J> {
        let item = self.item.clone();
        Sequence::new(self.walk.clone(), Rc::new(move |position| map(item(position))))
    }

    /// The items that pass a test.
    pub fn filter(&self, test: impl Fn(I) -> Expr<bool> + 'f) -> Self {
        let (item, builder) = (self.item.clone(), self.builder().clone());
        let walk = self.walk.filtered(move |position| test(item(position)).id(&builder));
        Self::new(walk, self.item.clone())
    }

    /// Another item for each, but for those that come out missing.
    pub fn filter_map<J: 'f>(&self, map: impl Fn(I) -> Maybe<J> + 'f) -> Sequence<'f, J> {
        self.map(map).filter(|maybe| maybe.present).map(|maybe| maybe.item)
    }

    /// Each item after its position in this sequence. Before any filter, that is its position in the row.
    pub fn enumerate(&self) -> Sequence<'f, (Expr<u64>, I)> {
        let Self { walk, item } = self.clone();
        let numbered = move |at: &[Id]| (Expr::new(&walk.builder, walk.rank(at)), item(at));
        Sequence::new(self.walk.clone(), Rc::new(numbered))
    }

    /// The first `count` items, or all if there are fewer.
    #[track_caller]
    pub fn take(&self, count: impl IntoExpr<u64>) -> Self {
        let (builder, count) = (self.builder(), self.scalar(count));
        let Some(Axis { end, bound, .. }) = self.walk.as_dense() else {
            return self.by_rank(move |rank| rank.less(count));
        };
        Self::new(
            Walk::line(builder, builder.dag.minimum(end, count.id(builder)), bound),
            self.item.clone(),
        )
    }

    /// All but the first `count` items.
    #[track_caller]
    pub fn skip(&self, count: impl IntoExpr<u64>) -> Self {
        let (builder, count) = (self.builder().clone(), self.scalar(count));
        let Some(Axis { end, bound, .. }) = self.walk.as_dense() else {
            return self.by_rank(move |rank| rank.greater_equal(count));
        };
        let (skipped, item) = (builder.dag.minimum(end, count.id(&builder)), self.item.clone());
        let walk = Walk::line(&builder, builder.dag.sub(end, skipped), bound);
        Self::new(walk, Rc::new(move |position| item(&[builder.dag.add(position[0], skipped)])))
    }

    /// Every `N` neighbouring items. A row of fewer has none.
    ///
    /// ```
    /// # use serrate::*;
    /// let prices = RaggedDeviceArray::from_rows(&Device::best()?, [vec![1.0, 4.0, 10.0, 4.0], vec![7.0]])?;
    /// let p = Program::new(prices.device());
    /// let changes = p.zip(&prices).windows().map(|[before, after]| after - before);
    /// let rolling_mean = p.zip(&prices).windows().map(|[a, b, c]| (a + b + c) / 3.0);
    /// let (changes, rolling_mean) = p.eval((changes, rolling_mean))?;
    /// assert_eq!(changes.to_rows()?, [vec![3.0, 6.0, -6.0], vec![]]);
    /// assert_eq!(rolling_mean.to_rows()?, [vec![5.0, 6.0], vec![]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn windows<const N: usize>(&self) -> Sequence<'f, [I; N]> {
        const { assert!(N > 0, "a window needs an item") };
        self.windows_with(N, |item| array::from_fn(item))
    }

    /// `make` is given the function from a place in the window to its item.
    pub(in crate::program) fn windows_with<J: 'f>(
        &self,
        size: usize,
        make: impl Fn(&dyn Fn(usize) -> I) -> J + 'f,
    ) -> Sequence<'f, J> {
        let (builder, Self { walk, item }) = (self.builder().clone(), self.dense());
        let (dag, Axis { end, bound, .. }) = (&builder.dag, walk.axes[0]);
        let walk =
            Walk::line(&builder, dag.sub(end, dag.minimum(end, dag.u64(size as u64 - 1))), bound);
        Sequence::new(
            walk,
            Rc::new(move |first| {
                make(&|k| item(&[builder.dag.add(first[0], builder.dag.u64(k as u64))]))
            }),
        )
    }

    /// Each item with the other's at the same position, until either ends.
    /// [`Program::zip`](crate::Program::zip) is for arrays whose lengths must agree.
    pub fn zip<J: 'f>(&self, other: &Sequence<'f, J>) -> Sequence<'f, (I, J)> {
        let (builder, ours, theirs) = (self.builder(), self.dense(), self.adopt(other).dense());
        let [a, b] = [ours.walk.axes[0], theirs.walk.axes[0]];
        let walk = Walk::line(builder, builder.dag.minimum(a.end, b.end), a.bound);
        Sequence::new(
            walk,
            Rc::new(move |position| ((ours.item)(position), (theirs.item)(position))),
        )
    }

    /// These items, and then the other's.
    pub fn chain(&self, other: &Self) -> Self
    where
        I: Choice,
    {
        let (builder, ours, theirs) =
            (self.builder().clone(), self.linear(), self.adopt(other).linear());
        let (dag, [a, b]) = (&builder.dag, [ours.walk.axes[0], theirs.walk.axes[0]]);
        let mut walk = Walk::line(&builder, dag.add(a.end, b.end), dag.add(a.bound, b.bound));
        if ours.walk.keep.is_some() || theirs.walk.keep.is_some() {
            let (ours, theirs) = (ours.walk.clone(), theirs.walk.clone());
            walk = walk.filtered(move |at| {
                let dag = &ours.builder.dag;
                dag.select(
                    dag.less(at[0], a.end),
                    ours.keeps(at),
                    theirs.keeps(&[dag.sub(at[0], a.end)]),
                )
            });
        }
        Self::new(
            walk,
            Rc::new(move |at| {
                let is_ours = Expr::<bool>::new(&builder, builder.dag.less(at[0], a.end));
                is_ours.choose((ours.item)(at), (theirs.item)(&[builder.dag.sub(at[0], a.end)]))
            }),
        )
    }

    /// Every two items, the earlier first, in the order of [`row_pairs`](crate::ArrayRef::row_pairs).
    pub fn pairs(&self) -> Sequence<'f, (I, I)> {
        self.combinations().map(|[a, b]| (a, b))
    }

    /// Every 2, 3 or 4 items, each in their own order, and ordered by their first and then the next.
    pub fn combinations<const N: usize>(&self) -> Sequence<'f, [I; N]> {
        const { assert!(2 <= N && N <= 4, "combinations are of 2, 3 or 4 items") };
        let Self { walk: line, item } = self.linear();
        let axes = (0..N).map(|axis| Axis { ascends: axis > 0, ..line.axes[0] }).collect();
        let walk = Walk { axes, keep: None, ..line.clone() };
        let walk = (0..N).fold(walk, |walk, axis| {
            let line = line.clone();
            walk.filtered(move |position| line.keeps(&position[axis..=axis]))
        });
        Sequence::new(
            walk,
            Rc::new(move |position| array::from_fn(|axis| item(&position[axis..=axis]))),
        )
    }

    /// Each item with every one of the other's.
    pub fn cross<J: 'f>(&self, other: &Sequence<'f, J>) -> Sequence<'f, (I, J)> {
        let (Self { walk: ours, item }, Sequence { walk: theirs, item: other }) =
            (self.clone(), self.adopt(other));
        let own = ours.axes.len();
        let walk =
            Walk { axes: [&ours.axes[..], &theirs.axes].concat(), keep: None, ..ours.clone() };
        let walk = walk
            .filtered(move |at| ours.keeps(&at[..own]))
            .filtered(move |at| theirs.keeps(&at[own..]));
        Sequence::new(walk, Rc::new(move |at| (item(&at[..own]), other(&at[own..]))))
    }

    #[track_caller]
    pub(super) fn scalar(&self, value: impl IntoExpr<u64>) -> Expr<u64> {
        Expr::new(self.builder(), value.node(self.builder()))
    }

    fn by_rank(&self, test: impl Fn(Expr<u64>) -> Expr<bool> + 'f) -> Self {
        self.enumerate().filter(move |(rank, _)| test(rank)).map(|(_, item)| item)
    }

    /// The same items, with one loop and no filter.
    fn dense(&self) -> Self {
        let ((walk, position_of), item) = (self.walk.numbered(), self.item.clone());
        Self::new(walk, Rc::new(move |rank| item(&position_of(rank))))
    }

    /// The same items, with one loop.
    fn linear(&self) -> Self {
        if self.walk.axes.len() == 1 { self.clone() } else { self.dense() }
    }

    /// The other sequence. If it is another program's, this records an error and gives an empty
    /// one.
    fn adopt<J: 'f>(&self, other: &Sequence<'f, J>) -> Sequence<'f, J> {
        if Rc::ptr_eq(self.builder(), other.builder()) {
            return other.clone();
        }
        self.builder().refuse(FOREIGN_SEQUENCE);
        let (foreign, none) = (other.clone(), self.builder().dag.u64(0));
        let any_item = move |_: &[Id]| foreign.walk.visit(|position, _| (foreign.item)(position));
        Sequence::new(Walk::line(self.builder(), none, none), Rc::new(any_item))
    }
}

impl<I> Clone for Sequence<'_, I> {
    fn clone(&self) -> Self {
        Self { walk: self.walk.clone(), item: self.item.clone() }
    }
}

impl<I> fmt::Debug for Sequence<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sequence<{}>", std::any::type_name::<I>())
    }
}
