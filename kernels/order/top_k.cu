// Top-k of each row without sorting it, for `k` up to SELECTED.
//
// A long row is cut, from its start, into leaves. One thread selects from each, and further levels
// merge SELECTION_FAN selections at a time. Last, one thread takes what no node covers: the row's
// final leaf, and fewer than SELECTION_FAN nodes of each level.
//
// Nodes that span `span` elements are numbered by the one multiple of `span` among those elements.
#include "../common/number.cuh"
#include "selection.cuh"

using namespace serrate;
using T = ELEMENT;

namespace serrate {

using Key = KeyOf<T>;
using Node = Selection<Key>;

// Grows with the length of a row's final leaf, and more finely while that is short.
INLINE constexpr u32 work_for(u32 length) {
  const u32 batches = (length - 1) % SELECTION_LEAF / SELECTED;
  return batches < 16 ? batches : 12 + batches / 4;
}

// Lists the rows that are not empty, from the longest final leaf down, so that the threads of a
// warp have about equal work. Returns how many there are.
INLINE u32 list_by_work(const Shape& shape, u64 first_row, u32 rows, u16* list) {
  constexpr u32 BINS = work_for(SELECTION_LEAF) + 1, NONE = ~0u;
  constexpr u32 EACH = SELECTION_ROWS / SELECTION_THREADS;
  static_assert(BINS < WARP);
  __shared__ u32 counts[WARP];
  if (threadIdx.x < WARP) counts[threadIdx.x] = 0;
  const auto slot = [](u32 k) { return k * SELECTION_THREADS + threadIdx.x; };
  Array<u32, EACH> lengths, places;
#pragma unroll
  for (u32 k = 0; k < EACH; k++) {
    lengths[k] = slot(k) < rows ? shape.length_of(first_row + slot(k)) : 0;
  }
  const auto bin = [&](u32 k) { return BINS - 1 - work_for(lengths[k]); };
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < EACH; k++) places[k] = lengths[k] ? atomicAdd(counts + bin(k), 1) : NONE;
  __syncthreads();
  const u32 before = warp_scan<Add<u32>>(counts[lane_id()]) - counts[lane_id()];
#pragma unroll
  for (u32 k = 0; k < EACH; k++) {
    const u32 first = shuffle(before, bin(k));
    if (places[k] != NONE) list[first + places[k]] = slot(k);
  }
  __syncthreads();
  return shuffle(before, BINS);
}

// `begin` counts the elements in earlier rows. The whole warp calls it together.
INLINE Node select_from_row(const Shape& shape, const T* values, u64 begin, u32 length,
                            const Node* nodes, const Codec<T>& codec) {
  const u32 leaves = (greater(length, 1u) - 1) / SELECTION_LEAF, covered = leaves * SELECTION_LEAF;
  Node selection = select_from(values, covered, length - covered, codec);
  u64 first = div_ceil<u64>(begin, SELECTION_LEAF);
  u64 level_size = div_ceil<u64>(shape.elements, SELECTION_LEAF);
#pragma unroll 1
  for (u32 count = leaves; count > 0; count /= SELECTION_FAN) {
    const u32 orphans = count % SELECTION_FAN;
    selection.merge(nodes + first + count - orphans, orphans);
    nodes += level_size;
    first = div_ceil<u64>(first, SELECTION_FAN);
    level_size = div_ceil<u64>(level_size, SELECTION_FAN);
  }
  return selection;
}

// Where one thread's selection goes.
struct alignas(16) Delivery {
  const T* row;
  T* values;
  u64* positions;
  u32 count;

  static INLINE Delivery& of(u32 thread) {
    __shared__ Delivery deliveries[SELECTION_THREADS];
    return deliveries[thread];
  }
};

