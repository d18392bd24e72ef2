// Products, dots, positions and counts of rows. The twins of src/ops/reduce/.
#include "../arithmetic/extremes.cuh"
#include "../arithmetic/products.cuh"
#include "dot.cuh"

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

// A bit for each of a fragment's values that is not zero, or with the option set for each that is.
INLINE u32 matching(const Fragment<T>& fragment) {
  constexpr Bits<T> MAGNITUDE = Bits<T>(~0ull) >> Number<T>::FLOAT;
  u32 nonzero = 0;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    if (k < fragment.room && bit_cast<Bits<T>>(fragment.items[k]) & MAGNITUDE) nonzero |= 1u << k;
  }
  return (nonzero ^ -u32(fragment.option)) & ((1u << fragment.to) - (1u << fragment.from));
}

// Counts non-zeros, or with the option set zeros.
struct Count : Reduction<T>, Add<u64> {
  using Output = u64;
  static INLINE u64 fold(const Fragment<T>& fragment) { return __popc(matching(fragment)); }
  static INLINE u64 finish(u64 count, Span, u64) { return count; }
};

// Whether any is non-zero, or with the option set whether all are.
struct Any : Reduction<T>, Greatest<u32> {
  using Output = u8;
  static INLINE u32 fold(const Fragment<T>& fragment) { return matching(fragment); }
  static INLINE u8 finish(u32 matches, Span, u64 zeros) { return (matches != 0) != zeros; }
};

REDUCTION(row_product, Product)
REDUCTION(row_dot, RowDot)
REDUCTION(row_arg_extreme, ArgExtreme)
REDUCTION(row_count, Count)
REDUCTION(row_any, Any)
