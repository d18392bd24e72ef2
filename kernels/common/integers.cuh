// Indices and lengths in whichever type the user holds them. The twin of src/rows/integers.rs.
#pragma once
#include "types.cuh"

namespace serrate {

// No index or length is this large, so it stands for every negative one.
constexpr u64 INVALID = 1ull << 63;

struct Integers {
  enum Kind : u64 { SEQUENCE, U32, I32, WIDE };
  Kind kind;
  const void* values;
  u64 first, step;  // of a sequence

  INLINE u64 operator[](u64 i) const {
    if (kind == WIDE) return ((const u64*)values)[i];
    if (kind == SEQUENCE) return first + i * step;
    const u32 word = ((const u32*)values)[i];
    return kind == I32 ? u64(i64(i32(word))) : word;
  }

  // Calls `use` with a copy whose kind the compiler knows, so that loads need not wait in turn.
  template <class Use>
  INLINE void specialized(Use use) const {
    if (kind == WIDE) return use(Integers{WIDE, values, 0, 0});
    if (kind == U32) return use(Integers{U32, values, 0, 0});
    if (kind == I32) return use(Integers{I32, values, 0, 0});
    use(Integers{SEQUENCE, nullptr, first, step});
  }
};

}  // namespace serrate
