// Elementwise arithmetic, comparisons and casts. The twins of src/ops/elementwise/function.rs.
#include "common/map.cuh"
#include "common/number.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;

namespace serrate {

// Unsigned for integers, so that they wrap.
using Wrapping = Choice<Number<T>::FLOAT, W, Bits<W>>::Type;

INLINE W negated(W value) { return -Wrapping(value); }

template <class V>
INLINE V magnitude(V value) {
  if constexpr (Number<V>::FLOAT) return fabs(value);
  if constexpr (Number<V>::SIGNED) return greater(value, negated(value));
  return value;
}

template <class V>
INLINE V quotient(V a, V b) {
  if constexpr (Number<V>::FLOAT) return a / b;
  return b == 0 ? 0 : Number<V>::SIGNED && b == V(-1) ? negated(a) : a / b;
}

// A float's is long, so a module has one copy.
template <class V>
__device__ __noinline__ V left_over(V a, V b) {
  if constexpr (Number<V>::FLOAT) {
    return fmod(a, b);
  } else {
    return b == 0 || (Number<V>::SIGNED && b == V(-1)) ? 0 : a % b;
  }
}

// Rust's `as`: a float saturates at an integer's bounds, and NaN gives zero.
template <class To>
INLINE To cast(W value) {
  if constexpr (Number<T>::FLOAT && !Number<To>::FLOAT) {
    const auto lowest = Number<To>::lowest(), highest = Number<To>::highest();
    return is_nan(value)         ? 0
           : value <= W(lowest)  ? lowest
           : value >= W(highest) ? highest
                                 : To(value);
  } else {
    return To(Work<To>(value));
  }
}

INLINE Batch<W> arithmetic(Function function, const Batch<W>& left, const Batch<W>& right, W high) {
  const auto with = [&](auto formula) {
    return each([&](W a, W b) { return W(formula(a, b)); }, left, right);
  };
  // clang-format off
  switch (function) {
    case Function::ADD:     return with([](Wrapping a, Wrapping b) { return a + b; });
    case Function::SUB:     return with([](Wrapping a, Wrapping b) { return a - b; });
    case Function::MUL:     return with([](Wrapping a, Wrapping b) { return a * b; });
    case Function::DIV:     return with([](W a, W b) { return quotient(a, b); });
    case Function::REM:     return with([](W a, W b) { return left_over(a, b); });
    case Function::MINIMUM: return with([](W a, W b) { return minimum(a, b); });
    case Function::MAXIMUM: return with([](W a, W b) { return maximum(a, b); });
    case Function::CLAMP:   return with([=](W a, W low) { return minimum(maximum(a, low), high); });
    case Function::NEG:     return with([](W a, W) { return negated(a); });
    case Function::ABS:     return with([](W a, W) { return magnitude(a); });
    default:                return with([](Wrapping a, W) { return a * a; });
  }
  // clang-format on
}

// The bits of each result, whatever its type.
INLINE Batch<u64> calculate(Function function, const Batch<W>& left, const Batch<W>& right,
                            W high) {
  const auto bits = [](auto result) { return u64(bit_cast<Bits<decltype(result)>>(result)); };
  if (function <= Function::SQUARE) {
    return each([&](W result) { return bits(T(result)); }, arithmetic(function, left, right, high));
  }
  const auto mask = [&](auto holds) {
    return each([&](W a, W b) { return u64(holds(a, b)); }, left, right);
  };
  const auto cast_like = [&](auto like) {
    return each([&](W a) { return bits(cast<decltype(like)>(a)); }, left);
  };
  constexpr bool FLOAT = Number<T>::FLOAT, MASK = Same<T, u8>;
  const W inf = Number<T>::highest();
  // clang-format off
  switch (function) {
    case Function::EQUAL:       return mask([](W a, W b) { return a == b; });
    case Function::NOT_EQUAL:   return mask([](W a, W b) { return a != b; });
    case Function::LESS:        return mask([](W a, W b) { return a < b; });
    case Function::LESS_EQUAL:  return mask([](W a, W b) { return a <= b; });
    case Function::IS_NAN:      return mask([](W a, W) { return is_nan(a); });
    case Function::IS_INFINITE: return mask([=](W a, W) { return FLOAT && magnitude(a) == inf; });
    case Function::IS_FINITE:   return mask([=](W a, W) { return FLOAT && magnitude(a) < inf; });
    case Function::AND:         return mask([](W a, W b) { return MASK && a && b; });
    case Function::OR:          return mask([](W a, W b) { return MASK && (a || b); });
    case Function::TO_F16:      return cast_like(f16());
    case Function::TO_BF16:     return cast_like(bf16());
    case Function::TO_F32:      return cast_like(f32());
    case Function::TO_F64:      return cast_like(f64());
    case Function::TO_I32:      return cast_like(i32());
    case Function::TO_I64:      return cast_like(i64());
    case Function::TO_U32:      return cast_like(u32());
    case Function::TO_U64:      return cast_like(u64());
    default:                    return cast_like(u8());
  }
  // clang-format on
}

}  // namespace serrate

// A third input is a scalar.
ELEMENTWISE(calculate, resident_blocks<T>) {
  const auto widen = [](W value) { return value; };
  for_each_batch<2>(shape, inputs, [&](const Places& places) {
    const auto left = places.read<T>(inputs[0]), right = places.read<T>(inputs[1]);
    const Batch<u64> results =
        calculate(function, each(widen, left), each(widen, right), inputs[2].as<T>());
    const Batch<char*> addresses = places.in(out, out.element_bytes);
    if (out.element_bytes == 1) store<u8>(addresses, results);
    if (out.element_bytes == 2) store<u16>(addresses, results);
    if (out.element_bytes == 4) store<u32>(addresses, results);
    if (out.element_bytes == 8) store<u64>(addresses, results);
  });
}
