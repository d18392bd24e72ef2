// Neighbouring values that one access moves.
#pragma once
#include "load.cuh"

namespace serrate {

// The `T`s in the widest access.
template <class T>
constexpr u32 PACKED = sizeof(u128) / sizeof(T);

template <class T, u32 N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack : Array<T, N> {};

template <u32 N, class Make>
INLINE auto make_pack(Make make) {
  Pack<decltype(make(0u)), N> pack;
#pragma unroll
  for (u32 k = 0; k < N; k++) pack[k] = make(k);
  return pack;
}

template <class T, u32 N>
struct Plain<Pack<T, N>> {
  using Type =
      Either<sizeof(T) * N == 16, uint4, typename UnsignedOf<(sizeof(T) * N - 1) % 8 + 1>::Type>;
};

// Reads N values that nothing writes during the launch. They start on a whole pack.
template <u32 N, class T>
INLINE Pack<T, N> read_pack(const T* first) {
  constexpr u32 EACH = N < PACKED<T> ? N : PACKED<T>;
  return bit_cast<Pack<T, N>>(
      make_pack<N / EACH>([&](u32 k) { return read_only((const Pack<T, EACH>*)first + k); }));
}

// The first `count` of N values, which need not be aligned, and then `filler`.
template <u32 N, bool ONCE = false, class T>
INLINE Pack<T, N> read_singly(const T* first, i32 count, T filler) {
  return make_pack<N>([&](i32 k) {
    return k >= count ? filler : ONCE ? read_once(first + k) : read_only(first + k);
  });
}

}  // namespace serrate
