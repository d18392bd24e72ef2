// Products, dots, positions and counts of rows. The twins of src/ops/reduce/.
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

// Where the first greatest key is.
struct ArgExtreme : HeavyReduction<T, Bits<Work<T>>> {
  struct State {
    Item key;
    Array<u32, 2> element;  // a `u64` would bring padding, which costs registers
  };
  using Output = u64;
  static constexpr u32 BLOCKS = sizeof(T) <= 4 ? 6 : 4;
  static constexpr bool SIFTS = true;

  // Adding zero makes the two zeros equal.
  static INLINE Item lift(Work<T> value, u64 reverse) { return order_key(value + 0, reverse); }
  static INLINE State found(Item key, u64 element) {
    return {key, bit_cast<Array<u32, 2>>(element)};
  }
  static INLINE State identity() { return found(0, NO_POSITION); }

  static INLINE State merge(State a, State b) {
    return b.key > a.key || i32(a.element[1]) < 0 ? b : a;
  }

  static INLINE State fold(const Run<Item>& run) {
    Item best = 0;
    run.each([&](Item key, u32) { best = opaque_max(best, key); });
    u32 equal = 0;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < run.room && run.items[k] == best) equal += 1u << k;
    }
    equal >>= run.from;
    return found(best, equal ? run.chunk_begin + (run.from + __ffs(equal) - 1) : NO_POSITION);
  }

  static INLINE u64 finish(State state, Span span, u64) {
    return span.length ? bit_cast<u64>(state.element) - span.begin : NO_POSITION;
  }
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
