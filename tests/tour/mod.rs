//! A call of nearly every operation, for the trials and benchmarks that treat them all alike.

use std::sync::Arc;

use serrate::*;

const COLUMNS: usize = 1000;
const GRID_WIDTH: usize = 20;

/// Random arrays that fit each other.
pub struct Inputs {
    pub x: RaggedDeviceArray<f32>,
    wide: RaggedDeviceArray<f64>,
    mask: RaggedDeviceArray<u8>,
    /// Below [`COLUMNS`].
    columns: RaggedDeviceArray<u32>,
    dense: DeviceVector<f32>,
    embeddings: PitchedDeviceArray<f32>,
    /// A row for each element of `x`.
    grid: PitchedDeviceArray<f32>,
    per_row: DeviceVector<f32>,
    row_mask: DeviceVector<u8>,
    shuffle: DeviceVector<u64>,
    best: DeviceVector<Position>,
    ranks: RaggedDeviceArray<u64>,
    row_ids: DeviceVector<u64>,
}

pub struct Operation<'a> {
    pub name: &'static str,
    /// As docs/operations.md says.
    #[cfg_attr(not(feature = "nvrtc"), allow(dead_code, reason = "only the stand-in counts"))]
    pub waits: u64,
    pub run: Box<dyn Fn() -> Result<Box<dyn Output>> + Send + Sync + 'a>,
}

/// A result that may still be on the device.
pub trait Output {
    /// A hash of its bits.
    fn digest(&self) -> Result<u64>;
}

impl<T: Element> Output for Vec<T> {
    fn digest(&self) -> Result<u64> {
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        Ok(bytemuck::cast_slice(self).iter().fold(1, mix))
    }
}

impl<T: Element, L: Layout> Output for DeviceArray<T, L> {
    fn digest(&self) -> Result<u64> {
        self.to_vec()?.digest()
    }
}

impl Output for Table {
    fn digest(&self) -> Result<u64> {
        (self.ragged::<f32>("jets.x")?.to_vec()?, self.ragged::<f64>("jets.wide")?.to_vec()?)
            .digest()
    }
}

impl<A: Output, B: Output> Output for (A, B) {
    fn digest(&self) -> Result<u64> {
        vec![self.0.digest()?, self.1.digest()?].digest()
    }
}

impl Operation<'_> {
    pub fn digest(&self) -> Result<u64> {
        (self.run)()?.digest()
    }
}

/// Lists calls, each after the number of times that it waits.
macro_rules! operations {
    ($($waits:literal: $call:expr,)*) => {
        vec![$($crate::tour::Operation {
            name: stringify!($call),
            waits: $waits,
            run: Box::new(move || Ok(Box::new($call))),
        }),*]
    };
}
#[allow(unused_imports, reason = "some list calls of their own")]
pub(crate) use operations;

/// Mostly short rows, and one of about a quarter of the elements.
pub fn skewed_lengths(elements: usize) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut lengths: Vec<_> = (0..elements / 16).map(|_| random.usize(0..25)).collect();
    lengths[elements / 32] = elements / 4;
    lengths
}

