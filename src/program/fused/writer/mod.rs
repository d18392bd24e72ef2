//! Writing a schedule's steps as CUDA C++. No text of a user's is in it.

mod values;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::weight::{batch_of, loaded_ahead};
use crate::DType;
use crate::program::dag::{Action, Dag, Id, Node, Op, Reduction, Schedule, Step};

/// Values whose rows lie end to end.
#[derive(PartialEq)]
pub struct Ragged {
    pub dtype: DType,
    /// The addresses of its values and its offsets.
    pub values: String,
    pub offsets: String,
}

pub struct Writer<'s> {
    schedule: &'s Schedule,
    dag: &'s Dag,
    pub text: String,
    indent: usize,
    /// How many loops are open, and how many outermost ones there have been.
    depth: usize,
    pub loops: usize,
    /// How many branches are open.
    branches: usize,
    /// Whether the loads of a batched iteration are being written. That iteration may lie past the
    /// loop's end.
    is_ahead: bool,
    /// Where a piece keeps each fold of an outermost loop, and how many it keeps.
    slots: FxHashMap<Id, usize>,
    pub folds: usize,
    /// The variable that holds each [`Op::Before`]'s running sum.
    sums: FxHashMap<Id, String>,
    /// The address of each array of tallies.
    pub tallies: Vec<String>,
    /// The results that are gathered in a window of shared memory, and how many may be.
    pub windows: Vec<Ragged>,
    pub most_windows: usize,
    /// The inputs that every row reads whole.
    pub streams: Vec<Ragged>,
    pub leader_writes: bool,
}

impl<'s> Writer<'s> {
    pub fn new(schedule: &'s Schedule, indent: usize) -> Self {
        Self {
            schedule,
            dag: &schedule.dag,
            text: String::new(),
            indent,
            depth: 0,
            loops: 0,
            is_ahead: false,
            slots: FxHashMap::default(),
            folds: 0,
            sums: FxHashMap::default(),
            tallies: Vec::new(),
            windows: Vec::new(),
            most_windows: 0,
            streams: Vec::new(),
            branches: 0,
            leader_writes: false,
        }
    }

