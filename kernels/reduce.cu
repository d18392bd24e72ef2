// Row sums, minima and maxima. The twins of src/ops/reduce/basic.rs.
#include "common/number.cuh"
#include "common/reduce.cuh"

namespace serrate {

// Only the additions within a chunk round to `f32`, which bounds the error at any row length.
template <class T>
struct Sum : Add<typename Number<T>::Carry> {
  using Item = T;
  using State = typename Number<T>::Carry;
  using Output = typename Number<T>::Total;

  static INLINE State fold(const Run<T>& run) {
    typename Number<T>::Subtotal sum = 0;
    run.each([&](T value, u32) { sum += value; });
    return sum;
  }

  static INLINE Output finish(State sum, Span) { return sum; }
};

// A reduction whose items, states and result are all of one type.
template <class Monoid>
struct Plain : Monoid {
  using Item = typename Monoid::State;
  using Output = Item;

  static INLINE Item fold(const Run<Item>& run) {
    Item state = Monoid::identity();
    run.each([&](Item value, u32) { state = Monoid::merge(state, value); });
    return state;
  }

  static INLINE Output finish(Item state, Span) { return state; }
};

template <class T>
struct Min {
  using State = T;
  static INLINE T identity() { return Number<T>::highest(); }
  static INLINE T merge(T a, T b) { return a <= b || is_nan(a) ? a : b; }
};

template <class T>
struct Max {
  using State = T;
  static INLINE T identity() { return Number<T>::lowest(); }
  static INLINE T merge(T a, T b) { return a >= b || is_nan(a) ? a : b; }
};

}  // namespace serrate

using namespace serrate;

REDUCTION(row_sum, Sum<ELEMENT>)
REDUCTION(row_min, Plain<Min<ELEMENT>>)
REDUCTION(row_max, Plain<Max<ELEMENT>>)
