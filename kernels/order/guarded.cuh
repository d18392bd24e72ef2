// Predicated loads and stores, which happen only if `index < count`. Given an `if`, the compiler
// moves each one's arithmetic into a branch of its own, which doubles the instructions.
#pragma once
#include "../common/types.cuh"

namespace serrate {

#define GUARDED(access) "{.reg .pred p; setp.lt.s32 p, %2, %3; @p " access ";}"

// Leaves `value` as it is otherwise.
template <class T>
INLINE void load_below(i32 index, i32 count, const T* address, Wider<T, u32>& value) {
#ifdef __CUDA_ARCH__
#define LOAD(type, kind)                              \
  asm volatile(GUARDED("ld.global." type " %0, [%1]") \
               : "+" kind(value)                      \
               : "l"(address), "r"(index), "r"(count))
  if constexpr (sizeof(T) == 1) LOAD("u8", "r");
  if constexpr (sizeof(T) == 2) LOAD("u16", "r");
  if constexpr (sizeof(T) == 4) LOAD("u32", "r");
  if constexpr (sizeof(T) == 8) LOAD("u64", "l");
#undef LOAD
#else
  if (index < count) value = *address;
#endif
}

template <class T>
INLINE void store_below(i32 index, i32 count, T* address, Wider<T, u32> value) {
#ifdef __CUDA_ARCH__
#define STORE(type, kind)                                                                     \
  asm volatile(GUARDED("st.global." type " [%1], %0")::kind(value), "l"(address), "r"(index), \
               "r"(count))
  if constexpr (sizeof(T) == 1) STORE("u8", "r");
  if constexpr (sizeof(T) == 2) STORE("u16", "r");
  if constexpr (sizeof(T) == 4) STORE("u32", "r");
  if constexpr (sizeof(T) == 8) STORE("u64", "l");
#undef STORE
#else
  if (index < count) *address = value;
#endif
}

#undef GUARDED

}  // namespace serrate
