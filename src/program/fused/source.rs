//! Writing a job as CUDA C++, for `kernels/programs/program.cuh` to run. No text of a user's is in it.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::sharing::{Limits, MOST_PIECES};
use crate::Result;
use crate::device::tuning::THREADS;
use crate::program::dag::{Action, Dag, Id, Job, Node, Op, Reduction, Schedule, Step, Strategy};

/// A block's shared memory for tables, and the words of it for tallies.
const TABLE_BYTES: usize = 36 << 10;
const TALLY_WORDS: usize = 2048;
/// The turns of a light loop whose loads go out together.
const BATCH: usize = 4;

pub struct Source {
    pub text: String,
    pub stages: usize,
    pub folds: usize,
    pub has_tallies: bool,
}

/// What happens in each row, for people to read.
pub fn row_code(job: &Job) -> Result<String> {
    let schedule = job.schedule(whole_rows(job))?;
    let mut writer = Writer::new(&schedule, 0);
    writer.steps(&schedule.steps);
    Ok(writer.text)
}

fn whole_rows(job: &Job) -> Strategy {
    let entries = THREADS * Limits::of(job.cost).by_thread;
    Strategy::WholeRows { table_bytes: if job.cost.degree > 1 { TABLE_BYTES / entries } else { 0 } }
}

impl Source {
    pub fn new(job: &Job, in_pieces: bool) -> Result<Self> {
        let schedule = job.schedule(if in_pieces { Strategy::Pieces } else { whole_rows(job) })?;
        let (mut size, mut run) = (Writer::new(&schedule, 2), Writer::new(&schedule, 2));
        size.steps(&schedule.size.1);
        size.line(format_args!("return {};", size.value(schedule.size.0)));
        run.steps(&schedule.steps);

        let Writer { loops, tallies, .. } = &run;
        let for_tallies = |call: fn(usize, &str) -> String| -> String {
            tallies.iter().enumerate().map(|(number, base)| call(number, base)).collect()
        };
        let barrier = if tallies.is_empty() { "" } else { " __syncthreads();" };
        let Limits { by_thread, by_team, by_warp, piece } = Limits::of(job.cost);
        let text = format!(
            "#include \"program.cuh\"
using namespace serrate;

struct Program {{
  static constexpr u32 BY_THREAD = {by_thread}, BY_TEAM = {by_team}, BY_WARP = {by_warp};
  static constexpr u32 PIECE = {piece}, MOST_PIECES = {MOST_PIECES}, LOOPS = {loops}, BATCH = {batch};
  u64 words[{words}];

  template <class T> INLINE T argument(u32 k) const {{ return bit_cast<T>(Bits<T>(words[k])); }}
  static INLINE auto& tallies(u32 k) {{ __shared__ Tallies<{room}> all[{outputs}]; return all[k]; }}
  INLINE void clear() const {{{clear}{barrier} }}
  INLINE void flush() const {{{barrier}{flush} }}

  INLINE u64 size(u64 row) const {{
{size}  }}

  template <class Team>
  INLINE void run(Team team, u64 row) const {{
    using Index = typename Team::Index;
{run}  }}
}};

UNTYPED_KERNEL(program, THREADS, {blocks})(Program program, Sharing sharing) {{ {kernel}(program, sharing); }}
",
            batch = if is_light(&schedule.dag, &schedule.steps) { BATCH } else { 1 },
            blocks = if job.cost.degree > 1 || job.cost.has_long_function { 4 } else { 6 },
            words = job.arguments() + 1,
            room = (TALLY_WORDS / tallies.len().max(1)).next_multiple_of(4),
            outputs = tallies.len().max(1),
            clear = for_tallies(|number, _| format!(" tallies({number}).clear();")),
            flush = for_tallies(|number, base| format!(" tallies({number}).flush({base});")),
            size = size.text,
            run = run.text,
            kernel = if in_pieces { "run_pieces" } else { "run_rows" },
        );
        Ok(Self {
            text,
            stages: loops + usize::from(run.leader_writes),
            folds: run.folds.1,
            has_tallies: !tallies.is_empty(),
        })
    }
}

