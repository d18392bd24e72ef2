// The greatest or the least of a fragment.
#pragma once
#include "../common/fragment.cuh"
#include "../common/number.cuh"

namespace serrate {

// The greatest `order_key`, which is one instruction an item where a float's maximum is three.
template <class T>
struct GreatestKey : Greatest<Wider<Bits<T>, u32>> {
  using Item = Bits<T>;
  using State = Wider<Item, u32>;

  static INLINE Item lift(T value, u64 reverse) { return order_key(value, reverse); }
  static INLINE State identity() { return Number<T>::FLOAT ? lift(T(Number<T>::lowest()), 0) : 0; }

  static INLINE State fold(const Fragment<Item>& fragment) {
    State greatest = identity();
    fragment.each([&](State key, u32) { greatest = opaque_max(greatest, key); });
    return greatest;
  }
};

// The position of the greatest key, and of the first if several are equal.
template <class T>
struct FirstGreatestKey {
  using Item = Bits<Work<T>>;
  struct State {
    Item key;
    Array<u32, 2> element;  // a `u64` would bring padding, which costs registers
  };
  using Output = u64;

  // Adding zero makes the two zeros equal.
  static INLINE Item lift(Work<T> value, u64 reverse) { return order_key(value + 0, reverse); }
  static INLINE State found(Item key, u64 element) {
    return {key, bit_cast<Array<u32, 2>>(element)};
  }
  static INLINE State identity() { return found(0, NO_POSITION); }

  static INLINE State merge(State a, State b) {
    return b.key > a.key || i32(a.element[1]) < 0 ? b : a;
  }

  static INLINE State fold(const Fragment<Item>& fragment) {
    Item best = 0;
    fragment.each([&](Item key, u32) { best = opaque_max(best, key); });
    u32 equal = 0;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k < fragment.room && fragment.items[k] == best) equal += 1u << k;
    }
    equal >>= fragment.from;
    return found(best,
                 equal ? fragment.chunk_begin + (fragment.from + __ffs(equal) - 1) : NO_POSITION);
  }

  static INLINE u64 finish(State state, Span span, u64) {
    return span.length ? bit_cast<u64>(state.element) - span.begin : NO_POSITION;
  }
};

}  // namespace serrate
