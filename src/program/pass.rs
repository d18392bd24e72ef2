//! One pass over the rows, and the choice of a way to run it.

use super::builder::Builder;
use super::dag::{Cost, Id, Job, Op};
use super::{fused, stepwise};
use crate::{Device, Result};

#[derive(Clone, Debug)]
pub enum Mode {
    Fused,
    Stepwise { reason: String },
}

impl Mode {
    pub fn choose(device: &Device, may_fuse: bool) -> Self {
        let reason = match device.gpu() {
            None => "the device is the CPU".into(),
            Some(_) if !may_fuse => "it was asked to".into(),
            Some(gpu) => match gpu.find_compiler() {
                Ok(()) => return Self::Fused,
                Err(error) => error.to_string(),
            },
        };
        Self::Stepwise { reason }
    }
}

pub struct Pass {
    pub device: Device,
    pub job: Job,
    pub arguments: Vec<u64>,
    pub rows: usize,
    /// The greatest of the rows' sizes, and a bound on their sum.
    pub longest: usize,
    pub total_size: usize,
}

impl Pass {
    /// A pass that does `writes`, with threads shared out as they would be for the writes `like`.
    /// Sums then round alike in a counting pass and the pass that follows, so filters that depend
    /// on them agree.
    pub fn new(builder: &Builder, writes: &[Id], like: &[Id], rows: usize) -> Self {
        let dag = &builder.dag;
        let degree = like.iter().map(|&write| dag.facts(write).degree).max().unwrap_or(0);
        let flattened = || {
            builder.extents.borrow().iter().find_map(|extent| {
                let elements = extent.shape.as_ref()?.elements();
                Some((dag.flattened(writes, extent.begin, extent.length)?, elements))
            })
        };
        let (writes, rows, size, degree) = match (degree == 1).then(flattened).flatten() {
            Some((writes, elements)) => (writes, elements, dag.u64(0), 0),
            None => (writes.into(), rows, size_of_row(builder, like), degree),
        };
        let has_long_function = like.iter().any(|&write| dag.facts(write).has_long_function);
        let (job, arguments) = Job::new(dag, &writes, size, Cost { degree, has_long_function });
        let all = builder.arguments.borrow();
        let arguments = arguments.into_iter().map(|number| all[number as usize]).collect();
        let [longest, total_size] =
            builder.size_bounds(size).map(|size| size.try_into().unwrap_or(usize::MAX));
        Self { device: builder.device.clone(), job, arguments, rows, longest, total_size }
    }

    pub fn mode(&self, wanted: &Mode) -> Mode {
        if matches!(wanted, Mode::Fused) && self.arguments.len() > fused::MOST_ARGUMENTS {
            let reason =
                format!("a kernel takes at most {} numbers and arrays", fused::MOST_ARGUMENTS);
            return Mode::Stepwise { reason };
        }
        wanted.clone()
    }

    pub fn code(&self) -> Result<String> {
        fused::row_code(&self.job)
    }

    /// # Safety
    /// Whatever its loads and writes address is alive on the device, and nothing else uses what it writes.
    pub unsafe fn run(&self, wanted: &Mode) -> Result<()> {
        self.device.admit_work()?;
        // SAFETY: the caller's promise.
        unsafe {
            match (self.device.gpu(), self.mode(wanted)) {
                (Some(gpu), Mode::Fused) => fused::run(gpu, self),
                _ => stepwise::run(self),
            }
        }
    }
}

/// The greatest bound of any loop.
fn size_of_row(builder: &Builder, writes: &[Id]) -> Id {
    let (dag, mut bounds) = (&builder.dag, Vec::new());
    for id in dag.reachable(writes) {
        match dag.op(id) {
            Op::Index { bound, .. } if !bounds.contains(&bound) => bounds.push(bound),
            _ => {}
        }
    }
    bounds.into_iter().reduce(|a, b| dag.maximum(a, b)).unwrap_or(dag.u64(0))
}