// A warp writes its selections together, so that neighbouring lanes write neighbouring results.
INLINE void deliver(const Node& selection, const Codec<T>& codec) {
#pragma unroll
  for (u32 k = 0; k < SELECTED; k++) queue_of<Key>(threadIdx.x, k) = selection.best[k];
  __syncwarp();

  const u32 place = threadIdx.x % SELECTED;
#pragma unroll 2
  for (u32 k = 0; k < SELECTED; k++) {
    const Delivery& to = Delivery::of(threadIdx.x - place + k);
    const Candidate<Key> found = queue_of<Key>(threadIdx.x - place + k, place);
    if (place >= to.count) continue;
    // Only zeros and NaNs are read again, since their keys have lost bits. Reading every value
    // would fetch much of a row twice.
    const T value = codec.decode(found.key);
    to.values[place] = codec.shares_rank(value) ? to.row[u32(found.position)] : value;
    to.positions[place] = u32(found.position);
  }
  __syncwarp();
}

}  // namespace serrate

// Makes the `nodes` that span `span` elements, from their `children` unless they are leaves.
KERNEL(select_nodes, SELECTION_THREADS, sizeof(T) <= 4 ? 8 : 4)
(Shape shape, Rows<const T> from, Codec<T> codec, u64 span, const Node* children, Node* nodes) {
  const u64 element = lesser(thread_in_grid() * span, shape.elements - 1);
  const Cell cell = Tile(shape, element / TILE).cell(element % TILE);
  const u32 node = u32(cell.position) / u32(span), first = node * span;
  const bool exists =
      element == thread_in_grid() * span && first + span < shape.length_of(cell.row);

  Node selection;
  if (span == SELECTION_LEAF) {
    selection = select_from(from.row(cell.row, cell.row_begin), first, exists ? span : 0, codec);
  } else if (exists) {
    children += div_ceil(cell.row_begin, span / SELECTION_FAN) + node * SELECTION_FAN;
    selection = children[0];
    selection.merge(children + 1, SELECTION_FAN - 1);
  }
  if (exists) nodes[thread_in_grid()] = selection;
}

// `nodes` holds every level, from the leaves up. Rows are shorter than 2^31.
KERNEL(select_rows, SELECTION_THREADS, sizeof(T) <= 4 ? 8 : 4)
(Shape shape, Rows<const T> from, Codec<T> codec, const Node* nodes, Shape kept, Rows<T> values,
 Rows<u64> positions) {
  __shared__ u16 list[SELECTION_ROWS];
  __shared__ u32 taken;
  if (threadIdx.x == 0) taken = SELECTION_THREADS;
  const u32 each = div_ceil<u64>(shape.rows, gridDim.x);
  const u64 first_row = lesser(u64(blockIdx.x) * each, shape.rows);
  const u32 rows = list_by_work(shape, first_row, lesser<u64>(shape.rows - first_row, each), list);

  // A warp takes more rows when it is free, since the first may take far longer than the rest.
  const auto next_turn = [&] { return shuffle(lane_id() ? 0 : atomicAdd(&taken, WARP), 0); };
#pragma unroll 1
  for (u32 i = threadIdx.x; i - lane_id() < rows; i = next_turn() + lane_id()) {
    const u64 row = first_row + list[lesser(i, rows - 1)], begin = shape.begin_of(row);
    const u32 length = i < rows ? shape.length_of(row) : 0;
    const T* source = from.row(row, begin);
    const u64 before = kept.begin_of(row);
    Delivery::of(threadIdx.x) = {source, values.row(row, before), positions.row(row, before),
                                 length ? u32(kept.length_of(row)) : 0};
    deliver(select_from_row(shape, source, begin, length, nodes, codec), codec);
  }
}

KERNEL(kept_lengths, THREADS)(Shape shape, u64 most, u32* lengths) {
#pragma unroll 4
  for (u64 row = thread_in_grid(); row < shape.rows; row += threads_in_grid()) {
    lengths[row] = lesser(__ldg(shape.offsets + row + 1) - __ldg(shape.offsets + row), most);
  }
}

// Keeps the value at each row's position, unless the row is empty.
KERNEL(keep_one, THREADS)
(Shape shape, Rows<const T> from, const u64* found, Shape kept, Rows<T> values,
 Rows<u64> positions) {
#pragma unroll 1
  for (u64 row = thread_in_grid(); row < shape.rows; row += threads_in_grid()) {
    const u64 position = found[row], begin = shape.begin_of(row), before = kept.begin_of(row);
    if (position == NO_POSITION) continue;
    *values.row(row, before) = from.row(row, begin)[position];
    *positions.row(row, before) = position;
  }
}
