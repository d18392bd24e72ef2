// The greatest or the least of a run.
#pragma once
#include "../common/number.cuh"
#include "../common/run.cuh"

namespace serrate {

// The greatest `order_key`, which is one instruction an item where a float's maximum is three.
template <class T>
struct GreatestKey : Greatest<Wider<Bits<T>, u32>> {
  using Item = Bits<T>;
  using State = Wider<Item, u32>;

  static INLINE Item lift(T value, u64 reverse) { return order_key(value, reverse); }
  static INLINE State identity() { return Number<T>::FLOAT ? lift(T(Number<T>::lowest()), 0) : 0; }

  static INLINE State fold(const Run<Item>& run) {
    State greatest = identity();
    run.each([&](State key, u32) { greatest = opaque_max(greatest, key); });
    return greatest;
  }
};

}  // namespace serrate
