//! The three things that make a case: an operation, a layout and an access pattern.

use std::fmt;
use std::str::FromStr;

use crate::DType;

/// A name that is none of the choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is not one of: {choices}")]
pub struct UnknownName {
    pub(super) name: String,
    pub(super) choices: String,
}

/// Why a case was not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Skipped(pub(super) String);

macro_rules! choices {
    ($(#[$doc:meta])* $kind:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $kind {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $kind {
            /// Every choice, in the order of a report.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in reports and on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $kind {
            type Err = UnknownName;

            fn from_str(name: &str) -> Result<Self, UnknownName> {
                let unknown = || UnknownName { name: name.into(), choices: [$($name),*].join(", ") };
                Self::ALL.iter().copied().find(|choice| choice.name() == name).ok_or_else(unknown)
            }
        }
    };
}

choices! {
    /// What is done to the values.
    Op {
        /// Reads them, and adds them up.
        Sum = "sum",
        /// Overwrites them.
        Write = "write",
        /// `add`, of two arrays.
        Add = "add",
        /// `less`, of two arrays.
        Less = "less",
        /// Subtracts one value for each row, into a new array.
        Broadcast = "broadcast",
        /// `cast` to `f32`, or from that to `i32`.
        Cast = "cast",
        /// `exp`.
        Exp = "exp",
        /// `tanh`.
        Tanh = "tanh",
        /// `row_max`.
        Max = "max",
        /// `row_mean`.
        Mean = "mean",
        /// `row_count_nonzero`.
        Count = "count",
        /// `row_any`.
        Any = "any",
        /// `row_argmax`.
        Argmax = "argmax",
        /// `row_var`.
        Var = "var",
        /// `row_norm_l2`.
        Norm = "norm",
        /// `row_dot`.
        Dot = "dot",
        /// `row_log_sum_exp`.
        LogSumExp = "log_sum_exp",
        /// `row_cumsum`.
        Scan = "scan",
        /// `row_softmax`.
        Softmax = "softmax",
        /// `row_standardize`.
        Standardize = "standardize",
        /// `row_reverse`.
        Reverse = "reverse",
        /// `row_concat`, of two arrays.
        Concat = "concat",
        /// `row_take`, of every position in order.
        Take = "take",
        /// `gather`, of every index in order.
        Gather = "gather",
        /// `filter`, by a mask that keeps a random half.
        Filter = "filter",
        /// `row_sort`, ascending.
        Sort = "sort",
        /// `row_argsort`, ascending.
        Argsort = "argsort",
        /// `row_top_k`, of 1.
        Top1 = "top1",
        /// `row_top_k`, of 8.
        TopK = "topk",
        /// `row_top_k`, of 50.
        Top50 = "top50",
        /// `row_top_k`, of 256.
        Top256 = "top256",
        /// `row_median`.
        Median = "median",
        /// `group_by` random keys, into as many groups as there are rows.
        GroupBy = "group_by",
        /// `row_sum`, on a view of the rows in a random order.
        ShuffledSum = "shuffled_sum",
        /// A sparse matrix of the values, times a vector of 2^20.
        Spmv = "spmv",
        /// `to_pitched_with`, at the tight pitch.
        Pad = "pad",
        /// `to_ragged`, from the tight pitch.
        Unpad = "unpad",
        /// `pool_sum` of the values as vectors of 128, in runs with the rows' lengths.
        Pool = "pool",
        /// `column_sum`, if the rows have one length.
        ColumnSum = "column_sum",
        /// `transpose`, if the rows have one length.
        Transpose = "transpose",
    }
}

choices! {
    /// How the rows are kept.
    Storage {
        /// An allocation for each row, and a table of pointers to them.
        PerRow = "per_row_alloc",
        /// One pool, reached through the row-pointer table.
        RaggedTable = "ragged_table",
        /// One pool, reached through the offsets.
        Ragged = "ragged",
        /// Padded to the driver's pitch.
        Pitched = "pitched",
        /// As `Pitched`, but with every row starting one element late.
        PitchedMisaligned = "pitched_misaligned",
        /// Padded to a multiple of 16 elements.
        PitchedTight = "pitched_tight",
        /// A rectangle exactly as wide as the longest row.
        Dense = "dense",
    }
}

choices! {
    /// How threads share out the values.
    Pattern {
        /// Each row is walked by one thread.
        ThreadPerRow = "thread_per_row",
        /// Each row is walked by 32 threads. GPU only.
        WarpPerRow = "warp_per_row",
        /// Each row is walked by 256 threads. GPU only.
        BlockPerRow = "block_per_row",
        /// Each thread walks down one column of some neighbouring rows.
        ColumnWalk = "column_walk",
        /// `data[i][j]` for random `i` and `j`.
        Random = "random_access",
        /// The library's own kernel.
        Balanced = "balanced",
    }
}

impl Op {
    /// Whether [`Bench::run_as`](super::Bench::run_as) has it for a type.
    pub fn runs_in(self, dtype: DType) -> bool {
        match self {
            _ if dtype.is_half() && !cfg!(feature = "half") => false,
            Self::ColumnSum | Self::Transpose => false,
            Self::Exp | Self::Tanh | Self::LogSumExp | Self::Softmax | Self::Standardize => {
                dtype.is_float()
            }
            _ => dtype == DType::F32 || !self.is_only_for_f32(),
        }
    }

    pub(super) fn is_only_for_f32(self) -> bool {
        matches!(
            self,
            Self::Write | Self::ShuffledSum | Self::Spmv | Self::Pad | Self::Unpad | Self::Pool
        )
    }

    /// How many of each row it selects, if it is a top-k.
    pub(super) fn kept(self) -> Option<usize> {
        let all = [(Self::Top1, 1), (Self::TopK, 8), (Self::Top50, 50), (Self::Top256, 256)];
        all.into_iter().find(|&(op, _)| op == self).map(|(_, k)| k)
    }

    pub(super) fn mostly_reads(self) -> bool {
        use Op::*;
        self.kept().is_some()
            || matches!(
                self,
                Sum | Max | Mean | Count | Any | Argmax | Var | Norm | Dot | LogSumExp | Median
            )
    }

    /// Only `Sum` and `Write` are tried in every layout and pattern. The rest are the library's own.
    pub(super) fn runs_as(self, storage: Storage, pattern: Pattern) -> bool {
        let balanced = pattern == Pattern::Balanced;
        let ragged = balanced && storage == Storage::Ragged;
        let pitched = balanced && matches!(storage, Storage::Pitched | Storage::PitchedTight);
        match self {
            Self::Sum | Self::Write => true,
            Self::ColumnSum | Self::Transpose => pitched,
            Self::Softmax => ragged || pitched,
            _ => ragged,
        }
    }
}

impl Storage {
    /// Whether every row takes as much room as the longest.
    pub fn is_rectangle(self) -> bool {
        !matches!(self, Self::PerRow | Self::RaggedTable | Self::Ragged)
    }
}

impl Pattern {
    /// Whether it means anything on this device.
    pub(super) fn runs_on(self, device: &crate::Device) -> bool {
        device.is_cuda() || !matches!(self, Self::WarpPerRow | Self::BlockPerRow)
    }
}
