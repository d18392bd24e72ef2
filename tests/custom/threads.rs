//! Many threads at a container, one for each entry: in a kernel, or as closures on the CPU device.

use rayon::prelude::*;
use serrate::custom::*;
use serrate::*;

/// A row or an owner, and a value or a count.
pub type Entry = (u32, u32);

/// Containers need kernels on a GPU, and the tests compile theirs.
pub fn device() -> Device {
    if cfg!(feature = "nvrtc") { crate::support::device() } else { Device::cpu() }
}

/// Launches a kernel of `threads.cu`, or else calls the closure on what `on_cpu` lends. Each thread
/// gives a number, which is `NONE` unless it says otherwise.
macro_rules! run {
    ($kernel:literal, $container:ident, $entries:ident, [$($column:tt)*], $on_cpu:expr) => {{
        #[cfg(feature = "nvrtc")]
        if $container.device().is_cuda() {
            let column = |pick: fn(&Entry) -> u32| {
                crate::support::vector(&$entries.iter().map(pick).collect::<Vec<_>>())
            };
            let mut out = DeviceVector::full(&device(), $entries.len(), NONE).unwrap();
            let grid = Grid::covering($entries.len());
            // SAFETY: the parameters match, and the rows exist.
            unsafe {
                kernel($kernel).launch(grid, ($container, $(&column(|entry| entry.$column),)* &mut out))
            }
            .unwrap();
            return out.to_vec().unwrap();
        }
        let $container = $container.on_cpu().unwrap();
        $entries.par_iter().enumerate().map($on_cpu).collect()
    }};
}

#[cfg(feature = "nvrtc")]
fn kernel(name: &str) -> Kernel {
    static MODULE: std::sync::OnceLock<Module> = std::sync::OnceLock::new();
    let compile = || Module::compile(&device(), include_str!("threads.cu")).unwrap();
    MODULE.get_or_init(compile).kernel(name).unwrap()
}

/// Gives 1 for each push that was taken, and 0 for the others.
pub fn push(rows: &mut GrowableRows<u32>, entries: &[Entry]) -> Vec<u32> {
    run!("push", rows, entries, [0 1], |(_, &(row, value))| {
        u32::from(rows.push(row as usize, value).unwrap())
    })
}

pub fn append(rows: &mut AppendedRows<u32>, entries: &[Entry]) -> Vec<u32> {
    run!("append", rows, entries, [0 1], |(_, &(row, value))| {
        u32::from(rows.push(row as usize, value).unwrap())
    })
}

/// Gives what was popped.
pub fn pop(rows: &mut GrowableRows<u32>, entries: &[Entry]) -> Vec<u32> {
    run!("pop", rows, entries, [0], |(_, &(row, _))| rows
        .pop(row as usize)
        .unwrap()
        .unwrap_or(NONE))
}

/// Pops where the value is `NONE`, and pushes elsewhere. Gives the value that moved.
pub fn churn(rows: &mut GrowableRows<u32>, entries: &[Entry]) -> Vec<u32> {
    run!("churn", rows, entries, [0 1], |(_, &(row, value))| {
        let moved = match value {
            NONE => rows.pop(row as usize).unwrap(),
            _ => rows.push(row as usize, value).unwrap().then_some(value),
        };
        moved.unwrap_or(NONE)
    })
}

/// Thread `i` adds `i + 1` to each element that it gets, and gives the index of the first.
pub fn allocate(arena: &mut Arena<u32>, entries: &[Entry]) -> Vec<u32> {
    run!("allocate", arena, entries, [0 1], |(i, &(owner, count))| {
        let Some(first) = arena.allocate_index(count as usize, owner as usize) else { return NONE };
        for index in first..first + count {
            arena.set(index, arena.get(index).unwrap() + i as u32 + 1).unwrap();
        }
        first
    })
}

/// The values of each row, ascending.
pub fn by_row(rows: usize, entries: impl IntoIterator<Item = Entry>) -> Vec<Vec<u32>> {
    let mut grouped = vec![Vec::new(); rows];
    entries.into_iter().for_each(|(row, value)| grouped[row as usize].push(value));
    grouped.iter_mut().for_each(|row| row.sort_unstable());
    grouped
}

/// The entries whose threads gave 1.
pub fn taken(entries: &[Entry], outcomes: Vec<u32>) -> Vec<Entry> {
    entries
        .iter()
        .zip(outcomes)
        .filter(|(_, outcome)| *outcome == 1)
        .map(|(entry, _)| *entry)
        .collect()
}
