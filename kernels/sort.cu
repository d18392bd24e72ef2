// Sorts each row, by keys that keep every bit of its values. Equal keys are then equal values, so
// nothing here needs to be stable, and padding is simply the greatest key.
#include "order/merge.cuh"
#include "order/runs.cuh"

using namespace serrate;
using T = ELEMENT;

// `from` may be `to.out`.
KERNEL(sort_runs, THREADS, sizeof(T) <= 4 ? 4 : 3)
(Shape shape, Rows<const T> from, Buffers<T> to, Codec<T> codec) {
  sort_runs(shape, from, to, codec);
}

KERNEL(find_stretches, THREADS, sizeof(T) <= 4 ? 8 : 4)
(Shape shape, Buffers<T> buffers, Codec<T> codec, u64 run, Stretch* stretches) {
  find_stretches(shape, buffers, codec, run, stretches);
}

KERNEL(merge_runs, THREADS, sizeof(T) <= 4 ? MERGE_BLOCKS : 3)
(const Stretch* stretches, Buffers<T> buffers, Codec<T> codec, u64 run) {
  merge_runs(stretches, buffers, codec, run);
}
