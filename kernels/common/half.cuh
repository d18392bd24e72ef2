// The 16-bit floats. They are only stored: arithmetic converts them to `f32`.
#pragma once
#include "types.cuh"

struct Float16 {
  u16 bits;

  Float16() = default;

  INLINE explicit Float16(f32 value) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    bits = serrate::bit_cast<u16>(_Float16(value));
#endif
  }

  INLINE operator f32() const {
#ifdef __CUDA_ARCH__
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return serrate::bit_cast<_Float16>(bits);
#endif
  }
};

// The upper half of an `f32`.
struct BrainFloat16 {
  u16 bits;

  BrainFloat16() = default;

  INLINE explicit BrainFloat16(f32 value) {
    const u32 word = __float_as_uint(value);
    const u32 to_nearest_even = word + 0x7FFF + (word >> 16 & 1);
    bits = (value == value ? to_nearest_even : word | 0x400000) >> 16;
  }

  INLINE operator f32() const { return __uint_as_float(u32(bits) << 16); }
};
