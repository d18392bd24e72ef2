//! One-liners: a CUDA expression, compiled into one of `kernels/expressions/`.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::{Grid, HEADER, Module};
use crate::device::{self, Buffer};
use crate::{ArrayRef, Device, DeviceArray, DeviceVector, Layout, Number, Result, ops};

/// These need the `nvrtc` feature and a GPU. An expression is CUDA C++, and may call any of its maths
/// functions. Each new text is compiled once, and kept for as long as the program runs, so do not
/// format changing numbers into it. They do not wait.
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
        let kernel = self.compiled::<U>("map", "", expression)?.kernel("map")?;
        let out = self.allocate_like()?;
        let shape = self.shape().planned(self.device().expect_gpu()?)?;
        let arguments = (shape, self.placement().raw(), out.placement().raw());
        let grid = Grid::like(device::Grid::of(self.shape().tiles()));
        // SAFETY: the kernel takes `(Shape, Rows<const T>, Rows<U>)`, and both have that shape.
        unsafe { kernel.launch_on(self.device(), grid, arguments)? };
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
        let kernel = self.compiled::<U>("row_map", "", expression)?.kernel("row_map")?;
        let out = Buffer::new::<U>(self.device(), self.rows())?;
        let arguments = (self.shape().raw(), self.placement().raw(), out.address());
        // SAFETY: the kernel takes `(Shape, Rows<const T>, U*)`, and `out` has a slot per row.
        unsafe { kernel.launch_on(self.device(), Grid::covering(self.rows()), arguments)? };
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
        let defines = format!("#define IDENTITY {}ull", ops::bits_of(identity));
        let module = self.compiled::<T>("row_reduce", &defines, expression)?;
        let tiles = module.kernel(&format!("row_reduce_{}", T::DTYPE))?;
        let join = module.kernel(&format!("row_reduce_join_{}", T::DTYPE))?;

        let (device, shape) = (self.device(), self.shape());
        let out = Buffer::new::<T>(device, self.rows())?;
        if self.rows() > 0 {
            let (planned, edges) =
                (shape.planned(device.expect_gpu()?)?, ops::edges(device, shape)?);
            let (rows, edges, out) = (self.placement().raw(), edges.address(), out.address());
            // SAFETY: these are the two kernels of a `REDUCTION`, and `out` has a slot per row.
            unsafe {
                let grid = Grid::like(ops::tile_grid(shape));
                tiles.launch_on(device, grid, (planned, rows, 0u64, edges, out))?;
                for (grid, grouping) in ops::join_launches(shape) {
                    join.launch_on(
                        device,
                        Grid::like(grid),
                        (planned, edges, grouping, 0u64, out),
                    )?;
                }
            }
        }
        Ok(DeviceVector::from_buffer(out))
    }

    /// The module of `kernels/expressions/{template}.cu`, from the cache if it is there.
    fn compiled<U: Number>(
        &self,
        template: &str,
        defines: &str,
        expression: &str,
    ) -> Result<Module> {
        static CACHE: Mutex<BTreeMap<(usize, String, String), Module>> =
            Mutex::new(BTreeMap::new());
        let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        let (element, result) = (T::DTYPE, U::DTYPE);
        let source = format!(
            "#define ELEMENT {element}\n#define RESULT {result}\n{defines}\n#include \"{template}.cu\"\n"
        );
        let key = (self.device().expect_gpu()?.ordinal(), source, format!("{expression}\n"));
        if let Some(module) = cache().get(&key) {
            return Ok(module.clone());
        }
        let module = compile(self.device(), &key.1, &key.2)?;
        Ok(cache().entry(key).or_insert(module).clone())
    }
}

fn compile(device: &Device, source: &str, expression: &str) -> Result<Module> {
    let headers = [("serrate.cuh", HEADER), ("expression", expression)];
    Module::from_ptx(device, &device.expect_gpu()?.compile_own(source, &headers, &[])?)
}
