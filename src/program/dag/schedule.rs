//! Putting a job's nodes into loops and branches, for either way of running it.
//!
//! A value is hoisted out of every loop that it does not depend on, but stays behind the conditions
//! that guard its use. Folds and writes that can share a loop do.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dag, Domain, Id, Job, Op, Reduction};
use crate::ops::Function;
use crate::{Error, Result};

pub enum Step {
    Let(Id),
    If {
        condition: Id,
        body: Vec<Step>,
    },
    Loop {
        index: Id,
        body: Vec<Step>,
    },
    Start(Vec<Id>),
    /// One iteration of a fold or a write.
    Take(Id),
    /// Ends the folds, which gives them their values. It is in the same body as their `Start`.
    Finish(Vec<Id>),
}

#[derive(Clone, Copy)]
pub enum Strategy {
    /// One team runs the whole row, and has this many bytes of tables for each element.
    WholeRows { table_bytes: usize },
    /// Each outermost loop is cut into pieces, which know nothing of each other until it ends.
    Pieces,
}

pub struct Schedule {
    pub dag: Dag,
    pub steps: Vec<Step>,
    /// The job's size, and the steps that work it out.
    pub size: (Id, Vec<Step>),
    /// For pieces: each [`Op::Before`] of an outermost loop has its sum folded by an earlier one.
    pub totals: FxHashMap<Id, Id>,
    /// The loads that come before a row's loops, and arrive while those run.
    pub early: Vec<Id>,
}

impl Job {
    pub fn schedule(&self, strategy: Strategy) -> Result<Schedule> {
        let (dag, mut writes, size) = self.to_dag();
        if let Strategy::WholeRows { table_bytes } = strategy {
            writes = dag.tabulated(&writes, table_bytes);
        }
        let is_fold = |&id: &Id| matches!(dag.op(id), Op::Fold { .. });
        let (looped, once): (Vec<_>, Vec<_>) = writes
            .iter()
            .partition(|&&write| dag.op(write).domain().is_some_and(|of| of.nest.is_some()));
        let mut scheduler = Scheduler {
            dag: &dag,
            strategy,
            folds: dag.reachable(&writes).into_iter().filter(is_fold).collect(),
            looped,
            scopes: Vec::new(),
            totals: FxHashMap::default(),
        };
        let size = (size, scheduler.scoped(None, |scheduler| scheduler.demand(size))?);
        let is_early = |&id: &Id| {
            self.cost.degree <= 1
                && matches!(dag.op(id), Op::Load { at, .. } if dag.op(at) == Op::Row)
        };
        let early: Vec<_> = dag.reachable(&writes).into_iter().filter(is_early).collect();
        let steps = scheduler.scoped(None, |scheduler| {
            early.iter().try_for_each(|&load| scheduler.demand(load))?;
            scheduler.take_all(&once)?;
            let rest = std::mem::take(&mut scheduler.looped);
            scheduler.take_all(&rest)
        })?;
        let totals = scheduler.totals;
        Ok(Schedule { dag, steps, size, totals, early })
    }
}

struct Scheduler<'d> {
    dag: &'d Dag,
    strategy: Strategy,
    folds: Vec<Id>,
    /// The writes that have loops and are not scheduled yet.
    looped: Vec<Id>,
    /// The open scopes, from the outermost.
    scopes: Vec<Scope>,
    totals: FxHashMap<Id, Id>,
}

struct Scope {
    /// The loop's variable, or `None` for a branch or the row itself.
    index: Option<Id>,
    steps: Vec<Step>,
    ready: FxHashSet<Id>,
}

/// A fold or a write, and the loops and conditions that must still be entered to reach it.
type Path<'p> = (Id, &'p [Id]);