impl Inputs {
    pub fn new(device: &Device, lengths: &[usize]) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(2);
        let mut draw = |len: usize| (0..len).map(|_| random.f32() * 2.0 - 1.0).collect::<Vec<_>>();
        let elements = lengths.iter().sum();
        let x = RaggedDeviceArray::from_lengths(device, &draw(elements), lengths)?;
        let per_row = DeviceVector::from_slice(device, &draw(lengths.len()))?;
        let mut rectangle = |rows, width| {
            let values = draw(rows * width);
            PitchedDeviceArray::from_slice_with_pitch(device, &values, rows, width, Pitch::Tight)
        };
        Ok(Self {
            wide: x.cast::<f64>()?.div(3.0)?,
            mask: x.greater(0.0)?,
            columns: x.abs()?.mul(COLUMNS as f32 - 1.0)?.cast()?,
            embeddings: rectangle(COLUMNS, GRID_WIDTH)?,
            grid: rectangle(elements, GRID_WIDTH)?,
            dense: DeviceVector::from_slice(device, &draw(COLUMNS))?,
            row_mask: per_row.greater(0.0)?,
            shuffle: per_row.row_argsort(Order::Ascending)?,
            best: x.row_argmax()?,
            ranks: x.row_argsort(Order::Ascending)?,
            row_ids: x.row_ids()?.flatten()?,
            per_row,
            x,
        })
    }

    /// Captures one of the [unprepared operations](Self::unprepared_operations) in a graph.
    #[allow(dead_code, reason = "only the trials of graphs call it")]
    pub fn capture(&self, operation: usize) -> Result<()> {
        macro_rules! lending {
            ($(($($field:ident),*)),*) => {
                Graph::capture(self.x.device(), ($(($(self.$field.view()),*)),*), move |($(($($field),*)),*)| {
                    let copies = Self { $($($field: $field.to_array()?),*),* };
                    (copies.unprepared_operations()[operation].run)().map(drop)
                })
            };
        }
        let graph = lending!(
            (x, wide, mask, columns, dense, embeddings, grid),
            (per_row, row_mask, shuffle, best, ranks, row_ids)
        );
        graph.map(drop)
    }

    pub fn operations(&self) -> Result<Vec<Operation<'_>>> {
        let Self { x, columns, dense, shuffle, .. } = self;
        let matrix = SparseMatrix::new(x, columns, COLUMNS)?;
        let grouping = Grouping::new(x.device(), columns, COLUMNS)?;
        let picked = Arc::new(x.select_rows(shuffle)?);
        let picked_again = picked.clone();
        let Self { embeddings, grid, ranks, .. } = self;
        let edges = columns.checked_below(COLUMNS)?;
        let [edges_again, more_edges] = [edges.clone(), edges.clone()];
        let (order, back) =
            (ranks.checked_within(x.offsets())?, TransposedPattern::new(columns, COLUMNS)?);
        let of_rows = Arc::new(grid.pool_sum(x.offsets())?);
        let of_rows_again = of_rows.clone();
        let mut all = self.unprepared_operations();
        all.extend(operations![
            0: (dense.gather(&edges)?, (embeddings.bag_sum(&edges)?, embeddings.gather_rows(&edges)?)),
            0: embeddings.bags(&edges_again).weighted(x).skipping(0).mean()?,
            0: of_rows.head_dots(embeddings, &more_edges, 5)?,
            0: of_rows_again.transposed_bags(&back).weighted(x).sum()?,
            0: x.row_take(&order)?,
            0: picked.row_sum()?,
            0: picked_again.to_array()?,
            0: matrix.dot(dense)?,
            0: grouping.apply(x)?,
        ]);
        Ok(all)
    }

    /// Those that need nothing but the arrays.
    pub fn unprepared_operations(&self) -> Vec<Operation<'_>> {
        let Self { x, wide, mask, columns, dense, embeddings, grid, per_row, .. } = self;
        let Self { row_mask, shuffle, best, ranks, row_ids, .. } = self;
        let (device, runs) = (x.device(), x.offsets());
        let mut all = operations![
            0: x.to_array()?,
            0: x.row_sum()?,
            0: wide.row_sum()?,
            0: grid.row_sum()?,
            0: (x.row_min()?, x.row_max()?),
            0: (x.row_argmin()?, x.row_argmax()?),
            0: x.row_product()?,
            0: x.row_dot(x)?,
            0: x.row_mean()?,
            0: (columns.row_sum()?, columns.row_cumsum()?),
            1: ranks.row_sum()?,
            1: ranks.row_cumsum()?,
            1: mask.row_product()?,
            1: mask.row_cumprod()?,
            1: ranks.row_dot(&columns.cast::<u64>()?)?,
            0: (ranks.wrapping().row_product()?, ranks.wrapping().row_cumsum()?),
            0: (ranks.row_mean()?, ranks.row_var(0)?),
            1: row_ids.as_pitched(row_ids.len(), 1, 1)?.pool_sum(runs)?,
            0: columns.div(3)?.shl(1)?,
            1: columns.div(&columns.add(1)?)?,
            0: (x.row_var(0)?, wide.row_std(1)?),
            0: (x.row_norm_l1()?, x.row_norm_l2()?),
            0: x.row_log_sum_exp()?,
            0: (mask.row_count_nonzero()?, (mask.row_any()?, mask.row_all()?)),
            0: (x.row_cumsum()?, wide.row_cumsum_exclusive()?),
            0: x.row_cumprod()?,
            0: (x.row_cummin()?, x.row_cummax()?),
            0: (x.row_softmax()?, wide.row_log_softmax()?),
            0: (x.row_normalize_l1()?, x.row_normalize_l2()?),
            0: x.row_standardize()?,
            0: x.sub(per_row.per_row())?.mul(x)?,
            0: x.exp()?.clamp(0.5, 2.0)?,
            0: mask.not()?.select::<f32>(x, 0.0)?.cast::<i32>()?,
            0: (grid.pool_sum(runs)?, grid.pool_mean(runs)?),
            0: (grid.pool_min(runs)?, grid.pool_max(runs)?),
            1: embeddings.bag_sum(columns)?,
            0: (grid.pool_argmax(runs)?, grid.pool_var(runs, 0)?),
            0: (grid.run_softmax(runs)?, grid.run_log_softmax(runs)?),
            0: grid.pool_sum(runs)?.repeat_rows(runs)?.add(grid.row(0)?.per_column())?,
            1: embeddings.bags(columns).weighted_by_head(grid).max_with_positions()?,
            1: embeddings.gather_rows(columns)?,
            1: grid.pool_sum(runs)?.entry_dots(embeddings, columns)?,
            1: columns.checked_below(COLUMNS)?.to_array()?,
            1: ranks.checked_within(runs)?.to_array()?,
            2: TransposedPattern::new(columns, COLUMNS)?.rows().to_array()?,
            0: (grid.column_sum()?, grid.column_max()?),
            0: grid.column_var(0)?,
            0: grid.transpose()?,
            1: SparseMatrix::new(x, columns, COLUMNS)?.dot(dense)?,
            0: x.row_sort(Order::Ascending)?,
            0: x.row_argsort(Order::Descending)?,
            0: columns.row_sort_by_key(x, Order::Ascending)?,
            1: x.row_top_k(3)?,
            0: grid.row_bottom_k(3)?,
            0: x.row_quantiles(&[0.25, 0.5])?,
            2: columns.row_unique()?,
            0: ranks.row_positions()?.row_search_sorted(ranks, Side::Left)?,
            2: x.group_by(columns, COLUMNS)?,
            2: columns.bincount(COLUMNS)?,
            2: columns.transpose_pattern(COLUMNS)?.0,
            1: x.filter(mask)?,
            2: x.filter_rows(row_mask)?.to_array()?,
            1: mask.row_nonzero()?,
            1: x.row_take(ranks)?,
            2: x.row_pick(best)?,
            1: x.row_pick_or(best, 0.0)?,
            1: dense.gather(columns)?,
            1: scattered(dense, columns, x)?,
            1: Selection::filter(mask)?.apply(x)?,
            0: Selection::sort(x, Order::Ascending)?.apply(wide)?,
            1: Selection::take(runs, ranks)?.apply(x)?,
            1: grid.trim_padding(0.0)?,
            0: Nested::from_lengths(grid.view(), runs)?.spread(per_row)?,
            2: Nested::from_lengths(grid.view(), runs)?.select_rows(shuffle)?.into_parts().0,
            3: Nested::from_lengths(grid.trim_padding(0.0)?, runs)?.merge_levels()?.to_array()?,
            2: table_of(x, wide)?.select_rows(shuffle)?,
            2: table_of(x, wide)?.filter_rows(row_mask)?,
            1: table_of(x, wide)?.slice_rows(1..)?,
            1: table_of(x, wide)?.select_within(&["jets"], &Selection::filter(mask)?)?,
            0: Table::concat(device, &[&table_of(x, wide)?; 2])?,
            0: x.row_reverse()?,
            0: RaggedDeviceArray::concat(device, &[x, x])?,
            1: RaggedDeviceArray::row_concat(device, &[x, x])?,
            0: (x.row_ids()?, x.row_lengths()?),
            2: x.truncate_rows(4)?.row_pairs()?,
            2: x.truncate_rows(2)?.row_cross_pairs(x)?,
            0: grid.flatten()?,
            0: x.to_pitched_with(0.0, 24, Pitch::Tight)?,
            1: x.select_rows(shuffle)?.to_array()?,
            1: x.trim_rows(1, 1)?.to_array()?,
            1: x.slice_rows(1..)?.to_array()?,
            0: RaggedDeviceArray::full(device, runs, 1u8)?,
            0: DeviceVector::arange(device, 0..x.elements())?,
            1: RaggedDeviceArray::<u8>::zeros(device, &x.row_lengths()?)?,
            2: RaggedDeviceArray::<u8>::zeros(device, &Offsets::from_row_ids(device, row_ids, x.rows())?)?,
        ];
        // A GPU with no NVRTC waits at every step.
        if cfg!(feature = "nvrtc") || !device.is_cuda() {
            all.extend(operations![0: program_to_centre(x)?, 1: program_to_filter(x)?, 0: program_to_count(x)?, 0: program_over_runs(runs, grid)?,]);
        }
        all
    }
}

