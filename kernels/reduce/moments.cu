// Norms and variances of rows. The twins of src/ops/reduce/moments.rs.
#include "../arithmetic/moments.cuh"
#include "reduce.cuh"

using namespace serrate;
using T = ELEMENT;

struct RowNorm : HeavyReduction<T, Either<IS_SMALL_INTEGER<T>, T, Real<T>>>, Norm<T> {
  static constexpr u32 BLOCKS = sizeof(T) <= 2 ? 6 : 4;
  static constexpr bool SIFTS = Same<T, f32>;
};

using Varying = Either<Number<T>::FLOAT, Work<T>, T>;

struct RowVariance : HeavyReduction<T, Varying>, Variance<T> {
  using Item = Varying;
  static constexpr u32 BLOCKS = Same<Item, f32> ? 8 : sizeof(Item) <= 4 ? 5 : 4;
  static constexpr bool SIFTS = true;
};

REDUCTION(row_norm, RowNorm)
REDUCTION(row_variance, RowVariance)
