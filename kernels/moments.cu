// Norms and variances of rows. The twins of src/ops/reduce/moments.rs.
#include "arithmetic/moments.cuh"
#include "common/reduce.cuh"

using namespace serrate;
using T = ELEMENT;

struct RowNorm : HeavyReduction<T, Real<T>>, Norm<T> {
  static constexpr u32 BLOCKS = 4;
};

struct RowVariance : HeavyReduction<T, Variance<T>::Item>, Variance<T> {
  using Variance::Item;
  static constexpr u32 BLOCKS = sizeof(Item) == 4 ? 8 : 3;
  static constexpr bool SIFTS = true;
};

REDUCTION(row_norm, RowNorm)
REDUCTION(row_variance, RowVariance)
