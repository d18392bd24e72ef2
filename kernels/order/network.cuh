// Sorting networks over one thread's registers. Each works on the items `FIRST..FIRST + COUNT`.
#pragma once
#include "../common/types.cuh"

namespace serrate {

template <class T>
INLINE void order_pair(T& low, T& high) {
  const T a = low, b = high;
  low = b < a ? b : a;
  high = b < a ? a : b;
}

// Batcher's merge of the sorted halves of every STEP-th item. COUNT is a power of two, and items
// past the array's end count as greatest.
template <u32 COUNT, u32 FIRST = 0, u32 STEP = 1, class T, u32 N>
INLINE void merge_halves(Array<T, N>& items) {
  if constexpr (2 * STEP < COUNT) {
    merge_halves<COUNT, FIRST, 2 * STEP>(items);
    merge_halves<COUNT, FIRST + STEP, 2 * STEP>(items);
#pragma unroll
    for (u32 k = FIRST + STEP; k + STEP < lesser(FIRST + COUNT, N); k += 2 * STEP) {
      order_pair(items[k], items[k + STEP]);
    }
  } else if constexpr (FIRST + STEP < N) {
    order_pair(items[FIRST], items[FIRST + STEP]);
  }
}

// COUNT is a power of two.
template <u32 COUNT, u32 FIRST = 0, class T, u32 N>
INLINE void sort_items(Array<T, N>& items) {
  if constexpr (COUNT > 1) {
    sort_items<COUNT / 2, FIRST>(items);
    sort_items<COUNT / 2, FIRST + COUNT / 2>(items);
    merge_halves<COUNT, FIRST>(items);
  }
}

// Sorts items that rise and then fall, or any rotation of such. COUNT is a power of two, or 3 or 5
// times one.
template <u32 COUNT, u32 FIRST = 0, class T, u32 N>
INLINE void sort_bitonic(Array<T, N>& items) {
  const auto order = [&](u32 low, u32 high) {
    order_pair(items[FIRST + low], items[FIRST + high]);
  };
  if constexpr (COUNT % 2 == 0) {
#pragma unroll
    for (u32 k = 0; k < COUNT / 2; k++) order(k, k + COUNT / 2);
    sort_bitonic<COUNT / 2, FIRST>(items);
    sort_bitonic<COUNT / 2, FIRST + COUNT / 2>(items);
  } else if constexpr (COUNT > 1) {
    // Taking out the least leaves the others bitonic.
    static_assert(COUNT == 3 || COUNT == 5);
#pragma unroll
    for (u32 k = 1; k < COUNT; k++) order(0, k);
    sort_bitonic<COUNT - 1, FIRST + 1>(items);
  }
}

}  // namespace serrate
