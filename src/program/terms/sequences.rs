//! The terms for sequences, and for what is found in them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::values::{U64, expect_choice};
use super::{Kind, Op, Term};
use crate::ops::with_type;
use crate::{Error, Number, Result, ValueType};

/// What [`Term::summary`] gives. Each is the method of a [`Sequence`](crate::Sequence) of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the methods have them")]
#[non_exhaustive]
pub enum Summary {
    Count,
    /// Of conditions.
    Any,
    Sum,
    Product,
    WrappingSum,
    WrappingProduct,
    Mean,
    Min,
    Max,
    First,
    Last,
}

/// A loop over a sequence, from [`Term::each`]. Its [`item`](Self::item) takes the place of a
/// closure's parameter, and has a meaning only in a term that is passed to one of its methods.
#[derive(Clone, Debug)]
pub struct Each(Term);

impl Each {
    /// Any item of the sequence.
    pub fn item(&self) -> Term {
        self.0.clone()
    }

    /// A sequence of this term for each item.
    pub fn map(&self, body: Term) -> Result<Term> {
        let kind = Kind::Sequence(body.kind().clone().into());
        Term::new(Op::Map, vec![self.item(), body], kind)
    }

    /// The items for which a condition holds.
    pub fn filter(&self, condition: Term) -> Result<Term> {
        ValueType::Mask.expect(condition.value_type()?)?;
        let kind = Kind::Sequence(self.0.kind().clone().into());
        Term::new(Op::Filter, vec![self.item(), condition], kind)
    }

    /// The item with the least key, which may be missing.
    pub fn min_by_key(&self, key: Term) -> Result<Term> {
        self.best(key, false)
    }

    /// The item with the greatest key, which may be missing.
    pub fn max_by_key(&self, key: Term) -> Result<Term> {
        self.best(key, true)
    }

    fn best(&self, key: Term, is_greatest: bool) -> Result<Term> {
        key.value_type()?;
        let kind = Kind::Maybe(self.0.kind().clone().into());
        Term::new(Op::Best { is_greatest }, vec![self.item(), key], kind)
    }
}

/// Each is the method of a [`Sequence`](crate::Sequence) of that name, with records for its tuples and
/// arrays. An operand of the wrong kind or type is [`Error::ItemType`].
impl Term {
    /// A loop over its items.
    pub fn each(&self) -> Result<Each> {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);
        let op = Op::Item { number: NEXT_NUMBER.fetch_add(1, Relaxed) };
        Self::new(op, vec![self.clone()], self.item_kind()?).map(Each)
    }

    /// Each item after its position, which is a `u64`.
    pub fn enumerate(&self) -> Result<Self> {
        let kind = records_of([Kind::Value(U64), self.item_kind()?]);
        Self::new(Op::Enumerate, vec![self.clone()], kind)
    }

    /// The first `count` items.
    pub fn take(&self, count: Self) -> Result<Self> {
        self.item_kind()?;
        Self::new(Op::Take, vec![self.clone(), count.into_u64()?], self.kind().clone())
    }

    /// All but the first `count` items.
    pub fn skip(&self, count: Self) -> Result<Self> {
        self.item_kind()?;
        Self::new(Op::Skip, vec![self.clone(), count.into_u64()?], self.kind().clone())
    }

    /// Every 1 to 64 neighbouring items.
    pub fn windows(&self, size: usize) -> Result<Self> {
        if !(1..=64).contains(&size) {
            return Err(Error::BadProgram { reason: "windows are of 1 to 64 items" });
        }
        Self::new(Op::Windows(size), vec![self.clone()], records_of(vec![self.item_kind()?; size]))
    }

    /// Every 2, 3 or 4 items.
    pub fn combinations(&self, size: usize) -> Result<Self> {
        if !(2..=4).contains(&size) {
            return Err(Error::BadProgram { reason: "combinations are of 2, 3 or 4 items" });
        }
        let kind = records_of(vec![self.item_kind()?; size]);
        Self::new(Op::Combinations(size), vec![self.clone()], kind)
    }

    /// Each item with the other's at the same position, until either ends.
    pub fn zip(&self, other: &Self) -> Result<Self> {
        self.paired(Op::Zip, other)
    }

    /// Each item with every one of the other's.
    pub fn cross(&self, other: &Self) -> Result<Self> {
        self.paired(Op::Cross, other)
    }

    /// These items and then the other's, which have the same kind and hold no sequence.
    pub fn chain(&self, other: &Self) -> Result<Self> {
        expect_choice(&self.item_kind()?, &other.item_kind()?)?;
        Self::new(Op::Chain, vec![self.clone(), other.clone()], self.kind().clone())
    }

    /// A value or an item that stands for all of them. Conditions count as `u8`s.
    pub fn summary(&self, summary: Summary) -> Result<Self> {
        let item = self.item_kind()?;
        let widened = || {
            let dtype = item.value_type()?.dtype();
            let both =
                with_type!(dtype, T => [<T as Number>::Total::DTYPE, <T as Number>::Real::DTYPE]);
            Ok::<_, Error>(Kind::Value(ValueType::Number(
                both[usize::from(summary == Summary::Mean)],
            )))
        };
        let kind = match summary {
            Summary::Count => Kind::Value(U64),
            Summary::Any => ValueType::Mask.expect(item.value_type()?).map(|()| item)?,
            Summary::Min | Summary::Max => Kind::Maybe(Kind::Value(item.value_type()?).into()),
            Summary::First | Summary::Last => Kind::Maybe(item.into()),
            _ => widened()?,
        };
        Self::new(Op::Summary(summary), vec![self.clone()], kind)
    }

    /// The item after this many others, which may be missing.
    pub fn nth(&self, position: Self) -> Result<Self> {
        let kind = Kind::Maybe(self.item_kind()?.into());
        Self::new(Op::Nth, vec![self.clone(), position.into_u64()?], kind)
    }

    /// The same for a position that must exist, unless it is -1.
    pub fn at(&self, position: Self) -> Result<Self> {
        let kind = Kind::Maybe(self.item_kind()?.into());
        Self::new(Op::At, vec![self.clone(), position.into_u64()?], kind)
    }

    fn paired(&self, op: Op, other: &Self) -> Result<Self> {
        let kind = records_of([self.item_kind()?, other.item_kind()?]);
        Self::new(op, vec![self.clone(), other.clone()], kind)
    }

    pub(super) fn item_kind(&self) -> Result<Kind> {
        match self.kind() {
            Kind::Sequence(item) => Ok(Kind::clone(item)),
            other => Err(other.not("a sequence")),
        }
    }
}

fn records_of(fields: impl IntoIterator<Item = Kind>) -> Kind {
    Kind::Sequence(Kind::Record(fields.into_iter().collect()).into())
}
