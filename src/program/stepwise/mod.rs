//! Running a job one operation at a time, on a batch of lanes. A lane is a row, or one iteration of
//! the open loops in a row. Batches have a fixed size, so memory is bounded however long the loops
//! are.

mod columns;
mod cpu;
mod cuda;
mod folds;
mod frame;
mod liveness;
mod loops;
mod machine;

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::columns::Column;
use self::folds::States;
use self::frame::Frame;
use self::liveness::{LiveStep, with_liveness};
use self::machine::Machine;
use super::dag::{Action, Id, Node, Op, Reduction, Step, Strategy};
use super::pass::Pass;
use crate::ops::Function;
use crate::rows::join;
use crate::{DType, Result};

/// The fewest iterations of outermost loops in one CPU task, since each task must set up its own
/// columns.
const GRAIN: usize = 1 << 16;
const TASKS_PER_THREAD: usize = 8;

/// # Safety
/// As for [`Pass::run`].
pub unsafe fn run(pass: &Pass) -> Result<()> {
    if pass.device.is_cuda() {
        pass.device.refuse_in_graph("a program that runs step by step on a GPU")?;
    }
    let schedule = pass.job.schedule(Strategy::WholeRows { table_bytes: usize::MAX })?;
    let (row, steps) = (schedule.dag.row(), with_liveness(&schedule.dag, &schedule.steps));
    let (nodes, lanes) = (schedule.dag.to_vec(), Machine::lanes_on(&pass.device));
    let per_iteration = pass.longest.saturating_pow(pass.job.cost.degree.saturating_sub(1));
    let most_iterations = pass.total_size.saturating_mul(per_iteration).max(pass.rows);
    let task = |rows: Range<usize>| {
        let mut evaluator = Evaluator {
            machine: Machine::new(&pass.device, lanes.min(most_iterations.max(1)))?,
            nodes: &nodes,
            row,
            arguments: &pass.arguments,
            filled: RefCell::new(vec![None; nodes.len()]),
            folds: FxHashMap::default(),
            tables: FxHashMap::default(),
        };
        for first in rows.clone().step_by(evaluator.machine.lanes) {
            evaluator.rows(first..rows.end.min(first + evaluator.machine.lanes), &steps)?;
        }
        Ok(())
    };
    if pass.device.is_cuda() {
        return task(0..pass.rows);
    }
    let work_per_row = 1 + pass.total_size / pass.rows.max(1);
    let few = pass.rows / (TASKS_PER_THREAD * rayon::current_num_threads());
    share(0..pass.rows, GRAIN.div_ceil(work_per_row).max(few), &task)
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

/// Every value of a [`Reduction::Table`], in the order of its loop's iterations.
struct Table {
    entries: Column,
    /// The first of the tables that share a loop. Its value in a lane is where that lane's entries
    /// start.
    leader: Id,
}

struct Evaluator<'e> {
    machine: Machine,
    nodes: &'e [Node],
    arguments: &'e [u64],
    row: Id,
    /// Constants and arguments, for every lane.
    filled: RefCell<Vec<Option<Column>>>,
    /// The folds under way. Until one ends, its value in a lane is the number of the lane that owns
    /// it.
    folds: FxHashMap<Id, States>,
    tables: FxHashMap<Id, Table>,
}