/// Whether memory, and not arithmetic, is what these steps wait for.
fn is_light(dag: &Dag, steps: &[Step]) -> bool {
    steps.iter().all(|step| match step {
        Step::Let(id) => match dag.op(*id) {
            Op::Apply(function, _) => !function.is_long(),
            op => !matches!(op, Op::Before { .. }),
        },
        Step::If { body, .. } => is_light(dag, body),
        Step::Loop { .. } => false,
        _ => true,
    })
}

struct Writer<'s> {
    schedule: &'s Schedule,
    dag: &'s Dag,
    text: String,
    indent: usize,
    /// How many loops are open, and how many outermost ones there have been.
    depth: usize,
    loops: usize,
    /// Where a piece keeps each fold of an outermost loop, and how many it keeps.
    folds: (FxHashMap<Id, usize>, usize),
    /// The variable that runs along each [`Op::Before`].
    sums: FxHashMap<Id, String>,
    /// The address of each array of sums.
    tallies: Vec<String>,
    leader_writes: bool,
}

impl<'s> Writer<'s> {
    fn new(schedule: &'s Schedule, indent: usize) -> Self {
        let (text, folds, sums, tallies) = Default::default();
        let (dag, leader_writes) = (&schedule.dag, false);
        Self {
            schedule,
            dag,
            text,
            indent,
            depth: 0,
            loops: 0,
            folds,
            sums,
            tallies,
            leader_writes,
        }
    }

    fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.text, "{:1$}{line}", "", 2 * self.indent).expect("a string takes any text");
    }

    fn block(&mut self, steps: &[Step]) {
        self.indent += 1;
        self.steps(steps);
        self.indent -= 1;
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                &Step::Let(id) => self.define(id),
                Step::If { condition, body } => {
                    self.line(format_args!("if ({}) {{", self.value(*condition)));
                    self.block(body);
                    self.line(format_args!("}}"));
                }
                Step::Loop { index, body } => self.loop_over(*index, body),
                Step::Start(folds) => folds.iter().for_each(|&fold| self.start(fold)),
                &Step::Take(member) => self.take(member),
                Step::Finish(folds) => folds.iter().for_each(|&fold| self.finish(fold)),
            }
        }
    }

    fn define(&mut self, id: Id) {
        let (Node { op, dtype }, name) = (self.dag.node(id), self.value(id));
        if let Op::Apply(function, operands) = op {
            let operands = operands.map(|operand| self.value(operand)).join(", ");
            return self.line(format_args!(
                "{dtype} {name}; apply<Function::{function:?}>({name}, {operands});"
            ));
        }
        let formula = self.formula(id);
        self.line(format_args!("const {dtype} {name} = {formula};"));
    }

    fn value(&self, id: Id) -> String {
        let Node { op, dtype } = self.dag.node(id);
        match op {
            Op::Constant(bits) if dtype.is_signed() => {
                format!("bit_cast<{dtype}>(Bits<{dtype}>({bits:#x}))")
            }
            Op::Constant(bits) => format!("{dtype}({bits}u)"),
            Op::Argument(number) => format!("argument<{dtype}>({number})"),
            Op::Row => "row".into(),
            Op::Index { .. } => format!("u64(i{})", id.number()),
            _ => format!("v{}", id.number()),
        }
    }

    fn formula(&self, id: Id) -> String {
        let (Node { op, dtype }, value) = (self.dag.node(id), |id| self.value(id));
        let if_valid = |valid, read: String| match self.dag.is_always(valid) {
            true => read,
            false => format!("{} ? {read} : {dtype}(0.0f)", value(valid)),
        };
        match op {
            Op::Load { base, at, valid } => if_valid(
                valid,
                format!("load((const {dtype}*){} + {})", value(base), self.offset(at)),
            ),
            Op::Entry { table, position, valid } => {
                if_valid(valid, format!("{}[u32({})]", value(table), value(position)))
            }
            Op::Cast(from) => {
                format!("cast<{dtype}>(Work<{}>({}))", self.dag.dtype(from), value(from))
            }
            Op::Bits(from) => format!("bit_cast<{dtype}>({})", value(from)),
            Op::Select { condition, if_set, otherwise } => {
                format!("{} ? {} : {}", value(condition), value(if_set), value(otherwise))
            }
            Op::Before { index, value: each } if self.depth == 1 => {
                format!("team.before({}, {}, i{})", self.sums[&id], value(each), index.number())
            }
            Op::Before { value: each, .. } => {
                format!("({} += {1}) - {1}", self.sums[&id], value(each))
            }
            Op::Found { position, .. } => value(position),
            _ => unreachable!("it has no `Let`"),
        }
    }

    /// A row's start is added to the pointer first, so that a loop can keep that.
    fn offset(&self, at: Id) -> String {
        match self.dag.op(at) {
            Op::Apply(crate::ops::Function::Add, [first, position, _])
                if self.dag.facts(first).loops == 0 =>
            {
                format!("{} + {}", self.value(first), self.value(position))
            }
            _ => self.value(at),
        }
    }

    fn loop_over(&mut self, index: Id, body: &[Step]) {
        let is_before = |step: &Step| match *step {
            Step::Let(id) if matches!(self.dag.op(id), Op::Before { .. }) => Some(id),
            _ => None,
        };
        for before in body.iter().filter_map(is_before).collect::<Vec<_>>() {
            let fold = self.schedule.totals.get(&before).map(|total| self.folds.0[total]);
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
            self.outermost_loop(i, &end, body);
        }
        self.depth -= 1;
    }

    fn outermost_loop(&mut self, i: usize, end: &str, body: &[Step]) {
        let (mut merged, first_fold) = (String::new(), self.folds.1);
        for fold in self.own_folds(body) {
            self.folds.0.insert(fold, self.folds.1);
            self.folds.1 += 1;
            merged += &format!(", fold{}", fold.number());
        }
        let batch = if is_light(self.dag, body) { BATCH } else { 1 };
        self.line(format_args!(
            "if (!team.template loop<{batch}, {first_fold}>({end}, [&](Index i{i}) {{"
        ));
        if batch == 1 {
            self.block(body);
        } else {
            self.loads_and_the_rest(i, body);
        }
        self.line(format_args!("}}{merged})) return;"));
        self.loops += 1;
    }

    fn loads_and_the_rest(&mut self, i: usize, body: &[Step]) {
        self.indent += 1;
        let mut copied = format!("i{i}");
        for step in body {
            let &Step::Let(id) = step else { continue };
            self.define(id);
            copied += &format!(", {}", self.value(id));
            if let Op::Load { .. } = self.dag.op(id) {
                self.line(format_args!("need(v{});", id.number()));
            }
        }
        self.line(format_args!("return [&, {copied}] {{"));
        for step in body.iter().filter(|step| !matches!(step, Step::Let(_))) {
            self.block(std::slice::from_ref(step));
        }
        self.line(format_args!("}};"));
        self.indent -= 1;
    }

    /// Those of the whole row that take a value in these steps.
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
                let (base, value) = (format!("({dtype}*){}", self.value(base)), self.value(value));
                match action {
                    Action::Store => format!("*({base} + {}) = {value}", self.offset(at)),
                    Action::Report => format!("FirstBad{{{base}}}.report({value})"),
                    Action::Tally => {
                        if !self.tallies.contains(&base) {
                            self.tallies.push(base.clone());
                        }
                        let output =
                            self.tallies.iter().take_while(|known| **known != base).count();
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
