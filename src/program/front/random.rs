//! Random numbers that depend only on a seed and a place.

use super::{Expr, IntoExpr};
use crate::program::dag::{Dag, Id};
use crate::{DType, Float, Program};

impl Program<'_> {
    /// A number from 0 up to but not including 1, for each row. It depends only on the seed and on
    /// [`row_number`](Self::row_number), and is the same on every device. It is not for secrets.
    #[track_caller]
    pub fn random<T: Float>(&self, seed: u64) -> Expr<T> {
        self.random_at(seed, u64::MAX)
    }

    /// The same for each position of a row, as [`enumerate`](crate::Sequence::enumerate) gives them.
    #[track_caller]
    pub fn random_at<T: Float>(&self, seed: u64, position: impl IntoExpr<u64>) -> Expr<T> {
        let (builder, dag) = (&self.builder, &self.builder.dag);
        let keys = [builder.scalar(seed), self.row_number().id(builder), position.node(builder)];
        let bits = keys.into_iter().fold(dag.u64(0), |state, key| mixed(dag, dag.add(state, key)));

        let step = T::epsilon().to_f64().expect("an `f64` holds any float") / 2.0;
        let steps = dag.shr(bits, dag.u64((64.0 + step.log2()) as u64));
        Expr::new(
            builder,
            dag.cast(dag.mul(dag.cast(steps, DType::F64), dag.constant(step)), T::DTYPE),
        )
    }
}

/// One output of SplitMix64, from this state.
fn mixed(dag: &Dag, state: Id) -> Id {
    let folded = |bits, shift| dag.bitxor(bits, dag.shr(bits, dag.u64(shift)));
    let bits = dag.add(state, dag.u64(0x9E37_79B9_7F4A_7C15));
    let bits = dag.mul(folded(bits, 30), dag.u64(0xBF58_476D_1CE4_E5B9));
    folded(dag.mul(folded(bits, 27), dag.u64(0x94D0_49BB_1331_11EB)), 31)
}
