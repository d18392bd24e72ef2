//! Programs whose types are known only at run time.
//!
//! The typed front calls a closure again wherever an item is needed. A language whose closures may have
//! changed by then cannot allow that, so a term describes the work once, and `build` replays it there.

mod build;
mod built;
mod inputs;
mod results;
mod sequences;
mod values;

use std::fmt;
use std::sync::Arc;

pub use self::results::{Outcome, Wanted};
pub use self::sequences::{Each, Summary};
use super::builder::{CHAIN_TOO_LONG, LONGEST_CHAIN};
use crate::{AnyArray, AnyNumber, Device, Error, Function, Result, ValueType};

/// Part of a row program whose types are known at run time: a value, a record, something that may be
/// missing, or a sequence. It belongs to no program or thread, keeps its arrays alive, and is cheap to
/// clone. A mistake is an error at once.
///
/// ```
/// # use serrate::{program::*, *};
/// let device = Device::best()?;
/// let hits = Term::rows(RaggedDeviceArray::from_rows(&device, [vec![2, 5, 9], vec![4]])?.into())?;
/// let hit = hits.each()?;
/// let strong = hit.filter(Term::apply(Function::Less, &[Term::number(3.into()), hit.item()])?)?;
/// let total = Wanted::Array(strong.summary(Summary::Sum)?);
/// let [Outcome::Array(total)] = &Program::new(&device).eval_terms(&[total])?[..] else { panic!() };
/// assert_eq!(total.to_string(), "[14, 4]");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Term(Arc<Node>);

/// What a [`Term`] stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A number or a condition.
    Value(ValueType),
    /// Some fields, which go by their numbers.
    Record(Arc<[Kind]>),
    /// Field 0 says whether field 1, which has this kind, is there.
    Maybe(Arc<Kind>),
    /// Items of this kind.
    Sequence(Arc<Kind>),
}

struct Node {
    op: Op,
    operands: Vec<Term>,
    kind: Kind,
    /// The items that it uses and that nothing within it loops over.
    open_items: Vec<u64>,
    height: u32,
    /// The device of its first array.
    device: Option<Device>,
    /// The number of rows of the first array that it reads by rows.
    rows: Option<usize>,
}

enum Op {
    Number(AnyNumber),
    RowNumber,
    Random {
        seed: u64,
    },
    Rows(AnyArray),
    Zipped(Vec<AnyArray>),
    Lookup {
        values: AnyArray,
        is_checked: bool,
    },
    Apply(Function),
    Cast,
    Select,
    Record,
    Field(usize),
    /// Any item of its operand. The first operand of `Map`, `Filter` and `Best` is one of these.
    Item {
        number: u64,
    },
    Map,
    Filter,
    Best {
        is_greatest: bool,
    },
    Enumerate,
    Take,
    Skip,
    Windows(usize),
    Combinations(usize),
    Zip,
    Chain,
    Cross,
    Summary(Summary),
    Nth,
    At,
}

impl Term {
    /// What it stands for.
    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// The device of its first array, if it has any.
    pub fn device(&self) -> Option<&Device> {
        self.0.device.as_ref()
    }

    /// Its type.
    ///
    /// # Errors
    /// [`Error::ItemType`] unless it is a value.
    pub fn value_type(&self) -> Result<ValueType> {
        self.kind().value_type()
    }

    fn new(op: Op, operands: Vec<Self>, kind: Kind) -> Result<Self> {
        let nodes = || operands.iter().map(|operand| &*operand.0);
        let height = nodes().map(|node| node.height + 1).max().unwrap_or(0);
        if height > LONGEST_CHAIN {
            return Err(Error::BadProgram { reason: CHAIN_TOO_LONG });
        }
        let mut open_items: Vec<_> = nodes().flat_map(|node| &node.open_items).copied().collect();
        open_items.sort_unstable();
        open_items.dedup();
        match op {
            Op::Item { number } => open_items.push(number),
            Op::Map | Op::Filter | Op::Best { .. } => {
                open_items.retain(|&open| open != operands[0].item_number());
            }
            _ => {}
        }
        let of_array = |array: &AnyArray| (Some(array.device().clone()), Some(array.rows()));
        let (device, rows) = match &op {
            Op::Rows(array) => of_array(array),
            Op::Zipped(arrays) => of_array(&arrays[0]),
            Op::Lookup { values, .. } => (Some(values.device().clone()), operands[0].0.rows),
            _ => (nodes().find_map(|node| node.device.clone()), nodes().find_map(|node| node.rows)),
        };
        Ok(Self(Arc::new(Node { op, operands, kind, open_items, height, device, rows })))
    }

    fn item_number(&self) -> u64 {
        let Op::Item { number } = self.0.op else { unreachable!("it is an item") };
        number
    }
}

impl Kind {
    fn value_type(&self) -> Result<ValueType> {
        if let Self::Value(value_type) = self { Ok(*value_type) } else { Err(self.not("a value")) }
    }

    fn not(&self, expected: &str) -> Error {
        Error::ItemType { expected: expected.into(), found: self.to_string() }
    }
}

/// A value's type, or only the outermost of the others.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value(value_type) => value_type.name(),
            Self::Record(_) => "a record",
            Self::Maybe(_) => "something that may be missing",
            Self::Sequence(_) => "a sequence",
        })
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Term<{}>", self.kind())
    }
}
