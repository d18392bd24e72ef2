//! Device time, for the benchmarks that are not built on `serrate::layouts`.

use serrate::{Device, Result};

/// Of five runs, after one more that warms up.
pub fn median_microseconds<R>(device: &Device, work: impl Fn() -> Result<R>) -> Result<f64> {
    work()?;
    let mut times = (0..5).map(|_| Ok(device.time(&work)?.1)).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[2].as_secs_f64() * 1e6)
}