fn program_to_centre(x: &RaggedDeviceArray<f32>) -> Result<RaggedDeviceArray<f32>> {
    let p = Program::new(x.device());
    let row = p.zip(x);
    p.eval(row.map(|x| x - row.mean()))
}

fn program_to_filter(x: &RaggedDeviceArray<f32>) -> Result<RaggedDeviceArray<f32>> {
    let p = Program::new(x.device());
    p.eval(p.zip(x).filter(|x| x.greater(0.0)))
}

fn program_over_runs(runs: &Offsets, grid: &PitchedDeviceArray<f32>) -> Result<DeviceVector<f32>> {
    let p = Program::new(grid.device());
    p.eval(p.zip_nested(runs, grid).map(|vector| vector.sum().abs()).sum())
}

fn program_to_count(x: &RaggedDeviceArray<f32>) -> Result<DeviceVector<u64>> {
    x.histogram(&Bins::uniform(10, -1.0..1.0)?)?.tallies().to_array()
}

fn table_of(x: &RaggedDeviceArray<f32>, wide: &RaggedDeviceArray<f64>) -> Result<Table> {
    Table::new(x.device()).with("jets.x", x.to_array()?)?.with("jets.wide", wide.to_array()?)
}

fn scattered(
    into: &VectorRef<f32>,
    indices: &RaggedDeviceArray<u32>,
    values: &RaggedDeviceArray<f32>,
) -> Result<DeviceVector<f32>> {
    let mut copy = into.to_array()?;
    copy.scatter(indices, values).map(|()| copy)
}
