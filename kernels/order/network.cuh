// Sorting networks over one thread's registers. Sizes are powers of two.
#pragma once
#include "../common/types.cuh"

namespace serrate {

template <class T>
INLINE void order_pair(T& low, T& high) {
  const T a = low, b = high;
  low = b < a ? b : a;
  high = b < a ? a : b;
}

// Batcher's merge of the sorted halves of every STEP-th of COUNT items.
template <u32 FIRST, u32 COUNT, u32 STEP, class T, u32 N>
INLINE void merge_odd_even(Array<T, N>& items) {
  if constexpr (2 * STEP < COUNT) {
    merge_odd_even<FIRST, COUNT, 2 * STEP>(items);
    merge_odd_even<FIRST + STEP, COUNT, 2 * STEP>(items);
#pragma unroll
    for (u32 k = FIRST + STEP; k + STEP < FIRST + COUNT; k += 2 * STEP) {
      order_pair(items[k], items[k + STEP]);
    }
  } else {
    order_pair(items[FIRST], items[FIRST + STEP]);
  }
}

template <u32 COUNT, u32 FIRST = 0, class T, u32 N>
INLINE void sort_items(Array<T, N>& items) {
  if constexpr (COUNT > 1) {
    sort_items<COUNT / 2, FIRST>(items);
    sort_items<COUNT / 2, FIRST + COUNT / 2>(items);
    merge_odd_even<FIRST, COUNT, 1>(items);
  }
}

// Sorts items that rise and then fall, or any rotation of such.
template <class T, u32 N>
INLINE void sort_bitonic(Array<T, N>& items) {
#pragma unroll
  for (u32 distance = N / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (u32 k = 0; k < N; k++) {
      if (!(k & distance)) order_pair(items[k], items[k | distance]);
    }
  }
}

}  // namespace serrate
