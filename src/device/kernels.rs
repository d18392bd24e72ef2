//! Our kernels, by their names in `kernels/`. A [`Kernel`] can come from nowhere else, so one test
//! finds them all in the PTX.
#![allow(non_upper_case_globals, reason = "each is spelt as in C++, so that one search finds both")]
#![cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU launches these"))]

use super::{DType, Word};

/// A kernel in the committed PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    source: &'static str,
    name: &'static str,
    element: Option<&'static str>,
}

#[cfg(feature = "cuda")]
impl Kernel {
    pub fn module(self) -> String {
        self.suffixed(self.source)
    }

    pub fn entry(self) -> String {
        self.suffixed(self.name)
    }

    fn suffixed(self, name: &str) -> String {
        self.element.map_or_else(|| name.into(), |element| format!("{name}_{element}"))
    }
}

/// A kernel, or the several that one operation launches.
pub trait Steps: Copy {
    fn map_kernels(self, map: impl FnMut(Kernel) -> Kernel) -> Self;
}

impl Steps for Kernel {
    fn map_kernels(self, mut map: impl FnMut(Kernel) -> Kernel) -> Self {
        map(self)
    }
}

impl<const N: usize> Steps for [Kernel; N] {
    fn map_kernels(self, map: impl FnMut(Kernel) -> Kernel) -> Self {
        self.map(map)
    }
}

/// Kernels that are compiled for each type that `exists` accepts.
#[derive(Clone, Copy)]
pub struct ByType<S> {
    steps: S,
    exists: fn(DType) -> bool,
}

impl<S: Steps> ByType<S> {
    pub fn of(self, dtype: DType) -> S {
        assert!((self.exists)(dtype), "the method's bounds should rule out {dtype}");
        self.steps.map_kernels(|kernel| Kernel { element: Some(dtype.name()), ..kernel })
    }
}

/// Kernels that only move or compare bits, and are compiled for each [`Word`] up to some size.
#[derive(Clone, Copy)]
pub struct ByWord<S> {
    steps: S,
    widest_bytes: usize,
}

impl<S: Steps> ByWord<S> {
    pub fn of_size(self, element_bytes: usize) -> S {
        let bytes = Word::dividing(element_bytes, self.widest_bytes).bytes;
        let element = Some(["u8", "u16", "u32", "u64", "u128"][bytes.ilog2() as usize]);
        self.steps.map_kernels(|kernel| Kernel { element, ..kernel })
    }

    /// Also says how many words make an element.
    pub fn with_words(self, element_bytes: usize) -> (S, usize) {
        (self.of_size(element_bytes), Word::dividing(element_bytes, self.widest_bytes).per_element)
    }
}

/// `module: Compiled { name, ... }` declares `module::name`. `name + [step]` is an array of that
/// kernel and `name_step`.
macro_rules! catalogue {
    ($($module:ident: $compiled:tt { $($name:ident $(+ $steps:tt)?),* })*) => {
        $(pub mod $module {
            use super::*;
            $(catalogue!(@declare $compiled $module $name $($steps)?);)*
        })*

        #[cfg(all(test, feature = "cuda"))]
        fn all() -> Vec<Kernel> {
            [$($(tests::Formable::forms($module::$name)),*),*].concat()
        }
    };
    (@declare $compiled:tt $module:ident $name:ident) => {
        catalogue!(@wrap $compiled $name: Kernel = catalogue!(@kernel $module $name));
    };
    (@declare $compiled:tt $module:ident $name:ident [$($step:ident),*]) => {
        catalogue!(@wrap $compiled $name: [Kernel; 1 + [$(stringify!($step)),*].len()] =
            [catalogue!(@kernel $module $name), $(catalogue!(@kernel $module $name $step)),*]);
    };
    (@kernel $module:ident $name:ident $($step:ident)?) => {
        Kernel {
            source: stringify!($module),
            name: concat!(stringify!($name) $(, "_", stringify!($step))?),
            element: None,
        }
    };
    (@wrap Once $name:ident: $type:ty = $steps:expr) => {
        pub const $name: $type = $steps;
    };
    (@wrap (types $exists:expr) $name:ident: $type:ty = $steps:expr) => {
        pub const $name: ByType<$type> = ByType { steps: $steps, exists: $exists };
    };
    (@wrap (words $bytes:expr) $name:ident: $type:ty = $steps:expr) => {
        pub const $name: ByWord<$type> = ByWord { steps: $steps, widest_bytes: $bytes };
    };
}

fn any(_: DType) -> bool {
    true
}

fn is_integer(dtype: DType) -> bool {
    !dtype.is_float()
}

fn is_full_float(dtype: DType) -> bool {
    dtype.is_float() && !dtype.is_half()
}

