// Norms, variances and sums of exponentials, at any magnitude. The twins of
// src/ops/reduce/moments.rs.
#pragma once
#include "sums.cuh"

namespace serrate {

// Integers so narrow that a fragment's sum of squares is exact in a `SumOfSquares`.
template <class T>
constexpr bool IS_SMALL_INTEGER = !Number<T>::FLOAT && sizeof(T) <= 2;
template <class T>
using SumOfSquares = Either<sizeof(T) == 1, u32, u64>;

// The L1 or L2 norm. It adds in `f64`, where only `f64` values can overflow or underflow.
// Converting to `f64` is slow, so a fragment of a narrow type is first added as integers or in
// `f32`.
template <class T>
struct Norm : Add<Either<Same<T, f64>, Scaled, f64>> {
  enum Option : u64 { L1 = 1, L2 };
  using Output = Real<T>;

  template <class Item>
  static INLINE auto fold(const Fragment<Item>& fragment) {
    if constexpr (IS_SMALL_INTEGER<T>) {
      return f64(sum_of_powers<SumOfSquares<T>>(
          fragment, [](i32 value) { return u32(greater(value, -value)); }));
    } else if constexpr (sizeof(T) == 2) {
      const f32 sum = sum_of_powers<f32>(fragment, [](f32 value) { return fabs(value); });
      return LIKELY((sum > 0x1p-80f && is_finite(sum)) || fragment.from == fragment.to)
                 ? sum
                 : fold_doubles(fragment.again());
    } else {
      return fold_doubles(fragment);
    }
  }

  template <class Sum, class Item, class Size>
  static INLINE Sum sum_of_powers(const Fragment<Item>& fragment, Size size) {
    Sum sum = 0;
    if (fragment.option == L2) {
      fragment.each([&](Item value, u32) { sum += Sum(size(value)) * size(value); });
    } else {
      fragment.each([&](Item value, u32) { sum += size(value); });
    }
    return sum;
  }

  template <class Item>
  static INLINE auto fold_doubles(const Fragment<Item>& fragment) {
    const auto total = [](const Fragment<Item>& fragment, f64 scale) {
      f64 sum = 0;
      fragment.each([&](Item value, u32) {
        const f64 size = f64(fabs(value)) * scale;
        sum += size * (fragment.option == L2 ? size : 1);
      });
      return sum;
    };
    const f64 sum = total(fragment, 1);
    if constexpr (Same<T, f64>) {
      const bool is_tiny = fragment.option == L2 && sum < 0x1p-900 && fragment.from < fragment.to;
      if (LIKELY(sum < GREATEST_PLAIN_SUM && !is_tiny)) return Scaled{sum, 0};
      const i32 exponent = is_tiny ? -600 : 600;
      const f64 scaled = total(fragment.again(), power_of_two<f64>(-exponent));
      return Scaled{scaled, scaled == 0 ? 0 : exponent * i32(fragment.option)};
    } else {
      return sum;
    }
  }

  template <class State>
  static INLINE Scaled norm(State state, u64 option) {
    const Scaled sum = as_scaled(state);
    return option == L2 ? Scaled{sqrt(sum.value), sum.exponent >> 1} : sum;
  }

  template <class State>
  static INLINE Output finish(State sum, Span, u64 option) {
    return f64(norm(sum, option));
  }
};

// `a - b`, rounded only at the end.
template <class Item>
INLINE Real<Item> difference(Item a, Item b) {
  if constexpr (Number<Item>::FLOAT) {
    return a - b;
  } else {
    const f64 distance = u64(greater(a, b)) - u64(lesser(a, b));
    return a < b ? -distance : distance;
  }
}

// A count, and an exponent that is a multiple of STEP, in one word. The exponent takes the count's
// lowest bits, since a state of five words would not fit shared memory.
template <class F, bool SCALES>
class CountAndExponent {
 public:
  static constexpr i32 STEP = 32, GREATEST = Format<F>::BIAS & -STEP;

