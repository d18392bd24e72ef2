//! Running a loop with a lane for each iteration. The iterations of all of a frame's lanes are
//! numbered consecutively.

use super::Evaluator;
use super::columns::Column;
use super::frame::{Frame, Loop};
use super::liveness::LiveStep;
use crate::ops::Function;
use crate::program::dag::{Action, Id, Op};
use crate::{DType, Result};

impl<'f> Frame<'f> {
    /// For a loop's frame: the loop, its first iteration, the outer frame, and each lane's number
    /// there.
    fn in_loop(&self) -> (&Loop, u64, &Self, &Column) {
        let ((of, first), (outer, parents)) =
            self.iterations.zip(self.outer.as_ref()).expect("it is a loop's");
        (of, first, outer, parents)
    }
}

impl Evaluator<'_> {
    pub fn range_of(&self, index: Id) -> [Id; 2] {
        let Op::Index { start, end, .. } = self.nodes[index.number()].op else {
            unreachable!("it is an index")
        };
        [start, end]
    }

    pub fn loop_over(&mut self, frame: &Frame, index: Id, body: &[LiveStep]) -> Result<()> {
        let [start, end] = self.range_of(index);
        let (starts, ends) = (self.value(frame, start)?, self.value(frame, end)?);
        let lengths = match self.bits(start) {
            Some(0) => ends,
            _ => self.machine.sub(&ends, &starts, frame.len)?,
        };
        let (firsts, total) = self.machine.running_sum(&lengths, frame.len)?;
        let shifts = self.machine.sub(&starts, &firsts, frame.len)?;
        let (common_shifts, sums) = Default::default();
        let this = Loop { index, firsts, shifts, common_shifts, sums };
        for first in (0..total).step_by(self.machine.lanes) {
            let len = (total - first).min(self.machine.lanes as u64) as usize;
            let parents = self.machine.parents(&this.firsts, frame.len, first, len)?;
            self.steps(&Frame::new(len, Some((frame, parents)), Some((&this, first))), body)?;
        }
        Ok(())
    }

    /// The variable of a frame's own loop.
    pub fn index(&self, frame: &Frame) -> Result<Column> {
        let ((of, first, _, parents), machine, len) = (frame.in_loop(), &self.machine, frame.len);
        machine.add(
            &machine.gather(8, &of.shifts, parents, len)?,
            &machine.arange(first, len)?,
            len,
        )
    }

    /// The first lane's sum of the loop's variable and `begin`, if those sums are consecutive
    /// across all lanes. They are for the elements of rows that lie end to end.
    pub fn consecutive_with(&self, frame: &Frame, begin: Id) -> Result<Option<u64>> {
        let ((of, first, outer, _), machine) = (frame.in_loop(), &self.machine);
        if outer.outer.is_some() || !outer.has(begin) {
            return Ok(None);
        }
        let known = of.common_shifts.borrow().get(&begin).copied();
        let shift = match known {
            Some(shift) => shift,
            None => machine.common(
                &machine.add(&of.shifts, &self.value(outer, begin)?, outer.len)?,
                outer.len,
            ),
        };
        of.common_shifts.borrow_mut().insert(begin, shift);
        Ok(shift.map(|shift| shift.wrapping_add(first)))
    }

    pub fn before(&self, frame: &Frame, id: Id, each: &Column) -> Result<Column> {
        let ((of, first, outer, parents), machine, len) =
            (frame.in_loop(), &self.machine, frame.len);
        let known = of.sums.borrow_mut().remove(&id);
        let (so_far, at_starts) =
            known.map_or_else(|| machine.column(8, outer.len).map(|new| (0, new)), Ok)?;
        let (sums, total) = machine.running_sum(each, len)?;
        let sums = machine.shifted(&sums, so_far, len)?;

        let (iterations, firsts) =
            (machine.arange(first, len)?, machine.gather(8, &of.firsts, parents, len)?);
        let is_first =
            machine.apply(Function::Equal, DType::U64, [&iterations, &firsts, &iterations], len)?;
        let (firsts, count) = machine.kept(&is_first, len)?;
        let [loops, starts] =
            [parents, &sums].map(|column| machine.gather(8, column, &firsts, count));
        // SAFETY: it has a word for each of the outer lanes, which `parents` number.
        unsafe { machine.write(Action::Store, 8, at_starts.address(), &loops?, &starts?, count)? };
        let starts = machine.gather(8, &at_starts, parents, len)?;
        of.sums.borrow_mut().insert(id, (so_far + total, at_starts));
        machine.sub(&sums, &starts, len)
    }
}
