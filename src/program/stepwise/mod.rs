//! Running a job one operation at a time, on a batch of lanes. A lane is a row, or one turn of the
//! open loops in a row. Batches have a fixed size, so memory is bounded however many turns there are.

mod cpu;
mod cuda;
mod folds;
mod machine;

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::folds::States;
use self::machine::{Column, Machine};
use super::dag::{Action, Id, Node, Op, Reduction, Step, Strategy};
use super::pass::Pass;
use crate::ops::Function;
use crate::rows::join;
use crate::{DType, Result};

/// About the turns of outermost loops in one task of the CPU's.
const GRAIN: usize = 1 << 16;

/// # Safety
/// As for [`Pass::run`].
pub unsafe fn run(pass: &Pass) -> Result<()> {
    if pass.device.is_cuda() {
        pass.device.refuse_in_graph("a program that runs step by step on a GPU")?;
    }
    let schedule = pass.job.schedule(Strategy::WholeRows { table_bytes: usize::MAX })?;
    let row = schedule.dag.row();
    let (nodes, lanes) = (schedule.dag.to_vec(), Machine::lanes_on(&pass.device));
    let per_turn = pass.longest.saturating_pow(pass.job.cost.degree.saturating_sub(1));
    let most_turns = pass.total_size.saturating_mul(per_turn).max(pass.rows);
    let task = |rows: Range<usize>| {
        let mut evaluator = Evaluator {
            machine: Machine::new(&pass.device, lanes.min(most_turns.max(1)))?,
            nodes: &nodes,
            row,
            arguments: &pass.arguments,
            filled: RefCell::new(vec![None; nodes.len()]),
            folds: FxHashMap::default(),
        };
        for first in rows.clone().step_by(evaluator.machine.lanes) {
            evaluator
                .rows(first..rows.end.min(first + evaluator.machine.lanes), &schedule.steps)?;
        }
        Ok(())
    };
    if pass.device.is_cuda() {
        return task(0..pass.rows);
    }
    let work_per_row = 1 + pass.total_size / pass.rows.max(1);
    share(0..pass.rows, GRAIN.div_ceil(work_per_row), &task)
}

fn share(
    rows: Range<usize>,
    grain: usize,
    task: &(dyn Fn(Range<usize>) -> Result<()> + Sync),
) -> Result<()> {
    if rows.len() <= grain {
        return task(rows);
    }
    let middle = rows.start.midpoint(rows.end);
    let (a, b) =
        join(|| share(rows.start..middle, grain, task), || share(middle..rows.end, grain, task));
    a.and(b)
}

/// Some lanes, and the values that they have so far.
struct Frame<'f> {
    len: usize,
    /// The frame that it came from, and each lane's number there.
    outer: Option<(&'f Frame<'f>, Column)>,
    values: RefCell<FxHashMap<Id, Column>>,
    tables: RefCell<Vec<Column>>,
    /// If its lanes are a loop's turns.
    turns: Option<&'f Turns>,
}

/// What a loop's batches pass on to each other.
#[derive(Default)]
struct Turns {
    /// The number of each lane's turn within its loop.
    numbers: RefCell<Option<Column>>,
    /// For each [`Op::Before`], the sum over all lanes so far, and what that was as each loop began.
    sums: RefCell<FxHashMap<Id, (u64, Column)>>,
}

impl<'f> Frame<'f> {
    fn new(len: usize, outer: Option<(&'f Frame<'f>, Column)>, turns: Option<&'f Turns>) -> Self {
        Self { len, outer, values: RefCell::default(), tables: RefCell::default(), turns }
    }

    fn set(&self, id: Id, column: Column) {
        self.values.borrow_mut().insert(id, column);
    }
}

struct Evaluator<'e> {
    machine: Machine,
    nodes: &'e [Node],
    arguments: &'e [u64],
    row: Id,
    /// Constants and arguments, for every lane.
    filled: RefCell<Vec<Option<Column>>>,
    /// Those under way. Until one ends, its value in a lane is the number of the lane that owns it.
    folds: FxHashMap<Id, States>,
}