  CountAndExponent() = default;
  INLINE CountAndExponent(F count, i32 exponent)
      : bits(cleared(count) | (exponent / STEP & MASK)) {}

  INLINE F count() const { return bit_cast<F>(bits & ~MASK); }
  INLINE i32 exponent() const { return SCALES ? (i32(u32(bits) << SPARE) >> SPARE) * STEP : 0; }
  INLINE bool is_scaled() const { return bits & MASK; }
  INLINE bool is_scaled_as(CountAndExponent other) const { return !((bits ^ other.bits) & MASK); }
  INLINE void set_count(F count) { bits = cleared(count) | (bits & MASK); }

 private:
  static constexpr u32 SPARE = sizeof(F) == 4 ? 29 : 26;
  static constexpr Bits<F> MASK = SCALES ? ~0u >> SPARE : 0;
  static INLINE Bits<F> cleared(F count) { return bit_cast<Bits<F>>(count) & ~MASK; }

  Bits<F> bits;
};

// Deviations are taken from one of the values, so that a large mean costs no precision, and equal
// values give exactly zero. It works in `F`, on values that are `F`s unless that would round them.
template <class T, class F = Real<T>>
struct Variance {
  using Item = Either<!Number<T>::FLOAT && sizeof(T) == 8, T, F>;
  using Output = Real<T>;
  // Whether squares can leave the range.
  static constexpr bool SCALES = Number<T>::FLOAT && Same<F, Real<T>>;

  using Size = CountAndExponent<F, SCALES>;

  // The pivot, mean and squares are those of the values divided by 2^exponent.
  struct alignas(16) State {
    Item pivot;
    Size size;
    F mean;     // less the pivot
    F squares;  // of the deviations from the mean
  };

  static INLINE State identity() { return {}; }

  static INLINE State merge(State a, State b) {
    if constexpr (SCALES) {
      if (!LIKELY(a.size.is_scaled_as(b.size))) align(a, b);
    }
    const F earlier = a.size.count(), later = b.size.count(), count = earlier + later;
    const F gap = difference(b.pivot, a.pivot) + (b.mean - a.mean);
    const F shift = gap * quick_divide(later, count);
    a.size.set_count(count);
    a.mean += shift;
    a.squares = a.squares + b.squares + shift * gap * earlier;
    return earlier == 0 ? b : a;
  }

  template <class Value>
  static INLINE State fold(const Fragment<Value>& fragment) {
    if (fragment.from == fragment.to) return identity();
    if constexpr (sizeof(Value) == 1) return exact_deviations(fragment);
    const State plain = deviations(fragment, [](Item value) { return value; }, 0);
    if constexpr (SCALES) {
      if (!LIKELY(is_moderate(plain))) return rescaled(fragment.again(), plain);
    }
    return plain;
  }

  // The option is twice the degrees of freedom to take off, plus one for the standard deviation.
  static INLINE Output finish(State state, Span, u64 option) {
    const F count = state.size.count();
    if (count == 0) return not_a_number<F>();  // so that an empty row costs only its store
    const F freedom = count - F(u32(option / 2));
    const F variance = freedom > 0 ? divide(state.squares, freedom) : not_a_number<F>();
    if constexpr (SCALES) {
      // Over very many values, small squares would give a subnormal.
      const bool vanishing = (variance < 0x1p-100f) & (state.squares > 0);
      if (!LIKELY(!state.size.is_scaled() && !vanishing) && freedom > 0) {
        return finish_scaled(state.squares, freedom, state.size.exponent(), option);
      }
    }
    return option % 2 ? sqrt(variance) : variance;
  }

 private:
  static constexpr i32 BIAS = Format<F>::BIAS;

  template <class Value, class Map>
  static INLINE State deviations(const Fragment<Value>& fragment, Map map, i32 exponent) {
    const Item pivot = map(Work<Value>(fragment.sample));
    F sum = 0, squares = 0;
    fragment.each([&](Work<Value> value, u32) {
      const F gap = difference<Item>(map(value), pivot);
      sum += gap;
      squares += gap * gap;
    });
    const F count = fragment.to - fragment.from, mean = quick_divide(sum, count);
    return {pivot, {count, exponent}, mean, squares - sum * mean};
  }

