// Indices and lengths in whichever type the user holds them. The twin of src/rows/integers.rs.
#pragma once
#include "types.cuh"

namespace serrate {

// No index or length is this large, so it stands for every negative one.
constexpr u64 INVALID = 1ull << 63;

// Any integer type, as a kernel needs to know it.
struct IndexType {
  u32 bytes;  // zero if there is no list
  u32 is_signed;

  // A negative value is sign-extended, and so is at least INVALID.
  INLINE u64 read(const void* values, u64 i) const {
    if (bytes == 8) return ((const u64*)values)[i];
    if (bytes == 4) return widened<u32, i32>(values, i);
    return bytes == 2 ? widened<u16, i16>(values, i) : widened<u8, i8>(values, i);
  }

  INLINE void write(void* values, u64 i, u64 value) const {
    if (bytes == 8) ((u64*)values)[i] = value;
    if (bytes == 4) ((u32*)values)[i] = value;
    if (bytes == 2) ((u16*)values)[i] = value;
    if (bytes == 1) ((u8*)values)[i] = value;
  }

 private:
  template <class Unsigned, class Signed>
  INLINE u64 widened(const void* values, u64 i) const {
    const Unsigned word = ((const Unsigned*)values)[i];
    return is_signed ? u64(Signed(word)) : word;
  }
};

// A list in memory, or if there is none the sequence `first + i * step`.
struct Integers {
  IndexType index_type;
  const void* values;
  u64 first, step;

  INLINE u64 operator[](u64 i) const {
    return index_type.bytes ? index_type.read(values, i) : first + i * step;
  }

  // Calls `use` with a copy whose integer size is a constant, if that is 4 or 8 bytes. Its loads
  // then have no branches between them, and can overlap.
  template <class Use>
  INLINE void specialized(Use use) const {
    if (index_type.bytes == 8) return use(Integers{{8, false}, values, 0, 0});
    if (index_type.bytes == 4) return use(Integers{{4, index_type.is_signed}, values, 0, 0});
    use(*this);
  }
};

}  // namespace serrate
