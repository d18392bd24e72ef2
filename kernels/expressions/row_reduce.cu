// A reduction whose operator is an expression. IDENTITY holds the bits of its identity.
#include "../reduce/reduce.cuh"
#include "prelude.cuh"

struct Custom : Reduction<T> {
  using State = Value;
  using Output = T;
  static constexpr u32 BLOCK = THREADS;

  static INLINE State identity() { return bit_cast<T>(Bits<T>(IDENTITY)); }

  static INLINE State merge(const State a, const State b) {
    return State(
#include "expression"
    );
  }

  static INLINE State fold(const Fragment<T>& fragment) {
    State state = identity();
    fragment.each([&](T value, u32) { state = merge(state, value); });
    return state;
  }

  static INLINE T finish(State state, Span, u64) { return T(state); }
};

REDUCTION(row_reduce, Custom)