  template <class Byte>
  static INLINE State exact_deviations(const Fragment<Byte>& fragment) {
    const i32 sum = add_up_bytes<false>(fragment), squares = add_up_bytes<true>(fragment);
    const i32 count = fragment.to - fragment.from, gaps = sum - count * fragment.sample;
    const F per_item = quick_divide(F(1), F(count));
    return {Item(fragment.sample),
            {F(count), 0},
            gaps * per_item,
            F(squares * count - sum * sum) * per_item};
  }

  // Whether no scaling is needed: 2^40 such values can be merged without overflow, and the least
  // gap between two can be squared without underflow.
  static INLINE bool is_moderate(State state) {
    const F peak = state.pivot * state.pivot + state.squares;
    return sizeof(F) == 4 ? (peak > 0x1p-60f) & (peak < 0x1p80f)
                          : (peak > 0x1p-800) & (peak < 0x1p900);
  }

  // Exponents come in steps, so that neighbours seldom have to be aligned.
  template <class Value>
  static INLINE State rescaled(const Fragment<Value>& fragment, State plain) {
    F peak = 0;
    fragment.each([&](F value, u32) { peak = fmax(peak, fabs(value)); });
    if (peak == 0) return plain;
    const i32 exponent = clamped(exponent_of(peak) & -Size::STEP, Size::GREATEST);
    const F scale = power_of_two<F>(-exponent);
    return deviations(fragment, [&](F value) { return value * scale; }, exponent);
  }

  static INLINE void align(State& a, State& b) {
    // Zeros are the same at any scale.
    const auto least = [](State of) {
      return of.pivot == 0 && of.squares == 0 ? -Size::GREATEST : of.size.exponent();
    };
    const i32 exponent = greater(least(a), least(b));
    const auto lower = [&](State& state) {
      const F scale = power_of_two<F>(greater(lesser(state.size.exponent() - exponent, 0), -BIAS));
      state = {state.pivot * scale,
               {state.size.count(), exponent},
               state.mean * scale,
               state.squares * scale * scale};
    };
    lower(a), lower(b);
  }

  static INLINE F finish_scaled(F squares, F freedom, i32 exponent, u64 option) {
    if (squares < 1) squares *= 0x1p40f, exponent -= 20;
    const F variance = divide(squares, freedom), scale = power_of_two<F>(greater(exponent, -BIAS));
    if (option % 2 == 0) return variance * scale * scale;
    // A population's deviation is no more than its greatest magnitude.
    return option == 1 ? kept_finite(sqrt(variance) * scale) : sqrt(variance) * scale;
  }
};

// The greatest value, and the sum of `exp(value - greatest)`. The greatest is clamped to the finite
// range, so that infinities need no cases of their own.
template <class F>
struct LogSumExp {
  struct alignas(2 * sizeof(F)) State {
    F greatest, sum;
  };
  using Output = F;

  static INLINE State identity() { return {-Format<F>::LARGEST, 0}; }

  static INLINE State merge(State a, State b) {
    const F scale = quick_exp(-fabs(a.greatest - b.greatest));
    return a.greatest < b.greatest ? State{b.greatest, a.sum * scale + b.sum}
                                   : State{a.greatest, b.sum * scale + a.sum};
  }

  static INLINE State fold(const Fragment<F>& fragment) {
    State state = identity();
    fragment.each([&](F value, u32) { state.greatest = fmax(state.greatest, value); });
    state.greatest = fmin(state.greatest, Format<F>::LARGEST);
    fragment.each([&](F value, u32) { state.sum += quick_exp(value - state.greatest); });
    return state;
  }

  static INLINE F finish(State state, Span, u64) { return state.greatest + log(state.sum); }
};

}  // namespace serrate
