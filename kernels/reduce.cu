// Sums and extremes of rows. The twins of src/ops/reduce/basic.rs.
#include "common/number.cuh"
#include "common/reduce.cuh"

using namespace serrate;
using T = ELEMENT;

// Only the additions within a chunk round to `f32`, which bounds the error at any row length.
struct Sum : Reduction<T>, Add<Carry<T>> {
  using Output = Total<T>;

  static INLINE State fold(const Run<T>& run) {
    Subtotal<T> sum = 0;
    run.each([&](Work<T> value, u32) { sum += value; });
    return sum;
  }

  static INLINE Output finish(State sum, Span, u64) { return sum; }
};

// The maximum, or with the option set the minimum.
struct Extreme : Reduction<T> {
  using State = Work<T>;
  using Output = T;

  static INLINE T lift(T value, u64 least) { return mirrored(value, least); }
  static INLINE State identity() { return Number<T>::lowest(); }
  static INLINE State merge(State earlier, State later) { return maximum(earlier, later); }

  static INLINE State fold(const Run<T>& run) {
    State greatest = identity();
    run.each([&](State value, u32) { greatest = maximum(greatest, value); });
    return greatest;
  }

  static INLINE T finish(State greatest, Span, u64 least) { return mirrored(T(greatest), least); }
};

REDUCTION(row_sum, Sum)
REDUCTION(row_extreme, Extreme)
