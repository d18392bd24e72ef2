// Sorts each row, by keys that keep every bit of its values. Equal keys are then equal values, so
// nothing here needs to be stable, and padding is simply the greatest key.
#include "order/absorb.cuh"
#include "order/merge.cuh"
#include "order/runs.cuh"

using namespace serrate;
using T = ELEMENT;

// `from` may be `to.out`.
KERNEL(sort_runs, THREADS, sizeof(T) <= 4 ? 4 : 3)
(Shape shape, Rows<const T> from, Portion<T> to, Codec<T> codec) {
  sort_runs(shape, from, to, codec);
}

KERNEL(find_stretches, THREADS, sizeof(T) <= 4 ? 8 : 4)
(Shape shape, Portion<T> portion, Codec<T> codec, u64 run, Stretch* stretches) {
  find_stretches(shape, portion, codec, run, stretches);
}

KERNEL(merge_runs, THREADS, sizeof(T) <= 4 ? MERGE_BLOCKS : 3)
(Shape shape, const Stretch* stretches, Portion<T> portion, Codec<T> codec, u64 run) {
  merge_runs(shape, stretches, portion, codec, run);
}

KERNEL(cut_parts, THREADS)(Shape shape, Portion<T> portion, Codec<T> codec, u64* cuts) {
  cut_parts(Parts(shape, portion), codec, cuts);
}

KERNEL(absorb, THREADS, sizeof(T) <= 4 ? MERGE_BLOCKS : 3)
(Shape shape, Portion<T> portion, Codec<T> codec, const u64* cuts, Board board) {
  absorb(Parts(shape, portion), codec, cuts, board);
}
