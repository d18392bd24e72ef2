use serrate::*;

fn sample<T: Element>(values: [T; 3]) -> Result<RaggedDeviceArray<T>> {
    RaggedDeviceArray::from_lengths(&Device::best()?, &values, &[2, 1])
}

/// Each call must give these values, whose type it thereby pins too.
macro_rules! gives {
    ($($call:expr => $values:expr;)*) => {$(
        assert_eq!($call?.to_vec()?, $values, stringify!($call));
    )*};
}

#[test]
fn arithmetic() -> Result<()> {
    let (x, floats) = (sample([3i32, -4, 2])?, sample([1f32, 1.0, 2.0])?);
    gives! {
        x.row_sum() => [-1i64, 2];
        x.row_product() => [-12i64, 2];
        x.row_dot(&x) => [25i64, 4];
        x.row_min() => [-4, 2];
        x.row_max() => [3, 2];
        x.row_argmin() => [1, 0].map(Position::new);
        x.row_argmax() => [0, 0].map(Position::new);
        x.row_mean() => [-0.5f64, 2.0];
        x.row_var(0) => [12.25, 0.0];
        x.row_std(0) => [3.5, 0.0];
        x.row_norm_l1() => [7.0, 2.0];
        x.row_norm_l2() => [5.0, 2.0];
        x.row_count_nonzero() => [2u64, 1];
        x.row_any() => [1u8, 1];
        x.row_all() => [1u8, 1];
        x.row_cumsum() => [3i64, -1, 2];
        x.row_cumsum_exclusive() => [0i64, 3, 0];
        x.row_cumprod() => [3i64, -12, 2];
        x.row_cummin() => [3, -4, 2];
        x.row_cummax() => [3, 3, 2];
        floats.row_log_sum_exp()?.round() => [2f32, 2.0];
        floats.row_softmax()?.mul(2.0)?.round() => [1f32, 1.0, 2.0];
        floats.row_log_softmax()?.round() => [-1f32, -1.0, 0.0];
        floats.row_normalize_l1() => [0.5f32, 0.5, 1.0];
        floats.row_normalize_l2()?.round() => [1f32; 3];
        floats.row_standardize() => [0f32; 3];
        (&x + &x) => [6, -8, 4];
        x.sub(x.row_max()?.per_row()) => [0, -7, 0];
        x.abs()?.clamp(3, 9) => [3, 4, 3];
        x.less(0)?.select(0, &x) => [3, 0, 2];
        x.cast::<u8>() => [3u8, 252, 2];
    }
    Ok(())
}

#[test]
fn rearranging() -> Result<()> {
    let (x, device) = (sample([3i32, -4, 2])?, Device::best()?);
    gives! {
        x.row_sort(Order::Ascending) => [-4, 3, 2];
        x.row_argsort(Order::Descending) => [0u64, 1, 0];
        x.row_sort_by_key(&x.neg()?, Order::Descending) => [-4, 3, 2];
        x.row_top_k(1).map(|(values, _positions)| values) => [3, 2];
        x.row_bottom_k(1).map(|(_values, positions)| positions) => [1u64, 0];
        x.row_median() => [-0.5, 2.0];
        x.row_quantiles(&[0.0, 1.0]) => [-4.0, 3.0, 2.0, 2.0];
        x.row_unique().map(|(_values, counts)| counts) => [1u64; 3];
        x.abs()?.row_search_sorted(&x, Side::Right) => [1u64, 0, 1];
        x.values().group_by(&[1, 0, 1], 2) => [-4, 3, 2];
        Grouping::new(&device, &[1, 0, 1], 2)?.apply(&x.values()) => [-4, 3, 2];
        x.filter(&x.greater(0)?) => [3, 2];
        x.filter_rows(&[0u8, 1]) => [2];
        x.filter_rows(&[false, true]) => [2];
        x.greater(0)?.row_nonzero() => [0u64, 0];
        x.row_take(&sample([1u32, 1, 0])?) => [-4, -4, 2];
        x.row_pick(&[Position::NONE, Position::new(0)]) => [2];
        x.row_pick_or(&[Position::NONE; 2], 7) => [7, 7];
        x.values().gather(&[2, 0]) => [2, 3];
        x.row_reverse() => [-4, 3, 2];
        RaggedDeviceArray::concat(&device, &[&x, &x]) => [3, -4, 2, 3, -4, 2];
        RaggedDeviceArray::row_concat(&device, &[&x, &x]) => [3, -4, 3, -4, 2, 2];
        x.row_ids() => [0u64, 0, 1];
        x.row_positions() => [0u64, 1, 0];
        x.row_lengths() => [2u64, 1];
        x.row_pairs().map(|(_firsts, seconds)| seconds) => [-4];
        x.row_cross_pairs(&x).map(|(firsts, _seconds)| firsts) => [3, 3, -4, -4, 2];
        Offsets::from_row_ids(&device, &[0, 2], 3) => [0usize, 1, 1, 2];
        DeviceVector::arange(&device, 1u32..3) => [1, 2];
    }
    Ok(())
}

#[test]
fn matrices() -> Result<()> {
    let device = Device::best()?;
    let (values, columns) = (sample([1f32, 2.0, 3.0])?, sample([0u32, 1, 1])?);
    let grid = PitchedDeviceArray::from_slice(&device, &[1f32, 2.0, 3.0, 6.0], 2, 2)?;
    gives! {
        SparseMatrix::new(&values, &columns, 2)?.dot(&grid.row(0)?) => [5f32, 6.0];
        columns.transpose_pattern(2).map(|(rows, _grouping)| rows) => [0u64, 0, 1];
        grid.transpose() => [1f32, 3.0, 2.0, 6.0];
        grid.column_sum() => [4f32, 8.0];
        grid.column_var(0) => [1f32, 4.0];
        grid.pool_mean(&[2]) => [2f32, 4.0];
        grid.bag_max(&columns) => [3f32, 6.0, 3.0, 6.0];
    }
    Ok(())
}
