// Memory in which the blocks of one launch post results for each other. The twin of
// src/ops/board.rs.
#pragma once
#include "types.cuh"

namespace serrate {

// A state that one block writes and others wait for. Each 32 bits of it share a word with a ready
// flag, so that a reader needs no fence. The words start as zeros.
template <class State>
class Post {
 public:
  INLINE void write(State state) {
    const auto payload = bit_cast<Array<u32, WORDS>>(state);
#pragma unroll
    for (u32 k = 0; k < WORDS; k++) words[k] = READY | payload[k];
  }

  INLINE State wait() const {
    Array<u32, WORDS> payload;
    for (;; __nanosleep(20)) {
      const Array<u64, WORDS> seen = read();
      u64 ready = READY;
#pragma unroll
      for (u32 k = 0; k < WORDS; k++) ready &= seen[k], payload[k] = seen[k];
      if (ready) return bit_cast<State>(payload);
    }
  }

 private:
  static constexpr u32 WORDS = sizeof(State) / sizeof(u32);
  static_assert(WORDS == 1 || WORDS % 2 == 0, "pairs of words must be aligned");
  static constexpr u64 READY = 1ull << 32;

  // Two words to a load, since every later tile of a long row waits on this.
  INLINE Array<u64, WORDS> read() const {
    Array<u64, WORDS> seen;
    u32 k = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
    for (; k + 1 < WORDS; k += 2) {
      asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];"
                   : "=l"(seen[k]), "=l"(seen[k + 1])
                   : "l"(words + k));
    }
#endif
    for (; k < WORDS; k++) seen[k] = words[k];
    return seen;
  }

  volatile u64 words[WORDS];
};

struct Board {
  u32* tickets;
  void* notices;

  // Numbers the blocks in the order in which they start, so that a block can safely wait for any
  // with a lower number.
  INLINE u32 take_ticket() const {
    __shared__ u32 ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
    __syncthreads();
    return ticket;
  }

  template <class State>
  INLINE Post<State>* posts() const {
    return (Post<State>*)notices;
  }
};

}  // namespace serrate
