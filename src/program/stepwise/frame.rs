//! A batch of lanes, and finding a value for them.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::columns::Column;
use crate::Result;
use crate::program::dag::{Id, Op};

/// What a loop's batches share.
pub struct Loop {
    pub index: Id,
    /// For each outer lane: the number of its first iteration, and what to add to an iteration's
    /// number to get the loop's variable.
    pub firsts: Column,
    pub shifts: Column,
    /// For an outer value: its sum with `shifts`, if that is the same in every lane.
    pub common_shifts: RefCell<FxHashMap<Id, Option<u64>>>,
    /// For each [`Op::Before`], the sum over all lanes so far, and what that was as each loop began.
    pub sums: RefCell<FxHashMap<Id, (u64, Column)>>,
}

/// Some lanes, and the values that they have so far.
pub struct Frame<'f> {
    pub len: usize,
    /// The frame that it came from, and each lane's number there.
    pub outer: Option<(&'f Frame<'f>, Column)>,
    /// For a branch: each lane's number in the frame around `outer`.
    further: OnceCell<Column>,
    /// For a loop's body: the loop, and the number of the first lane's iteration.
    pub iterations: Option<(&'f Loop, u64)>,
    values: RefCell<FxHashMap<Id, Column>>,
    /// Where a position's entries lie in the tables that have this leader.
    pub entries: RefCell<FxHashMap<[Id; 2], Column>>,
}

impl<'f> Frame<'f> {
    pub fn new(
        len: usize,
        outer: Option<(&'f Self, Column)>,
        iterations: Option<(&'f Loop, u64)>,
    ) -> Self {
        const USUAL_VALUES: usize = 28;
        let values = FxHashMap::with_capacity_and_hasher(USUAL_VALUES, Default::default()).into();
        Self {
            len,
            outer,
            further: OnceCell::new(),
            iterations,
            values,
            entries: RefCell::default(),
        }
    }

    pub fn set(&self, id: Id, column: Column) {
        self.values.borrow_mut().insert(id, column);
    }

    pub fn forget(&self, ids: &[Id]) {
        let mut values = self.values.borrow_mut();
        ids.iter().for_each(|id| drop(values.remove(id)));
    }

    pub fn has_index(&self, id: Id) -> bool {
        self.iterations.is_some_and(|(of, _)| of.index == id)
    }

    pub fn has(&self, id: Id) -> bool {
        self.has_index(id) || self.values.borrow().contains_key(&id)
    }
}

impl Evaluator<'_> {
    /// The bits of a constant or an argument.
    pub fn bits(&self, id: Id) -> Option<u64> {
        match self.nodes[id.number()].op {
            Op::Constant(bits) => Some(bits),
            Op::Argument(number) => Some(self.arguments[number as usize]),
            _ => None,
        }
    }

    pub fn value(&self, frame: &Frame, id: Id) -> Result<Column> {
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
        let column =
            if frame.has_index(id) { self.index(frame)? } else { self.inherited(frame, id)? };
        frame.set(id, column.clone());
        Ok(column)
    }

    fn inherited(&self, frame: &Frame, id: Id) -> Result<Column> {
        let (outer, lanes) = frame.outer.as_ref().expect("the schedule has worked it out");
        let is_open = self.folds.contains_key(&id) || self.tables.contains_key(&id);
        let bytes = if is_open { size_of::<u64>() } else { self.dtype(id).bytes() };
        let gather =
            |from, lanes| self.machine.gather(bytes, &self.value(from, id)?, lanes, frame.len);
        // A branch gathers from two frames up if its outer frame lacks the value, since that frame
        // has more lanes and may never need it.
        match outer.outer.as_ref().filter(|_| frame.iterations.is_none() && !outer.has(id)) {
            None => gather(outer, lanes),
            Some((further, its_lanes)) => match frame.further.get() {
                Some(lanes) => gather(further, lanes),
                None => {
                    let lanes =
                        self.machine.gather(size_of::<u64>(), its_lanes, lanes, frame.len)?;
                    gather(further, frame.further.get_or_init(|| lanes))
                }
            },
        }
    }
}
