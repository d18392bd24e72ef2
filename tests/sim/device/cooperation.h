// Barriers, votes and shuffles: the calls at which a thread gives way to the others.
#pragma once

#include "../abi.h"

namespace stand_in {

template <class T>
inline Word to_word(T value) {
  static_assert(sizeof value <= sizeof(Word), "a warp call carries at most eight bytes");
  Word word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return word;
}

template <class T>
inline T from_word(Word word) {
  T value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

}  // namespace stand_in

inline void __syncthreads() { stand_in::barrier(false); }
inline int __syncthreads_count(int vote) { return stand_in::barrier(vote); }
inline int __syncthreads_or(int vote) { return stand_in::barrier(vote) != 0; }
inline int __syncthreads_and(int vote) { return stand_in::barrier(!vote) == 0; }
inline void __nanosleep(unsigned) { stand_in::sleep(); }

inline void __syncwarp(unsigned mask = ~0u) {
  stand_in::warp_call(stand_in::WarpOp::kSync, mask, 0);
}

// The lanes that ask at the same turn.
inline unsigned __activemask() { return stand_in::warp_call(stand_in::WarpOp::kActive, ~0u, 0); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return stand_in::warp_call(stand_in::WarpOp::kBallot, mask, vote != 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

template <class T>
inline unsigned __match_any_sync(unsigned mask, T value) {
  return stand_in::warp_call(stand_in::WarpOp::kMatch, mask, stand_in::to_word(value));
}

// The unary plus promotes narrow integers, as CUDA's overloads do.
#define STAND_IN_SHUFFLE(name, op)                                                \
  template <class T>                                                              \
  inline auto name(unsigned mask, T value, unsigned selector, int width = 32) {   \
    return stand_in::from_word<decltype(+value)>(stand_in::warp_call(             \
        stand_in::WarpOp::op, mask, stand_in::to_word(+value), selector, width)); \
  }

STAND_IN_SHUFFLE(__shfl_sync, kShuffle)
STAND_IN_SHUFFLE(__shfl_up_sync, kUp)
STAND_IN_SHUFFLE(__shfl_down_sync, kDown)
STAND_IN_SHUFFLE(__shfl_xor_sync, kXor)
