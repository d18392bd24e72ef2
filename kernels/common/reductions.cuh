// Reductions that more than one family builds on. `T` is the element type.
#pragma once
#include "number.cuh"
#include "reduce.cuh"

namespace serrate {

template <class T, class Item = T>
struct HeavyReduction : Reduction<T, Item> {
  static constexpr bool HEAVY = true;
};

// Only the additions within a chunk round to `f32`, which bounds the error at any row length.
template <class T>
struct Addition : Add<Carry<T>> {
  static INLINE Carry<T> fold(const Run<T>& run) {
    Subtotal<T> sum = 0;
    run.each([&](Work<T> value, u32) { sum += value; });
    return sum;
  }
};

template <class T>
struct Multiplication {
  using State = Carry<T>;
  static INLINE State identity() { return 1; }
  static INLINE State merge(State a, State b) { return a * b; }

  static INLINE State fold(const Run<T>& run) {
    State product = 1;
    run.each([&](Work<T> value, u32) { product *= value; });
    return product;
  }
};

// The greatest `order_key`, which is one instruction an item where a float's maximum is three.
template <class T>
struct GreatestKey : Greatest<Wider<Bits<T>, u32>> {
  using Item = Bits<T>;
  using State = Wider<Item, u32>;

  static INLINE Item lift(T value, u64 reverse) { return order_key(value, reverse); }
  static INLINE State identity() { return Number<T>::FLOAT ? lift(T(Number<T>::lowest()), 0) : 0; }

  static INLINE State fold(const Run<Item>& run) {
    State greatest = identity();
    run.each([&](State key, u32) { greatest = opaque_max(greatest, key); });
    return greatest;
  }
};

// A norm, or a mean. Squares of `f32` overflow too soon, so it works in `f64`.
template <class Element, class T = Real<Element>>
struct Norm : HeavyReduction<Element, T>, Add<f64> {
  enum Option : u64 { MEAN, L1, L2 };
  using Output = T;
  static constexpr u32 BLOCKS = 4;

  static INLINE f64 fold(const Run<T>& run) {
    f64 sum = 0;
    run.each([&](T value, u32) {
      const T size = run.option == MEAN ? value : fabs(value);
      sum += f64(size) * f64(run.option == L2 ? size : 1);
    });
    return sum;
  }

  static INLINE T finish(f64 sum, Span span, u64 option) {
    return option == L2 ? sqrt(sum) : option == L1 ? sum : sum / span.length;
  }
};

// Deviations are taken from one of the values, so that a large mean costs no precision, and equal
// values give exactly zero.
template <class Element, class T = Real<Element>>
struct Variance : HeavyReduction<Element, T> {
  struct alignas(16) State {
    T count, pivot;
    T mean;     // less the pivot
    T squares;  // of the deviations from the mean
  };
  using Output = T;
  static constexpr u32 BLOCKS = sizeof(T) == 4 ? 8 : 3;
  static constexpr bool SIFTS = true;

  static INLINE State identity() { return {}; }

  static INLINE State merge(State a, State b) {
    const T count = a.count + b.count;
    const T gap = (b.pivot - a.pivot) + (b.mean - a.mean);
    const T shift = gap * quick_divide(b.count, count);
    const State both = {count, a.pivot, a.mean + shift,
                        a.squares + b.squares + shift * gap * a.count};
    return a.count == 0 ? b : both;
  }

  static INLINE State fold(const Run<T>& run) {
    if (run.from == run.to) return identity();
    const T pivot = run.sample;
    T sum = 0, squares = 0;
    run.each([&](T value, u32) {
      sum += value - pivot;
      squares += (value - pivot) * (value - pivot);
    });
    const T count = run.to - run.from, mean = quick_divide(sum, count);
    return {count, pivot, mean, squares - sum * mean};
  }

  // The option is twice the degrees of freedom to take off, plus one for the standard deviation.
  static INLINE T finish(State state, Span, u64 option) {
    if (state.count == 0) return not_a_number<T>();  // so that an empty row costs only its store
    const T freedom = state.count - T(u32(option / 2));
    const T variance = freedom > 0 ? divide(state.squares, freedom) : not_a_number<T>();
    return option % 2 ? sqrt(variance) : variance;
  }
};

// The sum of exponentials, as a multiple of the greatest. That is kept finite, so that infinities
// need no cases of their own.
template <class Element, class T = Real<Element>>
struct LogSumExp : HeavyReduction<Element, T> {
  struct alignas(2 * sizeof(T)) State {
    T greatest, sum;
  };
  using Output = T;
  static constexpr u32 BLOCKS = sizeof(T) == 4 ? 6 : 3;
  static constexpr bool SIFTS = true;
  static constexpr T LARGEST = sizeof(T) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;

  static INLINE State identity() { return {-LARGEST, 0}; }

  static INLINE State merge(State a, State b) {
    const T scale = quick_exp(-fabs(a.greatest - b.greatest));
    return a.greatest < b.greatest ? State{b.greatest, a.sum * scale + b.sum}
                                   : State{a.greatest, b.sum * scale + a.sum};
  }

  static INLINE State fold(const Run<T>& run) {
    State state = identity();
    run.each([&](T value, u32) { state.greatest = fmax(state.greatest, value); });
    state.greatest = fmin(state.greatest, LARGEST);
    run.each([&](T value, u32) { state.sum += quick_exp(value - state.greatest); });
    return state;
  }

  static INLINE T finish(State state, Span, u64) { return state.greatest + log(state.sum); }
};

}  // namespace serrate
