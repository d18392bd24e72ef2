//! The histograms of an array, which are small programs.

use super::{Bins, Histogram};
use crate::program::dag::{Action, Domain};
use crate::program::request::Request;
use crate::{ArrayRef, Layout, Number, Pitch, PitchedDeviceArray, Program, Result};

/// These are fused as any [`Program`] is, and without NVRTC run step by step, which waits.
impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// Counts all the values by their bins. [`Histogram`] has an example.
    pub fn histogram(&self, bins: &Bins) -> Result<Histogram<u64>> {
        let p = Program::new(self.device());
        p.eval(p.zip(self).histogram(bins))
    }

    /// A row of counts for each row, with a column for each bin. Values in no bin are left out.
    ///
    /// ```
    /// # use serrate::*;
    /// let ages = RaggedDeviceArray::from_rows(&Device::best()?, [vec![4, 40, 17, 120], vec![]])?;
    /// let counts = ages.row_histogram(&Bins::from_edges(&[0.0, 18.0, 100.0])?)?;
    /// assert_eq!(counts.to_rows()?, [[2, 1], [0, 0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_histogram(&self, bins: &Bins) -> Result<PitchedDeviceArray<u64>> {
        let counts = PitchedDeviceArray::zeros_with_pitch(
            self.device(),
            self.rows(),
            bins.count(),
            Pitch::Tight,
        )?;
        let p = Program::new(self.device());
        let (values, builder, dag) = (p.zip(self), &p.builder, &p.builder.dag);
        let mut request = Request::new(builder, p.may_fuse)?;
        values.walk.visit(|position, domain| {
            let bin = dag.sub(bins.slot(builder, (values.item)(position).id(builder)), dag.u64(1));
            let domain = Domain {
                condition: dag.less(bin, builder.new_argument(bins.count() as u64)),
                ..domain
            };
            let at = dag
                .add(dag.mul(dag.row(), builder.new_argument(counts.padded_width() as u64)), bin);
            let base = request.output(counts.as_device_ptr().address());
            // SAFETY: the counts are new, and have that bin of that row.
            unsafe { request.write(Action::Tally, domain, [base, at], dag.u64(1)) };
        });
        request.run().map(|()| counts)
    }
}
