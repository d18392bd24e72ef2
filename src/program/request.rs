//! Giving some results their memory, and running the passes that fill it.

use std::rc::Rc;

use super::builder::{Builder, Cause, Extent, FOREIGN_SEQUENCE, Items, Slot};
use super::dag::{Action, Domain, Id};
use super::pass::{Mode, Pass};
use super::plan::Plan;
use crate::device::{Address, Buffer};
use crate::error::checked_size;
use crate::rows::{FirstBad, Shape};
use crate::{DType, DeviceVector, Error, Offsets, Result};

/// A fault is reported as one word: its row, and then this many bits for its cause.
const CAUSE_BITS: u64 = 16;

pub struct Request {
    pub builder: Rc<Builder>,
    rows: usize,
    mode: Mode,
    writes: Vec<Id>,
    ragged: Vec<Ragged>,
    /// How many of the builder's slots for outputs are taken.
    slots: usize,
    waits: bool,
}

struct Ragged {
    count: Id,
    dtype: DType,
    /// The arguments for the addresses of its offsets, unless they are an input's, and of its values.
    offsets_at: Option<Id>,
    values_at: Id,
    offsets: Option<Offsets>,
    values: Option<Buffer>,
}

impl Request {
    pub fn new(builder: &Rc<Builder>, may_fuse: bool) -> Result<Self> {
        builder.first_error()?;
        let reason = "it has no input with rows";
        let rows = builder.rows.get().ok_or(Error::BadProgram { reason })?;
        Ok(Self::empty(builder, rows, Mode::choose(&builder.device, may_fuse), 0))
    }

    fn empty(builder: &Rc<Builder>, rows: usize, mode: Mode, slots: usize) -> Self {
        let (builder, writes, ragged) = (builder.clone(), Vec::new(), Vec::new());
        Self { builder, rows, mode, writes, ragged, slots, waits: false }
    }

    /// For a request that will not run, and so needs no memory.
    pub fn without_rows(self) -> Self {
        Self { rows: 0, ..self }
    }

    pub fn expect_own(&self, builder: &Rc<Builder>) -> Result<()> {
        let reason = FOREIGN_SEQUENCE;
        Rc::ptr_eq(builder, &self.builder).then_some(()).ok_or(Error::BadProgram { reason })
    }

    pub fn will_wait(&mut self, what: &'static str) -> Result<()> {
        self.waits = true;
        self.builder.device.refuse_in_graph(what)
    }

    /// An argument for some memory that this run writes.
    pub fn output(&mut self, address: Address) -> Id {
        self.slots += 1;
        self.builder.slot(Slot::Output(self.slots), DType::U64, address)
    }

    /// # Safety
    /// The write stays within memory that only this request uses, and that lasts until it has run.
    pub unsafe fn write(&mut self, action: Action, domain: Domain, place: [Id; 2], value: Id) {
        self.writes.push(self.builder.dag.write(action, domain, place, value));
    }

    /// Memory that will have the value of each row in which the condition holds. Keep it until the run.
    pub fn per_row(&mut self, value: Id, condition: Id) -> Result<Buffer> {
        let (dtype, row) = (self.builder.dag.dtype(value), self.builder.dag.row());
        let values = self.allocate(dtype, self.rows)?;
        let base = self.output(values.address());
        // SAFETY: the memory is new and has a slot for each row. A request whose result is dropped
        // early has failed, and does not run.
        unsafe { self.write(Action::Store, Domain { nest: None, condition }, [base, row], value) };
        Ok(values)
    }

    /// A mask of the rows in which a value is `present`, and memory that will have it in those rows.
    /// Keep both until the run. Leaving the others out then waits.
    pub fn where_present(&mut self, present: Id, value: Id) -> Result<(DeviceVector<u8>, Buffer)> {
        self.will_wait("a program that leaves some rows' values out")?;
        let mask = self.per_row(present, self.builder.dag.always())?;
        Ok((DeviceVector::from_buffer(mask), self.per_row(value, present)?))
    }

    /// Asks for a ragged result. Returns the number to [take](Self::take_ragged) it by.
    pub fn ragged(&mut self, Items { mut domain, count, rank }: Items, value: Id) -> Result<usize> {
        let (builder, dag) = (self.builder.clone(), &self.builder.clone().dag);
        let (begin, offsets, offsets_at) = match builder.extent_with(count) {
            Some(Extent { begin, shape: Some(Shape::Ragged(offsets)), .. }) => {
                (begin, Some(offsets), None)
            }
            _ => {
                self.will_wait("a program whose ragged result has row lengths of its own")?;
                let sibling = self.ragged.iter().find(|other| other.count == count);
                let offsets_at =
                    sibling.and_then(|it| it.offsets_at).unwrap_or_else(|| self.output(0));
                let [begin, length] = builder.span_from(offsets_at);
                // The count is from another pass, and memory must not depend on their agreeing.
                domain.condition = dag.and(domain.condition, dag.less(rank, length));
                (begin, None, Some(offsets_at))
            }
        };
        let values_at = self.output(0);
        // SAFETY: `run` gives it a slot for each of the offsets' elements, and ranks stay in their rows.
        unsafe { self.write(Action::Store, domain, [values_at, dag.add(begin, rank)], value) };
        self.ragged.push(Ragged {
            count,
            dtype: dag.dtype(value),
            offsets_at,
            values_at,
            offsets,
            values: None,
        });
        Ok(self.ragged.len() - 1)
    }

    pub fn take_ragged(&mut self, number: usize) -> (Buffer, Offsets) {
        let Ragged { values, offsets, .. } = &mut self.ragged[number];
        values.take().zip(offsets.take()).expect("the request has run")
    }