catalogue! {
    clock: Once { hold_stream }
    patterns: Once {
        thread_per_row, warp_per_row, block_per_row, column_walk, random_access, flat_sum
    }
    rows: Once {
        offsets_from_bounds, total_lengths, offsets_from_lengths, plan_tiles, plan_ends,
        point_at_rows, point_at_windows, compare_shapes
    }
    group: Once { count_digits, add_up_digits, bound_blocks, bound_groups, find_rows }
    counting_sort: Once { count_bytes, write_counted }
    mask: Once { tally_tiles, add_tallies, keep_offsets, keep_positions }
    numbering: Once { measure_rows, number_cells, count_up, end_named_rows, end_empty_rows }
    indices: Once { check_indices }
    steps: Once { load_lanes, write_lanes, find_parents, fold_lanes }

    moves: (words 16) { copy, fill, pad }
    filter: (words 16) { keep_values }
    take: (words 16) { take, rearrange, take_gapless, reverse_gapless, join_gapless }
    segments: (words 4) { reverse_segments, join_segments }
    gather: (words 16) { gather_rows }
    scatter: (words 16) { scatter_repeated, scatter_claims, scatter_claimed }
    sort: (words 8) { sort_runs, find_partitions, merge_runs, cut_parts, merge_in_place }
    top_k: (words 8) { keep_one, select_nodes, select_rows, kept_lengths }
    shortlist: (words 8) { shortlist_sections, shortlist_rows }
    ranks: (words 8) { pick_in_rows, count_sections, settle_digits }
    radix: (words 8) { scatter_by_digit }
    order: (words 8) { tag_keys, take_in_order, search }
    unique: (words 8) { find_heads, bound_empty_rows }
    select: (words 8) { select + [packs] }
    zeros: (words 8) { find_zero }
    transpose: (words 8) { transpose }

    reduce: (types any) { row_sum + [join], row_mean + [join], row_extreme + [join] }
    tally: (types any) {
        row_product + [join], row_dot + [join], row_arg_extreme + [join], row_count + [join],
        row_any + [join]
    }
    moments: (types any) { row_norm + [join], row_variance + [join] }
    scan: (types any) { running_sum, running_product, running_extreme }
    quantile: (types any) { quantile }
    elementwise: (types any) { calculate + [packs], convert + [packs] }
    pool: (types any) {
        pool_sum + [group, join], pool_mean + [group, join], pool_extreme + [group, join],
        pool_arg_extreme + [group, join], pool_variance + [group, join]
    }
    exact: (types is_integer) {
        exact_sum + [join], exact_product + [join], exact_dot + [join], exact_running_sum,
        exact_running_product, exact_pool_sum + [group, join]
    }
    maths: (types DType::is_float) { maths + [packs] }
    normalize: (types DType::is_float) {
        row_log_sum_exp + [join], softmax + [edges, join, rows, pieces],
        unit_norm + [edges, join, rows, pieces], standardize + [edges, join, rows, pieces]
    }
    bags: (types DType::is_float) {
        bag_sums + [half_pack, unaligned, group, join], sum_whole_runs, bag_extremes + [unaligned, group, join]
    }
    dots: (types DType::is_float) { entry_dots + [half_pack, unaligned] }
    run_softmax: (types DType::is_float) {
        run_softmax + [unaligned, ends, edges, group, join]
    }
    sparse: (types is_full_float) { multiply + [join] }
}

#[cfg(all(test, feature = "cuda"))]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::device::cuda::embedded;

    pub trait Formable {
        /// Every kernel that it can give.
        fn forms(self) -> Vec<Kernel>;
    }

    impl<S: Steps> Formable for S {
        fn forms(self) -> Vec<Kernel> {
            let mut kernels = Vec::new();
            self.map_kernels(|kernel| *kernels.push_mut(kernel));
            kernels
        }
    }

    impl<S: Steps> Formable for ByType<S> {
        fn forms(self) -> Vec<Kernel> {
            let dtypes = DType::ALL.iter().filter(|&&dtype| (self.exists)(dtype));
            dtypes.flat_map(|&dtype| self.of(dtype).forms()).collect()
        }
    }

    impl<S: Steps> Formable for ByWord<S> {
        fn forms(self) -> Vec<Kernel> {
            (1..=64).flat_map(|bytes| self.of_size(bytes).forms()).collect()
        }
    }

    #[test]
    fn the_ptx_has_every_kernel_that_can_be_named_and_no_other() {
        let named: BTreeSet<_> = all().iter().map(|k| (k.module(), k.entry())).collect();
        let kernels_of = |module: &'static str| {
            let entries = embedded::unpack(module).entries();
            entries.iter().map(move |entry| (module.to_owned(), entry.name().to_owned()))
        };
        let compiled: BTreeSet<_> = embedded::names().flat_map(kernels_of).collect();
        assert_eq!(&named ^ &compiled, BTreeSet::new());
    }
}