impl Scheduler<'_> {
    fn scoped(
        &mut self,
        index: Option<Id>,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<Step>> {
        self.scopes.push(Scope { index, steps: Vec::new(), ready: index.into_iter().collect() });
        fill(self)?;
        Ok(self.scopes.pop().expect("it was just pushed").steps)
    }

    fn innermost(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the row's scope is open")
    }

    fn is_ready(&self, id: Id) -> bool {
        matches!(self.dag.op(id), Op::Constant(_) | Op::Argument(_) | Op::Row)
            || self.scopes.iter().any(|scope| scope.ready.contains(&id))
    }

    fn demand(&mut self, id: Id) -> Result<()> {
        if self.is_ready(id) {
            return Ok(());
        }
        let inner = self.scopes.split_off(self.home_of(id) + 1);
        match self.dag.op(id) {
            Op::Index { .. } => {
                let reason = "a value is used outside the closure that was given its item";
                return Err(Error::BadProgram { reason });
            }
            Op::Fold { .. } => self.fold_with_others(id)?,
            op => {
                op.operands().try_for_each(|operand| self.demand(operand))?;
                self.demand_total(id)?;
                self.innermost().steps.push(Step::Let(id));
                self.innermost().ready.insert(id);
            }
        }
        self.scopes.extend(inner);
        Ok(())
    }

    /// The number of the scope that a value belongs in.
    fn home_of(&self, id: Id) -> usize {
        let facts = self.dag.facts(id);
        let matters = |index| facts.loops >> self.dag.depth_of(index) & 1 == 1;
        let own = self.scopes.iter().rposition(|scope| scope.index.is_some_and(matters));
        let branches =
            self.scopes[own.unwrap_or(0) + 1..].iter().take_while(|scope| scope.index.is_none());
        match (self.dag.op(id), own) {
            // A running sum must see every iteration, so it stays outside the loop's branches.
            (Op::Before { .. }, Some(own)) => own,
            // Behind a branch, a load could not start until the one before it had arrived.
            (Op::Load { .. }, Some(own)) if !facts.costly => own,
            _ => own.unwrap_or(0) + branches.count(),
        }
    }

    fn demand_total(&mut self, before: Id) -> Result<()> {
        let (dag, loops) = (self.dag, self.scopes.iter().filter(|scope| scope.index.is_some()));
        if let (Op::Before { index, value }, Strategy::Pieces, 1) =
            (dag.op(before), self.strategy, loops.count())
        {
            let total = dag.fold(Reduction::Sum, dag.domain(&[index], dag.always()), value);
            self.totals.insert(before, total);
            self.demand(total)?;
        }
        Ok(())
    }

    /// Schedules a fold, with the other folds and writes that can share its outermost loop.
    fn fold_with_others(&mut self, fold: Id) -> Result<()> {
        let dag = self.dag;
        let first_index = |id| dag.op(id).domain().and_then(|domain| dag.indices(domain).next());
        let (facts, index) = (dag.facts(fold), first_index(fold));
        let is_alike = |&other: &Id| {
            let its = dag.facts(other);
            (its.level, its.loops, first_index(other)) == (facts.level, facts.loops, index)
                && other != fold
                && !self.is_ready(other)
                && self.has_its_loops(other)
        };
        let folds: Vec<_> =
            [fold].into_iter().chain(self.folds.iter().copied().filter(is_alike)).collect();
        let unconditional = self.scopes.len() == 1;
        let joins = |write: &mut Id| {
            unconditional && first_index(*write) == index && dag.facts(*write).level <= facts.level
        };
        let members: Vec<_> =
            folds.iter().copied().chain(self.looped.extract_if(.., joins)).collect();

        self.innermost().steps.push(Step::Start(folds.clone()));
        self.take_all(&members)?;
        self.innermost().ready.extend(&folds);
        self.innermost().steps.push(Step::Finish(folds));
        Ok(())
    }

    /// Whether the loops that it depends on are the open ones.
    fn has_its_loops(&self, id: Id) -> bool {
        let needed = self.dag.facts(id).loops;
        let is_foreign = |&part: &Id| match self.dag.op(part) {
            Op::Index { depth, .. } => needed >> depth & 1 == 1 && !self.is_ready(part),
            _ => false,
        };
        needed == 0 || !self.dag.reachable(&[id]).iter().any(is_foreign)
    }

    fn take_all(&mut self, members: &[Id]) -> Result<()> {
        let domain = |&member: &Id| self.dag.op(member).domain().expect("it is a fold or a write");
        let paths: Vec<_> =
            members.iter().map(|member| self.path_through(domain(member))).collect();
        self.follow(members.iter().copied().zip(paths.iter().map(Vec::as_slice)).collect())
    }

    /// Opens the loops and branches along each path. Paths with a common prefix share them.
    fn follow(&mut self, mut paths: Vec<Path>) -> Result<()> {
        while let Some(&(member, path)) = paths.first() {
            let Some(&gate) = path.first() else {
                let skipped = 1 + usize::from(
                    self.dag.op(member).domain().is_some_and(|of| of.nest.is_some()),
                );
                self.dag
                    .op(member)
                    .operands()
                    .skip(skipped)
                    .try_for_each(|operand| self.demand(operand))?;
                self.innermost().steps.push(Step::Take(member));
                paths.remove(0);
                continue;
            };
            let alike = paths.extract_if(.., |(_, path)| path.first() == Some(&gate));
            let rest: Vec<_> = alike.map(|(member, path)| (member, &path[1..])).collect();
            let step = if let Op::Index { start, end, .. } = self.dag.op(gate) {
                self.demand(start)?;
                self.demand(end)?;
                Step::Loop {
                    index: gate,
                    body: self.scoped(Some(gate), |inner| inner.follow(rest))?,
                }
            } else {
                self.demand(gate)?;
                Step::If { condition: gate, body: self.scoped(None, |inner| inner.follow(rest))? }
            };
            self.innermost().steps.push(step);
        }
        Ok(())
    }

    /// The loops and conditions that lead into a domain. Each conjunct of its condition is tested
    /// as early as it can be. A costly one gets a branch of its own, so that the cheap ones guard
    /// it.
    fn path_through(&self, domain: Domain) -> Vec<Id> {
        let (dag, mut parts, mut path) = (self.dag, Vec::new(), Vec::new());
        self.split(domain.condition, &mut parts);
        let mut to_come =
            dag.indices(domain).fold(0, |all, index| all | 1u64 << dag.depth_of(index));
        for index in dag.indices(domain).map(Some).chain([None]) {
            let mut gates: Vec<Id> = Vec::new();
            for part in parts.extract_if(.., |part| dag.facts(*part).loops & to_come == 0) {
                match gates.last_mut() {
                    Some(gate) if !dag.facts(part).costly => *gate = dag.and(*gate, part),
                    _ => gates.push(part),
                }
            }
            path.extend(gates.into_iter().chain(index));
            to_come &= to_come.wrapping_sub(1);
        }
        path
    }

    fn split(&self, condition: Id, parts: &mut Vec<Id>) {
        match self.dag.op(condition) {
            Op::Apply(Function::And, [a, b, _]) => {
                [a, b].into_iter().for_each(|part| self.split(part, parts))
            }
            _ if self.dag.is_always(condition) || parts.contains(&condition) => {}
            _ => parts.push(condition),
        }
    }
}
