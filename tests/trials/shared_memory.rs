//! Shared memory whose size is chosen at launch, which the stand-in driver does not have.

use serrate::custom::{Grid, Module};

use crate::support::{device, vector};

#[test]
#[ignore = "needs a real GPU"]
fn a_block_gets_the_shared_memory_that_its_grid_asks_for() {
    let source = r#"
        #include <serrate.cuh>
        extern "C" __global__ void reverse(serrate::Flat<int> values) {
          extern __shared__ int held[];
          for (size_t i = threadIdx.x; i < values.len(); i += blockDim.x) held[i] = values[i];
          __syncthreads();
          for (size_t i = threadIdx.x; i < values.len(); i += blockDim.x)
            values[i] = held[values.len() - 1 - i];
        }
    "#;
    let reverse = Module::compile(&device(), source).unwrap().kernel("reverse").unwrap();
    let rising: Vec<i32> = (0..12 * 1024).collect();
    let mut values = vector(&rising);
    let grid = |bytes| Grid::new([1; 3], [256, 1, 1]).with_shared_bytes(bytes);
    // SAFETY: both grids give the one block room for every value.
    unsafe {
        assert!(reverse.launch(grid(1 << 30), (&mut values,)).is_err());
        reverse.launch(grid(size_of_val(&rising[..])), (&mut values,)).unwrap();
    }
    assert!(values.to_vec().unwrap().iter().eq(rising.iter().rev()));
}
