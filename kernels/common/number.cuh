// What arithmetic needs to know about each element type. The twin of src/ops/number.rs.
#pragma once
#include "types.cuh"

namespace serrate {

template <class T>
struct Number;

// Subtotal: holds the sum of one chunk. Carry: holds any sum. Total: is returned to the user.
// Integer carries are unsigned, so that they wrap.
#define NUMBER(T, SUBTOTAL, CARRY, TOTAL, LOWEST, HIGHEST) \
  template <>                                              \
  struct Number<T> {                                       \
    using Subtotal = SUBTOTAL;                             \
    using Carry = CARRY;                                   \
    using Total = TOTAL;                                   \
    static INLINE T lowest() { return LOWEST; }            \
    static INLINE T highest() { return HIGHEST; }          \
  }

NUMBER(f32, f32, f64, f32, -__builtin_huge_valf(), __builtin_huge_valf());
NUMBER(f64, f64, f64, f64, -__builtin_huge_val(), __builtin_huge_val());
NUMBER(i32, u64, u64, i64, -0x7FFFFFFF - 1, 0x7FFFFFFF);
NUMBER(i64, u64, u64, i64, -0x7FFFFFFFFFFFFFFF - 1, 0x7FFFFFFFFFFFFFFF);
NUMBER(u32, u64, u64, u64, 0, ~0u);
NUMBER(u64, u64, u64, u64, 0, ~0ull);
NUMBER(u8, u32, u64, u64, 0, 0xFF);
#undef NUMBER

template <class T>
INLINE bool is_nan(T value) {
  return value != value;
}

}  // namespace serrate
