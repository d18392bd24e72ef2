//! One-liners: a CUDA expression, compiled into one of `kernels/expressions/`.

use std::sync::Arc;

use super::HEADER;
use crate::device::tuning::THREADS;
use crate::device::{Buffer, Compiled, Gpu, Grid, Source};
use crate::{ArrayRef, DType, DeviceArray, DeviceVector, Layout, Number, Result, ops};

/// These need the `nvrtc` feature and a GPU. An expression is CUDA C++, and may call any of its
/// maths functions. Each new text is compiled, so do not format changing numbers into it. The last
/// 128 kernels of one-liners and [`Program`](crate::Program)s are kept. They do not wait, except to
/// unload an older kernel.
///
/// They fail with [`Compile`](crate::Error::Compile), which holds the compiler's log, with
/// [`NoNvrtc`](crate::Error::NoNvrtc), or with [`NeedsGpu`](crate::Error::NeedsGpu).
impl<T: Number, L: Layout> ArrayRef<T, L> {
    /// An expression of each element `x`, its row `i` and its position `j`, converted to `U` as C
    /// does. Halves come as `float`, and `i` and `j` as `size_t`.
    ///
    /// ```
    /// # use serrate::*;
    /// let rows = RaggedDeviceArray::from_rows(&Device::cuda(0)?, [vec![1, 2], vec![3]])?;
    /// // SAFETY: the expression touches no memory.
    /// let tagged = unsafe { rows.map_expr::<u32>("100 * x + 10 * i + j")? };
    /// assert_eq!(tagged.to_rows()?, [vec![100, 201], vec![310]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// The expression touches no memory but its own, and has no undefined behaviour.
    pub unsafe fn map_expr<U: Number>(&self, expression: &str) -> Result<DeviceArray<U, L>> {
        let gpu = self.device().expect_gpu()?;
        let module = Template::Map.compiled::<T, U>(gpu, expression)?;
        let out = self.allocate_like()?;
        let arguments = (self.shape().planned(gpu)?, self.placement().raw(), out.placement().raw());
        // SAFETY: the kernel takes `(Shape, Rows<const T>, Rows<U>)`, and both have that shape.
        unsafe { module.launch(gpu, 0, Grid::of(self.shape().tiles()), arguments)? };
        Ok(out)
    }

    /// An expression of each `row`, which is a `serrate::Row<const T>`, and its number `i`. One thread
    /// takes each row, so walk only short ones; [`row_reduce_expr`](Self::row_reduce_expr) is quick
    /// at any length.
    ///
    /// ```
    /// # use serrate::*;
    /// let times = RaggedDeviceArray::from_rows(&Device::cuda(0)?, [vec![2, 3, 7], vec![]])?;
    /// // SAFETY: the expression stays within its row.
    /// let spans = unsafe { times.row_map_expr::<i32>("row.len() ? row.end()[-1] - row[0] : 0")? };
    /// assert_eq!(spans.to_vec()?, [5, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// As for [`map_expr`](Self::map_expr), except that it may read its row.
    pub unsafe fn row_map_expr<U: Number>(&self, expression: &str) -> Result<DeviceVector<U>> {
        let gpu = self.device().expect_gpu()?;
        let module = Template::RowMap.compiled::<T, U>(gpu, expression)?;
        let out = Buffer::new::<U>(self.device(), self.rows())?;
        let arguments = (self.shape().raw(), self.placement().raw(), out.address());
        // SAFETY: the kernel takes `(Shape, Rows<const T>, U*)`, and `out` has a slot per row.
        unsafe { module.launch(gpu, 0, Grid::covering(self.rows(), THREADS), arguments)? };
        Ok(DeviceVector::from_buffer(out))
    }

    /// Reduces each row with an expression of an earlier part `a` and a later part `b`, on the same
    /// traversal as [`row_sum`](Self::row_sum). It must be associative, but need not commute.
    /// `identity` must leave any value unchanged, and is what an empty row gives. Halves are reduced
    /// as `float`.
    ///
    /// ```
    /// # use serrate::*;
    /// let flags = RaggedDeviceArray::from_rows(&Device::cuda(0)?, [vec![1u32, 4, 5], vec![]])?;
    /// // SAFETY: the expression touches no memory.
    /// assert_eq!(unsafe { flags.row_reduce_expr(0, "a | b")? }.to_vec()?, [5, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    /// As for [`map_expr`](Self::map_expr), for any `a` and `b`.
    pub unsafe fn row_reduce_expr(&self, identity: T, expression: &str) -> Result<DeviceVector<T>> {
        let (device, shape) = (self.device(), self.shape());
        let gpu = device.expect_gpu()?;
        let template = Template::RowReduce { identity_bits: ops::bits_of(identity) };
        let module = template.compiled::<T, T>(gpu, expression)?;
        let out = Buffer::new::<T>(device, self.rows())?;
        if self.rows() > 0 {
            let (planned, edges) = (shape.planned(gpu)?, ops::edges(device, shape)?);
            let (rows, edges, out) = (self.placement().raw(), edges.address(), out.address());
            // SAFETY: these are the two kernels of a `REDUCTION`, and `out` has a slot per row.
            unsafe {
                module.launch(gpu, 0, ops::tile_grid(shape), (planned, rows, 0u64, edges, out))?;
                for (grid, grouping) in ops::join_launches(shape) {
                    module.launch(gpu, 1, grid, (planned, edges, grouping, 0u64, out))?;
                }
            }
        }
        Ok(DeviceVector::from_buffer(out))
    }
}

/// A file of `kernels/expressions/`, which includes the expression as a header.
#[derive(Clone, Copy, PartialEq)]
enum Template {
    Map,
    RowMap,
    /// Its second kernel joins the rows that span tiles.
    RowReduce {
        identity_bits: u64,
    },
}

impl Template {
    /// The module for elements of `T` and results of `U`, from the cache if it is there.
    fn compiled<T: Number, U: Number>(
        self,
        gpu: &Gpu,
        expression: &str,
    ) -> Result<Arc<Compiled<()>>> {
        let dtypes = [T::DTYPE, U::DTYPE];
        Compiled::cached(
            gpu,
            |key: &(Self, [DType; 2], String)| {
                (key.0, key.1, &*key.2) == (self, dtypes, expression)
            },
            || Ok(((self, dtypes, expression.to_owned()), self.source(dtypes, expression))),
        )
    }

    fn source(self, [element, result]: [DType; 2], expression: &str) -> Source<()> {
        let mut text = format!("#define ELEMENT {element}\n#define RESULT {result}\n");
        let (file, kernels) = match self {
            Self::Map => ("map.cu", vec!["map".into()]),
            Self::RowMap => ("row_map.cu", vec!["row_map".into()]),
            Self::RowReduce { identity_bits } => {
                text += &format!("#define IDENTITY {identity_bits}ull\n");
                let kernels =
                    ["row_reduce", "row_reduce_join"].map(|name| format!("{name}_{element}"));
                ("row_reduce.cu", kernels.into())
            }
        };
        text += &format!("#include \"{file}\"\n");
        let headers =
            vec![("serrate.cuh", HEADER.into()), ("expression", format!("{expression}\n"))];
        Source { text, headers, kernels, info: () }
    }
}
