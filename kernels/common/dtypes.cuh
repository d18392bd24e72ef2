// The table of element types. build.rs hands it to Rust, and scripts/list-modules to the compilers.
#pragma once

// Each entry has the name in both languages, the C++ type and its class: see number.cuh.
#define FOR_EACH_DTYPE(X)          \
  X(f16, Float16, Half)            \
  X(bf16, BrainFloat16, Half)      \
  X(f32, float, Float)             \
  X(f64, double, Float)            \
  X(i8, signed char, Signed)       \
  X(i16, short, Signed)            \
  X(i32, int, Signed)              \
  X(i64, long long, Signed)        \
  X(u8, unsigned char, Unsigned)   \
  X(u16, unsigned short, Unsigned) \
  X(u32, unsigned int, Unsigned)   \
  X(u64, unsigned long long, Unsigned)
