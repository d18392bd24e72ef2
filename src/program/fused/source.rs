//! A job as a struct for `kernels/programs/program.cuh` to run.

use super::sharing::{LaunchInfo, Limits, MOST_PIECES, MOST_WARP_ROWS};
use super::weight::{batch_of, weight_of_row};
use super::writer::{Ragged, Writer};
use crate::Result;
use crate::device::Source;
use crate::device::tuning::THREADS;
use crate::program::dag::{Job, Strategy};

/// A block's shared memory for tables, and the words of it for tallies.
const TABLE_BYTES: usize = 36 << 10;
const TALLY_WORDS: usize = 2048;
/// A warp's shared memory for windows, and how many results share it.
const WINDOW_BYTES: usize = 3584;
const MOST_WINDOWS: usize = 4;
/// The threads on a multiprocessor, for light and for heavy programs. That leaves each thread 48 or
/// 64 registers.
const RESIDENT_THREADS: [usize; 2] = [1280, 1024];
/// A program up to this weight is compiled for each size of team, which makes its loops shorter.
const HEAVIEST_COPIED: usize = 400;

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

/// The source of the job's kernel for whole rows, or for the pieces of long ones.
pub fn of(job: &Job, in_pieces: bool) -> Result<Source<LaunchInfo>> {
    let schedule = job.schedule(if in_pieces { Strategy::Pieces } else { whole_rows(job) })?;
    let (mut size, mut run) = (Writer::new(&schedule, 2), Writer::new(&schedule, 2));
    size.steps(&schedule.size.1);
    size.line(format_args!("return {};", size.value(schedule.size.0)));
    run.most_windows = if job.cost.degree == 1 && !in_pieces { MOST_WINDOWS } else { 0 };
    let (kernel, parameter) = if job.cost.degree == 0 {
        run.outermost_loop("row", "rows", &schedule.steps);
        ("run_flat", "rows")
    } else {
        run.steps(&schedule.steps);
        (if in_pieces { "run_pieces" } else { "run_rows" }, "row")
    };

    let has_tallies = !run.tallies.is_empty();
    let info = LaunchInfo {
        // A small block waits less for its slowest warp. But each block flushes its own tallies, so
        // a program with tallies takes fewer, larger blocks.
        threads: if has_tallies { THREADS } else { THREADS / 2 },
        batch: batch_of(&schedule.dag, &schedule.steps),
        stages: run.loops + usize::from(run.leader_writes),
        folds: run.folds,
        has_tallies,
        window: WINDOW_BYTES.checked_div(run.windows.iter().map(|it| it.dtype.bytes()).sum()),
    };
    let is_heavy = job.cost.degree > 1 || job.cost.has_long_function;
    let Limits { by_thread, by_team, by_warp, piece } = Limits::of(job.cost);
    let text = format!(
            "#define PROGRAM_THREADS {threads}
#include \"program.cuh\"
using namespace serrate;

struct Program {{
  static constexpr u32 BY_THREAD = {by_thread}, BY_TEAM = {by_team}, BY_WARP = {by_warp};
  static constexpr u32 PIECE = {piece}, MOST_PIECES = {MOST_PIECES}, MOST_WARP_ROWS = {MOST_WARP_ROWS};
  static constexpr u32 LOOPS = {loops}, WINDOW = {window};
  static constexpr bool NESTS = {nests}, IS_SHORT = {is_short};
  u64 words[{words}];

  template <class T> INLINE T argument(u32 k) const {{ return bit_cast<T>(Bits<T>(words[k])); }}
{tallies}
{rows}

  INLINE u64 size(u64 row) const {{
{size}  }}

  template <class Team>
  INLINE void run(Team team, u64 {parameter}) const {{
    using Index = typename Team::Index;{bases}
{run}  }}
}};

UNTYPED_KERNEL(program, PROGRAM_THREADS, {blocks})(Program program, Sharing sharing) {{ {kernel}(program, sharing); }}
",
            threads = info.threads,
            loops = run.loops,
            window = info.window.unwrap_or(0),
            nests = job.cost.degree > 1,
            is_short = weight_of_row(&schedule.dag, &schedule.steps) <= HEAVIEST_COPIED,
            words = job.arguments() + 1,
            tallies = clear_and_flush(&run.tallies),
            rows = open_and_close(&run),
            bases = for_windows(&run, |number, it, _| format!(" const auto out{number} = {it}.base();")),
            size = size.text,
            run = run.text,
            blocks = RESIDENT_THREADS[usize::from(is_heavy)] / info.threads,
        );
    Ok(Source { text, headers: Vec::new(), kernels: vec!["program".into()], info })
}

fn clear_and_flush(addresses: &[String]) -> String {
    let each = |call: fn(usize, &str) -> String| -> String {
        addresses.iter().enumerate().map(|(number, address)| call(number, address)).collect()
    };
    let count = addresses.len().max(1);
    format!(
        "  static INLINE auto& tallies(u32 k) {{ __shared__ Tallies<{room}> all[{count}]; return all[k]; }}
  INLINE void clear() const {{{clear}{barrier} }}
  INLINE void flush() const {{{barrier}{flush} }}",
        room = (TALLY_WORDS / count).next_multiple_of(4),
        barrier = if addresses.is_empty() { "" } else { " __syncthreads();" },
        clear = each(|number, _| format!(" tallies({number}).clear();")),
        flush = each(|number, address| format!(" tallies({number}).flush({address});")),
    )
}

fn open_and_close(run: &Writer) -> String {
    fn span(Ragged { dtype, values, offsets }: &Ragged) -> String {
        format!("(({dtype}*){values}, (const u64*){offsets} + first, rows)")
    }
    let prefetch = |input| format!(" prefetch_elements{};", span(input));
    format!(
        "  INLINE void open(u64 first, u32 rows) const {{{prefetch}{open} }}
  INLINE void close() const {{{close} }}",
        prefetch = run.streams.iter().map(prefetch).collect::<String>(),
        open = for_windows(run, |_, it, result| format!(" {it}.open{};", span(result))),
        close = for_windows(run, |_, it, _| format!(" {it}.close();")),
    )
}

/// Joins what `call` writes for each window, given the window's number, its C++ name and its
/// result.
fn for_windows(run: &Writer, call: fn(usize, &str, &Ragged) -> String) -> String {
    let each = |(number, result): (usize, &Ragged)| {
        call(number, &format!("window<{}, WINDOW, {number}>()", result.dtype), result)
    };
    run.windows.iter().enumerate().map(each).collect()
}
