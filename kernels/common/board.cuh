// What the blocks of one launch tell each other. The twin of src/ops/board.rs.
#pragma once
#include "types.cuh"

namespace serrate {

// Each word carries its own flag, so that a reader needs no fence. They all start as zeros.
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
      u64 ready = READY;
#pragma unroll
      for (u32 k = 0; k < WORDS; k++) {
        const u64 word = words[k];
        ready &= word;
        payload[k] = word;
      }
      if (ready) return bit_cast<State>(payload);
    }
  }

 private:
  static constexpr u32 WORDS = sizeof(State) / sizeof(u32);
  static constexpr u64 READY = 1ull << 32;
  volatile u64 words[WORDS];
};

struct Board {
  u32* tickets;
  void* notices;

  // Work is handed out as blocks start, so that no block waits for one that has yet to run.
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