    pub fn plan(mut self) -> Result<Plan> {
        self.check()?;
        let builder = &self.builder;
        let pass = Pass::new(builder, &self.writes, &self.writes, builder.rows.get().unwrap_or(0));
        let mode = pass.mode(&self.mode);
        let steps_on_gpu = builder.device.is_cuda() && !matches!(mode, Mode::Fused);
        let lists = builder.extents.borrow().iter().any(|extent| extent.shape.is_none());
        Ok(Plan { waits: self.waits || steps_on_gpu || lists, code: pass.code()?, mode })
    }

    pub fn run(&mut self) -> Result<()> {
        let first_fault = self.check()?;
        self.run_listings()?;
        self.run_writes()?;
        let Some(fault) = first_fault.map(|first| first.read()).transpose()?.flatten() else {
            return Ok(());
        };
        let (row, cause) = (fault >> CAUSE_BITS, fault % (1 << CAUSE_BITS));
        Err(match self.builder.causes.borrow()[cause - 1] {
            Cause::Overflow(dtype) => Error::Overflow { row, column: None, dtype: dtype.name() },
            Cause::DivisionByZero => Error::DivisionByZero { row, position: None },
            Cause::OutOfRange { call, at } => {
                let place = at.map_or(String::new(), |at| format!(" at {at}"));
                Error::OutOfRangeInProgram { row, input: format!("the `{call}`{place}") }
            }
        })
    }

    /// Adds a write that reports the first failed check, if the writes have any checks.
    fn check(&mut self) -> Result<Option<FirstBad>> {
        let (builder, dag) = (self.builder.clone(), &self.builder.clone().dag);
        builder.first_error()?;
        if builder.causes.borrow().is_empty() {
            return Ok(None);
        }
        let listed = builder.listings.borrow().iter().map(|it| it.items.count).collect::<Vec<_>>();
        let Some(fault) = dag.fault(&[listed, self.writes.clone()].concat()) else {
            return Ok(None);
        };
        self.will_wait("a program that checks an index, a divisor or an overflow")?;
        let first = FirstBad::new(&builder.device)?;
        let failing = Domain { nest: None, condition: dag.not_equal(fault, dag.zero(DType::U32)) };
        let report =
            dag.bitor(dag.shl(dag.row(), dag.u64(CAUSE_BITS)), dag.cast(fault, DType::U64));
        let place = [self.output(first.address()), dag.u64(0)];
        // SAFETY: that is the one word of a `FirstBad`, which the caller keeps until it has run.
        unsafe { self.write(Action::Report, failing, place, report) };
        Ok(Some(first))
    }

    /// Runs the listings that have not run yet, in order, since each may read earlier ones. The
    /// builder keeps them for later runs.
    fn run_listings(&mut self) -> Result<()> {
        let builder = self.builder.clone();
        for listing in builder.listings.borrow().iter() {
            if builder.extent_with(listing.length).is_some_and(|extent| extent.shape.is_some()) {
                continue;
            }
            self.will_wait("a program that zips, windows or combines long filtered rows")?;
            let mut request = Self::empty(&builder, self.rows, self.mode.clone(), self.slots);
            let number = request.ragged(listing.items, listing.place)?;
            request.run_writes()?;
            let (places, offsets) = request.take_ragged(number);
            builder.set(listing.addresses[0], offsets.bounds().address());
            builder.set(listing.addresses[1], places.address());
            builder.held.borrow_mut().push(places);
            for extent in
                builder.extents.borrow_mut().iter_mut().filter(|it| it.length == listing.length)
            {
                (extent.longest, extent.shape) =
                    (offsets.longest(), Some(Shape::Ragged(offsets.clone())));
            }
        }
        Ok(())
    }

    fn run_writes(&mut self) -> Result<()> {
        self.count_rows()?;
        for number in 0..self.ragged.len() {
            let Ragged { dtype, offsets, values_at, .. } = &self.ragged[number];
            let values = self.allocate(*dtype, offsets.as_ref().map_or(0, Offsets::elements))?;
            self.builder.set(*values_at, values.address());
            self.ragged[number].values = Some(values);
        }
        // SAFETY: every write has its memory by now, and the program still borrows its inputs.
        unsafe { Pass::new(&self.builder, &self.writes, &self.writes, self.rows).run(&self.mode) }
    }

    /// Finds the offsets of the ragged results that have none yet, in one pass.
    fn count_rows(&mut self) -> Result<()> {
        let mut counting = Self::empty(&self.builder, self.rows, self.mode.clone(), self.slots);
        let mut lengths: Vec<(Id, Buffer)> = Vec::new();
        for ragged in &self.ragged {
            if let Some(at) =
                ragged.offsets_at.filter(|&at| lengths.iter().all(|known| known.0 != at))
            {
                lengths.push((at, counting.per_row(ragged.count, self.builder.dag.always())?));
            }
        }
        if lengths.is_empty() {
            return Ok(());
        }
        // SAFETY: likewise.
        unsafe {
            Pass::new(&self.builder, &counting.writes, &self.writes, self.rows).run(&self.mode)?
        };
        for (at, lengths) in lengths {
            let offsets = Offsets::from_lengths(
                &self.builder.device,
                &DeviceVector::<u64>::from_buffer(lengths),
            )?;
            self.builder.set(at, offsets.bounds().address());
            for ragged in self.ragged.iter_mut().filter(|ragged| ragged.offsets_at == Some(at)) {
                ragged.offsets = Some(offsets.clone());
            }
        }
        Ok(())
    }

    fn allocate(&self, dtype: DType, len: usize) -> Result<Buffer> {
        let bytes = checked_size(len, dtype.bytes())?;
        Ok(Buffer::new::<u64>(&self.builder.device, bytes.div_ceil(size_of::<u64>()))?
            .truncated(bytes))
    }
}