impl Evaluator<'_> {
    fn rows(&mut self, rows: Range<usize>, steps: &[Step]) -> Result<()> {
        let frame = Frame::new(rows.len(), None, None);
        frame.set(
            self.row,
            self.machine.shifted(&self.machine.counting, rows.start as u64, rows.len())?,
        );
        self.steps(&frame, steps)
    }

    fn steps(&mut self, frame: &Frame, steps: &[Step]) -> Result<()> {
        for step in steps {
            match step {
                &Step::Let(id) => frame.set(id, self.compute(frame, id)?),
                Step::If { condition, body } => {
                    match self.machine.kept(&self.value(frame, *condition)?, frame.len)? {
                        (_, 0) => {}
                        (lanes, len) => {
                            self.steps(&Frame::new(len, Some((frame, lanes)), None), body)?
                        }
                    }
                }
                Step::Loop { index, body } => self.loop_over(frame, *index, body)?,
                Step::Start(folds) => folds.iter().try_for_each(|&fold| self.start(frame, fold))?,
                &Step::Take(member) => self.take(frame, member)?,
                Step::Finish(folds) => {
                    folds.iter().try_for_each(|&fold| self.finish(frame, fold))?
                }
            }
        }
        Ok(())
    }

    fn bits(&self, id: Id) -> Option<u64> {
        match self.nodes[id.number()].op {
            Op::Constant(bits) => Some(bits),
            Op::Argument(number) => Some(self.arguments[number as usize]),
            _ => None,
        }
    }

    fn dtype(&self, id: Id) -> DType {
        self.nodes[id.number()].dtype
    }

    fn value(&self, frame: &Frame, id: Id) -> Result<Column> {
        if let Some(bits) = self.bits(id) {
            return match &mut self.filled.borrow_mut()[id.number()] {
                Some(column) => Ok(column.clone()),
                none => Ok(none
                    .insert(self.machine.filled(self.dtype(id), bits, self.machine.lanes)?)
                    .clone()),
            };
        }
        if let Some(column) = frame.values.borrow().get(&id) {
            return Ok(column.clone());
        }
        let (outer, lanes) = frame.outer.as_ref().expect("the schedule has worked it out");
        let bytes = if self.folds.contains_key(&id) || self.is_table(id) {
            8
        } else {
            self.dtype(id).bytes()
        };
        let column = self.machine.gather(bytes, &self.value(outer, id)?, lanes, frame.len)?;
        frame.set(id, column.clone());
        Ok(column)
    }

    fn is_table(&self, id: Id) -> bool {
        matches!(self.nodes[id.number()].op, Op::Fold { reduction: Reduction::Table, .. })
    }

    fn compute(&self, frame: &Frame, id: Id) -> Result<Column> {
        let (Node { op, dtype }, machine, len) =
            (self.nodes[id.number()], &self.machine, frame.len);
        let value = |id| self.value(frame, id);
        let load = |base, at: &Column, valid| {
            let valid = if self.bits(valid) == Some(1) { None } else { Some(value(valid)?) };
            // SAFETY: the front makes only loads that are in range where they are valid, of arrays
            // that the caller of `run` vouches for. A table lasts as long as its frame.
            unsafe { machine.load(dtype.bytes(), base, at, valid.as_ref(), len) }
        };
        match op {
            Op::Load { base, at, valid } => {
                load(self.bits(base).expect("it is a number"), &value(at)?, valid)
            }
            Op::Entry { table, position, valid } => {
                load(0, &machine.add(&value(table)?, &value(position)?, len)?, valid)
            }
            Op::Apply(function, [a, b, c]) => {
                machine.apply(function, self.dtype(a), [&value(a)?, &value(b)?, &value(c)?], len)
            }
            Op::Cast(from) => machine.cast(&value(from)?, [self.dtype(from), dtype], len),
            Op::Bits(same) | Op::Found { position: same, .. } => value(same),
            Op::Select { condition, if_set, otherwise } => machine.select(
                dtype,
                [&value(condition)?, &value(if_set)?, &value(otherwise)?],
                len,
            ),
            Op::Before { value: each, .. } => self.before(frame, id, &value(each)?),
            _ => unreachable!("it has no `Let`"),
        }
    }

    fn before(&self, frame: &Frame, id: Id, each: &Column) -> Result<Column> {
        let (machine, len) = (&self.machine, frame.len);
        let ((outer, parents), turns) =
            frame.outer.as_ref().zip(frame.turns).expect("it is in a loop");
        let known = turns.sums.borrow_mut().remove(&id);
        let (so_far, at_starts) =
            known.map_or_else(|| machine.column(8, outer.len).map(|new| (0, new)), Ok)?;
        let (sums, total) = machine.running_sum(each, len)?;
        let sums = machine.shifted(&sums, so_far, len)?;

        let (numbers, zeros) = (
            turns.numbers.borrow().clone().expect("it is set"),
            machine.filled(DType::U64, 0, len)?,
        );
        let (firsts, count) = machine.kept(
            &machine.apply(Function::Equal, DType::U64, [&numbers, &zeros, &zeros], len)?,
            len,
        )?;
        let [loops, starts] =
            [parents, &sums].map(|column| machine.gather(8, column, &firsts, count));
        // SAFETY: it has a word for each of the outer lanes, which `parents` number.
        unsafe { machine.write(Action::Store, 8, at_starts.address(), &loops?, &starts?, count)? };
        let starts = machine.gather(8, &at_starts, parents, len)?;
        turns.sums.borrow_mut().insert(id, (so_far + total, at_starts));
        machine.apply(Function::Sub, DType::U64, [&sums, &starts, &sums], len)
    }

    fn loop_over(&mut self, frame: &Frame, index: Id, body: &[Step]) -> Result<()> {
        let Op::Index { start, end, .. } = self.nodes[index.number()].op else {
            unreachable!("it is an index")
        };
        let (mut lengths, from_zero) = (self.value(frame, end)?, self.bits(start) == Some(0));
        if !from_zero {
            let starts = self.value(frame, start)?;
            lengths = self.machine.apply(
                Function::Sub,
                DType::U64,
                [&lengths, &starts, &starts],
                frame.len,
            )?;
        }
        let ((firsts, total), turns) =
            (self.machine.running_sum(&lengths, frame.len)?, Turns::default());
        for first in (0..total).step_by(self.machine.lanes) {
            let len = (total - first).min(self.machine.lanes as u64) as usize;
            let [parents, numbers] = self.machine.number_turns(&firsts, frame.len, first, len)?;
            turns.numbers.replace(Some(numbers.clone()));
            let inner = Frame::new(len, Some((frame, parents)), Some(&turns));
            inner.set(
                index,
                match from_zero {
                    true => numbers,
                    false => self.machine.add(&self.value(&inner, start)?, &numbers, len)?,
                },
            );
            self.steps(&inner, body)?;
        }
        Ok(())
    }

    fn start(&mut self, frame: &Frame, fold: Id) -> Result<()> {
        let Op::Fold { reduction, domain, value, .. } = self.nodes[fold.number()].op else {
            unreachable!("it is a fold")
        };
        let dtype = self.dtype(value);
        if reduction != Reduction::Table {
            self.folds.insert(fold, States::new(&self.machine, reduction, dtype, frame.len)?);
            frame.set(fold, self.machine.counting.clone());
            return Ok(());
        }
        // Its value is where each lane's entries start, counted from address zero.
        let (_, end) = self.table_loop(domain.nest);
        let (firsts, total) = self.machine.running_sum(&self.value(frame, end)?, frame.len)?;
        let entries = self.machine.column(dtype.bytes(), total as usize)?;
        frame.set(
            fold,
            self.machine.shifted(&firsts, entries.address() / dtype.bytes() as u64, frame.len)?,
        );
        frame.tables.borrow_mut().push(entries);
        Ok(())
    }

    /// The variable of a table's loop, and its end.
    fn table_loop(&self, nest: Option<Id>) -> (Id, Id) {
        let op = |id: Id| self.nodes[id.number()].op;
        let Some(Op::Nest { index, .. }) = nest.map(op) else { unreachable!("it has a loop") };
        let Op::Index { end, .. } = op(index) else { unreachable!("it is an index") };
        (index, end)
    }

    fn take(&self, frame: &Frame, member: Id) -> Result<()> {
        let (Node { op, dtype }, machine, len) =
            (self.nodes[member.number()], &self.machine, frame.len);
        let value = |id| self.value(frame, id);
        let (action, base, at, values) = match op {
            Op::Fold { reduction: Reduction::Table, domain, value: entry, .. } => {
                let at =
                    machine.add(&value(member)?, &value(self.table_loop(domain.nest).0)?, len)?;
                (Action::Store, 0, at, entry)
            }
            Op::Fold { value: each, place, .. } => {
                return self.folds[&member].take(
                    machine,
                    [&value(member)?, &value(each)?, &value(place)?],
                    len,
                );
            }
            Op::Write { action, base, at, value: values, .. } => {
                (action, self.bits(base).expect("it is a number"), value(at)?, values)
            }
            _ => unreachable!("it is a fold or a write"),
        };
        // SAFETY: a table has an entry for each turn, and `run`'s caller vouches for the other writes.
        unsafe { machine.write(action, dtype.bytes(), base, &at, &value(values)?, len) }
    }

    fn finish(&mut self, frame: &Frame, fold: Id) -> Result<()> {
        if let Some(states) = self.folds.remove(&fold) {
            frame.set(fold, states.results(&self.machine, frame.len)?);
        }
        Ok(())
    }
}