impl Evaluator<'_> {
    fn rows(&mut self, rows: Range<usize>, steps: &[LiveStep]) -> Result<()> {
        let frame = Frame::new(rows.len(), None, None);
        frame.set(self.row, self.machine.arange(rows.start as u64, rows.len())?);
        self.steps(&frame, steps)
    }

    fn steps(&mut self, frame: &Frame, steps: &[LiveStep]) -> Result<()> {
        for LiveStep { step, body, dead_after } in steps {
            match *step {
                &Step::Let(id) => frame.set(id, self.compute(frame, id)?),
                Step::If { condition, .. } => {
                    match self.machine.kept(&self.value(frame, *condition)?, frame.len)? {
                        (_, 0) => {}
                        (lanes, len) => {
                            self.steps(&Frame::new(len, Some((frame, lanes)), None), body)?
                        }
                    }
                }
                Step::Loop { index, .. } => self.loop_over(frame, *index, body)?,
                Step::Start(folds) => self.start(frame, folds)?,
                &Step::Take(member) => self.take(frame, member)?,
                Step::Finish(folds) => {
                    folds.iter().try_for_each(|&fold| self.finish(frame, fold))?
                }
            }
            frame.forget(dead_after);
        }
        Ok(())
    }

    fn dtype(&self, id: Id) -> DType {
        self.nodes[id.number()].dtype
    }

    fn compute(&self, frame: &Frame, id: Id) -> Result<Column> {
        let (Node { op, dtype }, machine, len) =
            (self.nodes[id.number()], &self.machine, frame.len);
        let value = |id| self.value(frame, id);
        let load = |base, at: &Column, valid| {
            let valid = if self.bits(valid) == Some(1) { None } else { Some(value(valid)?) };
            // SAFETY: the front makes only loads that are in range where they are valid, of arrays
            // that the caller of `run` vouches for. A table lasts until it is made again.
            unsafe { machine.load(dtype.bytes(), base, at, valid.as_ref(), len) }
        };
        match op {
            Op::Load { base, at, valid } => {
                load(self.bits(base).expect("it is a number"), &value(at)?, valid)
            }
            Op::Entry { table, position, valid } => {
                let Table { ref entries, leader } = self.tables[&table];
                let known = frame.entries.borrow().get(&[leader, position]).cloned();
                let at = known
                    .map_or_else(|| machine.add(&value(leader)?, &value(position)?, len), Ok)?;
                frame.entries.borrow_mut().insert([leader, position], at.clone());
                load(entries.address(), &at, valid)
            }
            Op::Apply(Function::Add, [a, b, _])
                if let Some(first) = self.consecutive_sum(frame, a, b)? =>
            {
                machine.arange(first, len)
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

    /// The first lane's sum of two values, if the sums are known to be consecutive.
    fn consecutive_sum(&self, frame: &Frame, a: Id, b: Id) -> Result<Option<u64>> {
        match self.bits(b) {
            Some(bits) => {
                Ok(self.value(frame, a)?.consecutive_from.map(|first| first.wrapping_add(bits)))
            }
            None if frame.has_index(b) => self.consecutive_with(frame, a),
            None => Ok(None),
        }
    }

    /// Starts some folds, which all have the same outermost loop.
    fn start(&mut self, frame: &Frame, folds: &[Id]) -> Result<()> {
        let mut first_table = None;
        for &fold in folds {
            let op = |id: Id| self.nodes[id.number()].op;
            let Op::Fold { reduction, domain, value, .. } = op(fold) else {
                unreachable!("it is a fold")
            };
            let (machine, dtype) = (&self.machine, self.dtype(value));
            if reduction != Reduction::Table {
                self.folds.insert(fold, States::new(machine, reduction, dtype, frame.len)?);
                frame.set(fold, machine.counting.clone());
                continue;
            }
            if first_table.is_none() {
                let Some(Op::Nest { index, .. }) = domain.nest.map(op) else {
                    unreachable!("it has a loop")
                };
                let lengths = self.value(frame, self.range_of(index)[1])?;
                let (firsts, total) = machine.running_sum(&lengths, frame.len)?;
                frame.set(fold, firsts);
                first_table = Some((fold, total as usize));
            }
            let (leader, total) = first_table.expect("it was just set");
            self.tables
                .insert(fold, Table { entries: machine.column(dtype.bytes(), total)?, leader });
        }
        Ok(())
    }

    fn take(&self, frame: &Frame, member: Id) -> Result<()> {
        let (Node { op, dtype }, machine, len) =
            (self.nodes[member.number()], &self.machine, frame.len);
        let value = |id| self.value(frame, id);
        let (action, base, at, values) = match op {
            Op::Fold { reduction: Reduction::Table, value: entry, .. } => {
                let (_, first) = frame.iterations.expect("it is in its loop");
                (
                    Action::Store,
                    self.tables[&member].entries.address(),
                    machine.arange(first, len)?,
                    entry,
                )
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
        // SAFETY: a table has an entry for each iteration, and `run`'s caller vouches for the other
        // writes.
        unsafe { machine.write(action, dtype.bytes(), base, &at, &value(values)?, len) }
    }

    fn finish(&mut self, frame: &Frame, fold: Id) -> Result<()> {
        if let Some(states) = self.folds.remove(&fold) {
            frame.set(fold, states.results(&self.machine, frame.len)?);
        }
        Ok(())
    }
}
