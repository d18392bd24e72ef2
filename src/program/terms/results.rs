//! Running terms.

use std::marker::PhantomData;

use super::build::Replay;
use super::built::Built;
use super::{Kind, Term};
use crate::device::Buffer;
use crate::ops::{with_type, with_word};
use crate::program::dag::Domain;
use crate::program::front::Deferred;
use crate::program::histogram::Entries;
use crate::program::plan::Plan;
use crate::program::request::Request;
use crate::table::Values;
use crate::{
    AnyArray, AnyHistogram, Bins, DType, DeviceVector, Error, Flat, Number, Program, Result,
    ValueType,
};

/// What [`Program::eval_terms`] is to work out.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// A vector of a value, or of those that are there if it may be missing, or a ragged array of a
    /// sequence of values.
    Array(Term),
    /// A histogram of a record, which may be missing or come in a sequence. It has a value for each of
    /// one or two axes, and then perhaps a weight.
    Histogram(Term, Vec<Bins>),
}

/// What was [`Wanted`].
#[derive(Debug)]
#[allow(missing_docs, reason = "they are as in `Wanted`")]
pub enum Outcome {
    Array(AnyArray),
    Histogram(AnyHistogram),
}

impl Wanted {
    /// What it is made of.
    pub fn term(&self) -> &Term {
        let (Self::Array(term) | Self::Histogram(term, _)) = self;
        term
    }
}

impl Program<'_> {
    /// As [`eval`](Self::eval), for [`Term`]s.
    ///
    /// # Errors
    /// Those of `eval`, or [`Error::ItemType`] for a term of the wrong kind.
    pub fn eval_terms(self, wanted: &[Wanted]) -> Result<Vec<Outcome>> {
        let (mut request, deferred) = self.request(wanted, |request| request)?;
        request.run()?;
        deferred.into_iter().map(|deferred| deferred(&mut request)).collect()
    }

    /// As [`plan`](Self::plan), for [`Term`]s.
    ///
    /// # Errors
    /// Those of [`eval_terms`](Self::eval_terms) that take no run to find.
    pub fn plan_terms(self, wanted: &[Wanted]) -> Result<Plan> {
        self.request(wanted, Request::without_rows)?.0.plan()
    }

    /// Consumes the program, since that does not borrow the terms' arrays and so must not outlive
    /// them.
    fn request(
        self,
        wanted: &[Wanted],
        adjust: fn(Request) -> Request,
    ) -> Result<(Request, Vec<Deferred<Outcome>>)> {
        if wanted.iter().any(|wanted| !wanted.term().0.open_items.is_empty()) {
            return Err(Error::BadProgram {
                reason: "it uses an item outside the function that was given it",
            });
        }
        let Self { builder, first_row, may_fuse, .. } = self;
        builder
            .rows
            .set(builder.rows.get().or(wanted.iter().find_map(|wanted| wanted.term().0.rows)));
        let replay = Replay::new(Program {
            builder: builder.clone(),
            first_row,
            may_fuse,
            inputs: PhantomData,
        });
        let mut request = adjust(Request::new(&builder, may_fuse)?);
        let mut ask = |wanted: &Wanted| match wanted {
            Wanted::Array(term) => array(&mut request, term.kind(), replay.build(term)),
            Wanted::Histogram(term, axes) => {
                histogram(&mut request, term.kind(), replay.build(term), axes)
            }
        };
        let deferred = wanted.iter().map(&mut ask).collect::<Result<_>>()?;
        Ok((request, deferred))
    }
}

fn array(request: &mut Request, kind: &Kind, built: Built) -> Result<Deferred<Outcome>> {
    let (value_type, always) = (entry_of(kind).value_type()?, request.builder.dag.always());
    Ok(match kind {
        Kind::Sequence(_) => {
            let sequence = built.sequence();
            let (items, value) = sequence.walk.items(|position| (sequence.item)(position).value());
            let number = request.ragged(items, value)?;
            Box::new(move |request| {
                let (values, offsets) = request.take_ragged(number);
                AnyArray::from(vector(values, value_type)).nested_in(&[offsets]).map(Outcome::Array)
            })
        }
        Kind::Maybe(_) => {
            let (mask, all) =
                request.where_present(built.field(0).value(), built.field(1).value())?;
            let all = vector(all, value_type);
            Box::new(move |_| {
                let kept =
                    with_word!(all.dtype, W => all.like(all.view::<W, Flat>().filter(&mask)?));
                Ok(Outcome::Array(kept.into()))
            })
        }
        _ => {
            let values = vector(request.per_row(built.value(), always)?, value_type);
            Box::new(|_| Ok(Outcome::Array(values.into())))
        }
    })
}

fn histogram(
    request: &mut Request,
    kind: &Kind,
    built: Built,
    axes: &[Bins],
) -> Result<Deferred<Outcome>> {
    let fields = match entry_of(kind) {
        Kind::Record(fields) if matches!((axes.len(), fields.len()), (1, 1 | 2) | (2, 2 | 3)) => {
            fields
        }
        other => return Err(other.not("a value for each of one or two axes, and perhaps a weight")),
    };
    let types = fields.iter().map(Kind::value_type).collect::<Result<Vec<_>>>()?;
    let real = |weight: &ValueType| with_type!(weight.dtype(), T => <T as Number>::Real::DTYPE);
    let (total, builder) = (types.get(axes.len()).map(real), request.builder.clone());
    let entries = |entry: Built, domain| {
        let coordinates: Vec<_> = (0..axes.len()).map(|axis| entry.field(axis).value()).collect();
        let weight = total.map(|total| builder.dag.cast(entry.field(axes.len()).value(), total));
        Entries::new(&builder, domain, &coordinates, weight, axes)
    };
    let entries = match kind {
        Kind::Sequence(_) => {
            let sequence = built.sequence();
            sequence.walk.visit(|position, domain| entries((sequence.item)(position), domain))
        }
        Kind::Maybe(_) => {
            entries(built.field(1), Domain { nest: None, condition: built.field(0).value() })
        }
        _ => entries(built, Domain { nest: None, condition: builder.dag.always() }),
    };
    let histogram = entries.fill(request, axes.into(), total.unwrap_or(DType::U64))?;
    Ok(Box::new(|_| Ok(Outcome::Histogram(histogram))))
}

/// The kind of a result's entries: what is inside a sequence or a `Maybe`, or else the kind itself.
fn entry_of(kind: &Kind) -> &Kind {
    if let Kind::Sequence(entry) | Kind::Maybe(entry) = kind { entry } else { kind }
}

fn vector(memory: Buffer, value_type: ValueType) -> Values {
    let dtype = value_type.dtype();
    let mut values =
        with_word!(dtype, W => Values::new(DeviceVector::<W>::from_buffer(memory), dtype));
    values.is_mask = value_type == ValueType::Mask;
    values
}
