// Products, dots, positions and counts of rows. The twins of src/ops/reduce/.
#include "arithmetic/extremes.cuh"
#include "arithmetic/products.cuh"
#include "common/dot.cuh"

using namespace serrate;
using T = ELEMENT;

struct Product : HeavyReduction<T>, Multiplication<T> {
  using Output = Total<T>;
  static constexpr bool SIFTS = Number<T>::FLOAT;

  static INLINE Output finish(State product, Span, u64) { return Output(result(product)); }
};

using RowDot = Dot<T, Terms<T>>;

struct ArgExtreme : HeavyReduction<T, Bits<Work<T>>>, FirstGreatestKey<T> {
  using Item = FirstGreatestKey::Item;
  using FirstGreatestKey::lift;
  static constexpr u32 BLOCKS = sizeof(T) <= 4 ? 6 : 4;
  static constexpr bool SIFTS = true;
};

// Counts non-zeros, or with the option set zeros.
struct Count : HeavyReduction<T, u8>, WrappingAddition<u8> {
  using Output = u64;
  static INLINE u8 lift(Work<T> value, u64 zeros) { return (value != 0) != zeros; }
  static INLINE u64 finish(u64 count, Span, u64) { return count; }
};

// Whether any is non-zero, or with the option set whether all are.
struct Any : Count {
  using Output = u8;
  static INLINE u8 finish(u64 count, Span, u64 zeros) { return (count != 0) != zeros; }
};

REDUCTION(row_product, Product)
REDUCTION(row_dot, RowDot)
REDUCTION(row_arg_extreme, ArgExtreme)
REDUCTION(row_count, Count)
REDUCTION(row_any, Any)
