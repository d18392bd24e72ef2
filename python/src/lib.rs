//! `serrate._native`. The package around it, in `../serrate`, has the type stubs and what is plainer
//! in Python.

#[macro_use]
mod dispatch;
#[macro_use]
mod python;

mod array;
mod bags;
mod device;
mod dtype;
mod elementwise;
mod error;
mod files;
mod histogram;
mod interop;
mod offsets;
mod program;
mod selection;
mod sparse;
mod table;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        array::{Array, WrappingTotals, arange, concat, full, row_concat},
        bags::{Bags, CheckedIndices, TransposedPattern},
        device::{Device, offer_nvrtc},
        elementwise::{Elementwise, promoted},
        files::{Reader, Tables, write},
        histogram::{Bins, Tallies},
        interop::{copy_into, from_arrow, from_cuda_array, from_dlpack},
        offsets::Offsets,
        program::{Each, Expr, Plan, Term, evaluate, plan},
        python::note_fork,
        selection::{Grouping, Selection},
        sparse::SparseMatrix,
        table::Table,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init() {
        serrate::Device::restore_contexts();
    }
}
