// Sorts each row, by keys that keep every bit of its values. Equal keys are then equal values, so
// nothing here needs to be stable, and padding is simply the greatest key.
#include "merge.cuh"
#include "merge_in_place.cuh"
#include "runs.cuh"

using namespace serrate;
using T = ELEMENT;

// `from` may be `to.out`.
KERNEL(sort_runs, THREADS, sizeof(T) <= 4 ? 4 : 3)
(Shape shape, Rows<const T> from, TileRange<T> to, Codec<T> codec) {
  sort_runs(shape, from, to, codec);
}

KERNEL(find_partitions, THREADS, sizeof(T) <= 4 ? 8 : 4)
(Shape shape, TileRange<T> range, Codec<T> codec, u64 run, Partition* partitions) {
  find_partitions(shape, range, codec, run, partitions);
}

KERNEL(merge_runs, THREADS, sizeof(T) <= 4 ? MERGE_BLOCKS : 3)
(Shape shape, const Partition* partitions, TileRange<T> range, Codec<T> codec, u64 run) {
  merge_runs(shape, partitions, range, codec, run);
}

KERNEL(cut_parts, THREADS)(Shape shape, TileRange<T> range, Codec<T> codec, u64* cuts) {
  cut_parts(Parts(shape, range), codec, cuts);
}

KERNEL(merge_in_place, THREADS, sizeof(T) <= 4 ? MERGE_BLOCKS : 3)
(Shape shape, TileRange<T> range, Codec<T> codec, const u64* cuts, Board board) {
  merge_in_place(Parts(shape, range), codec, cuts, board);
}