    pub fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.text, "{:1$}{line}", "", 2 * self.indent).expect("a string takes any text");
    }

    fn block(&mut self, steps: &[Step]) {
        self.indent += 1;
        self.steps(steps);
        self.indent -= 1;
    }

    pub fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                &Step::Let(id) => self.define(id),
                Step::If { condition, body } => {
                    self.line(format_args!("if ({}) {{", self.value(*condition)));
                    self.branches += 1;
                    self.block(body);
                    self.branches -= 1;
                    self.line(format_args!("}}"));
                }
                Step::Loop { index, body } => self.loop_over(*index, body),
                Step::Start(folds) => folds.iter().for_each(|&fold| self.start(fold)),
                &Step::Take(member) => self.take(member),
                Step::Finish(folds) => folds.iter().for_each(|&fold| self.finish(fold)),
            }
        }
    }

    fn loop_over(&mut self, index: Id, body: &[Step]) {
        let is_before = |step: &Step| match *step {
            Step::Let(id) if matches!(self.dag.op(id), Op::Before { .. }) => Some(id),
            _ => None,
        };
        for before in body.iter().filter_map(is_before).collect::<Vec<_>>() {
            let fold = self.schedule.totals.get(&before).map(|total| self.slots[total]);
            let first = fold.map_or("0".into(), |fold| format!("team.template earlier<{fold}>()"));
            let name = format!("sum{}", self.text.len());
            self.line(format_args!("u64 {name} = {first};"));
            self.sums.insert(before, name);
        }
        let ([start, end], i) = (self.dag.range_of(index).map(|id| self.value(id)), index.number());
        self.depth += 1;
        if self.depth > 1 {
            self.line(format_args!("for (Index i{i} = {start}; i{i} < Index({end}); i{i}++) {{"));
            self.block(body);
            self.line(format_args!("}}"));
        } else {
            self.outermost_loop(&format!("i{i}"), &end, body);
        }
        self.depth -= 1;
    }

    /// Writes a loop whose iterations the team shares.
    pub fn outermost_loop(&mut self, index: &str, end: &str, body: &[Step]) {
        let (mut merged, first_fold) = (String::new(), self.folds);
        for fold in self.own_folds(body) {
            self.slots.insert(fold, self.folds);
            self.folds += 1;
            merged += &format!(", fold{}", fold.number());
        }
        let batch = batch_of(self.dag, body);
        let call = format!("if (!team.template loop<{batch}, {first_fold}>({end}, [&]");
        if batch == 1 {
            self.line(format_args!("{call}(Index {index}) {{"));
            self.block(body);
        } else {
            self.line(format_args!("{call}(u64 {index}, bool counts) {{"));
            self.loads_and_the_rest(index, body);
        }
        self.line(format_args!("}}{merged})) return;"));
        self.loops += 1;
    }

    fn loads_and_the_rest(&mut self, index: &str, body: &[Step]) {
        (self.indent, self.is_ahead) = (self.indent + 1, true);
        let (ahead, mut copied) = (loaded_ahead(self.dag, body), index.to_owned());
        for &id in &ahead {
            self.define(id);
            copied += &format!(", {}", self.value(id));
        }
        self.is_ahead = false;
        self.line(format_args!("return [&, {copied}] {{"));
        for step in body.iter().filter(|step| !matches!(step, Step::Let(id) if ahead.contains(id)))
        {
            self.block(std::slice::from_ref(step));
        }
        self.line(format_args!("}};"));
        self.indent -= 1;
    }

    /// The folds over the whole row that these steps feed.
    fn own_folds(&self, steps: &[Step]) -> Vec<Id> {
        let of_step = |step: &Step| match *step {
            Step::If { ref body, .. } | Step::Loop { ref body, .. } => self.own_folds(body),
            Step::Take(id) => match self.dag.op(id) {
                Op::Fold { reduction, .. }
                    if reduction != Reduction::Table && self.dag.facts(id).loops == 0 =>
                {
                    vec![id]
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        steps.iter().flat_map(of_step).collect()
    }

    fn start(&mut self, fold: Id) {
        let Op::Fold { reduction, value, .. } = self.dag.op(fold) else {
            unreachable!("it is a fold")
        };
        let (dtype, number) = (self.dag.dtype(value), fold.number());
        if reduction == Reduction::Table {
            self.line(format_args!(
                "{dtype}* const v{number} = team.template table<{dtype}, BY_THREAD, {number}>();"
            ));
        } else {
            self.line(format_args!("{reduction:?}Fold<{dtype}> fold{number};"));
        }
    }

    fn finish(&mut self, fold: Id) {
        let (Node { op, dtype }, number) = (self.dag.node(fold), fold.number());
        if let Op::Fold { reduction: Reduction::Table, .. } = op {
            return self.line(format_args!("team.wait();"));
        }
        self.line(format_args!("const {dtype} v{number} = fold{number}.result();"));
    }

    fn take(&mut self, member: Id) {
        let (Node { op, dtype }, number) = (self.dag.node(member), member.number());
        let effect = match op {
            Op::Fold { reduction: Reduction::Table, domain, value, .. } => {
                let index = self.dag.indices(domain).next().expect("it has a loop");
                format!("v{number}[i{}] = {}", index.number(), self.value(value))
            }
            Op::Fold { value, place, .. } => {
                format!("fold{number}.take({}, {})", self.value(value), self.value(place))
            }
            Op::Write { action, base, at, value, .. } => {
                let is_one = self.dag.op(value) == Op::Constant(1);
                let ragged = self.ragged(dtype, base, at).map(|(ragged, _)| ragged);
                let (base, value) = (format!("({dtype}*){}", self.value(base)), self.value(value));
                match action {
                    Action::Store => {
                        let base = match ragged.filter(|_| self.windows.len() < self.most_windows) {
                            Some(ragged) => format!("out{}", number_in(&mut self.windows, ragged)),
                            None => base,
                        };
                        format!("*({base} + {}) = {value}", self.offset(at))
                    }
                    Action::Report => format!("FirstBad{{{base}}}.report({value})"),
                    Action::Tally => {
                        let output = number_in(&mut self.tallies, base.clone());
                        match (self.depth, self.value(at)) {
                            (0, at) if is_one => format!("tallies({output}).count({base}, {at})"),
                            (_, at) => format!("tallies({output}).add({base}, {at}, {value})"),
                        }
                    }
                }
            }
            _ => unreachable!("it is a fold or a write"),
        };
        self.leader_writes |= self.depth == 0;
        let guard = if self.depth == 0 { "if (team.leads()) " } else { "" };
        self.line(format_args!("{guard}{effect};"));
    }
}

/// The position of an item in the list, to which it is added if it is new.
fn number_in<T: PartialEq>(known: &mut Vec<T>, item: T) -> usize {
    known.iter().position(|other| *other == item).unwrap_or_else(|| {
        known.push(item);
        known.len() - 1
    })
}
