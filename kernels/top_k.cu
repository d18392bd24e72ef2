// The first few of each row in some order, without sorting it.
//
// A long row is cut, from its start, into leaves. One thread selects from each, and further levels
// merge SELECTION_FAN selections at a time. Last, one thread takes what no node covers: the row's
// final leaf, and fewer than SELECTION_FAN nodes of each level.
//
// Nodes that span `span` elements are numbered by the one multiple of `span` among those elements.
#include "common/block.cuh"
#include "common/tile.cuh"
#include "order/guarded.cuh"
#include "order/keys.cuh"
#include "order/network.cuh"

using namespace serrate;
using T = ELEMENT;

namespace serrate {

struct alignas(8) Candidate {
  KeyOf<T> position, key;

  INLINE bool operator<(const Candidate& other) const {
    if constexpr (sizeof(key) == sizeof(u32)) {
      return (u64(key) << 32 | position) < (u64(other.key) << 32 | other.position);
    }
    return key < other.key || (key == other.key && u32(position) < u32(other.position));
  }
};

// The best candidates so far, in order.
struct alignas(16) Selection {
  Array<Candidate, SELECTED> best;

  INLINE void merge(const Selection& other) {
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) best[k] = lesser(best[k], other.best[SELECTED - 1 - k]);
    sort_bitonic<SELECTED>(best);
  }

  INLINE void merge(const Selection* nodes, u32 count) {
#pragma unroll 1
    for (u32 i = 0; i < count; i++) merge(Selection(nodes[i]));
  }
};

// Selects from at least one position of a row.
INLINE Selection select_from(const T* row, u32 begin, u32 count, const Codec<T>& codec) {
  const auto load = [&](u32 first) {
    const T* source = row + begin + first;
    Array<KeyOf<T>, SELECTED> values = {};
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) load_below(k, count - first, source + k, values[k]);
    return values;
  };
  Selection selection;
  auto values = load(0);
#pragma unroll 1
  for (u32 first = 0; first < count; first += SELECTED) {
    Selection batch;
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) {
      // Past the end, a position loses every tie.
      const KeyOf<T> key = codec.rank(values[k]);
      batch.best[k] = {begin + first + k, i32(k) < i32(count - first) ? key : codec.LAST};
    }
    values = load(first + SELECTED);
    sort_items<SELECTED>(batch.best);
    if (first) batch.merge(selection);
    selection = batch;
  }
  return selection;
}

// Lists some rows, but for the empty ones, from the longest final leaf down. The threads of a warp
// then have about as much to do. Returns how many there are.
INLINE u32 list_by_work(const Shape& shape, u64 first_row, u32 rows, u16* list) {
  constexpr u32 BINS = (SELECTION_LEAF - 1) / SELECTED + 1, EACH = SELECTION_ROWS / THREADS,
                NONE = ~0u;
  static_assert(BINS < WARP);
  __shared__ u32 counts[WARP];
  if (threadIdx.x < WARP) counts[threadIdx.x] = 0;
  Array<u32, EACH> lengths, places;
#pragma unroll
  for (u32 k = 0; k < EACH; k++) {
    lengths[k] = stripe_slot(k) < rows ? shape.length_of(first_row + stripe_slot(k)) : 0;
  }
  const auto bin = [&](u32 k) { return BINS - 1 - (lengths[k] - 1) % SELECTION_LEAF / SELECTED; };
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < EACH; k++) places[k] = lengths[k] ? atomicAdd(counts + bin(k), 1) : NONE;
  __syncthreads();
  const u32 before = warp_scan<Add<u32>>(counts[lane_id()]) - counts[lane_id()];
#pragma unroll
  for (u32 k = 0; k < EACH; k++) {
    const u32 first = shuffle(before, bin(k));
    if (places[k] != NONE) list[first + places[k]] = stripe_slot(k);
  }
  __syncthreads();
  return shuffle(before, BINS);
}

INLINE Selection select_from_row(const Shape& shape, u64 row, const T* values,
                                 const Selection* nodes, const Codec<T>& codec) {
  const u64 begin = shape.begin_of(row);
  const u32 length = shape.length_of(row), leaves = (length - 1) / SELECTION_LEAF;
  const u32 covered = leaves * SELECTION_LEAF;
  Selection selection = select_from(values, covered, length - covered, codec);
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

// What a warp needs to write one thread's selection.
struct alignas(16) Delivery {
  const T* row;
  T* values;
  u64* positions;
  u32 count;
  u32 selected[SELECTED];
};

}  // namespace serrate

// Makes the `nodes` that span `span` elements, from their `children` unless they are leaves.
KERNEL(select_nodes, THREADS)
(Shape shape, Rows<const T> from, Codec<T> codec, u64 span, const Selection* children,
 Selection* nodes) {
  const u64 element = thread_in_grid() * span;
  if (element >= shape.elements) return;
  const Cell cell = Tile(shape, element / TILE).cell(element % TILE);
  const u32 node = u32(cell.position) / u32(span), first = node * span;
  if (first + span >= shape.length_of(cell.row)) return;

  Selection selection;
  if (span == SELECTION_LEAF) {
    selection = select_from(from.row(cell.row, cell.row_begin), first, SELECTION_LEAF, codec);
  } else {
    children += div_ceil(cell.row_begin, span / SELECTION_FAN) + node * SELECTION_FAN;
    selection = children[0];
    selection.merge(children + 1, SELECTION_FAN - 1);
  }
  nodes[thread_in_grid()] = selection;
}

// `nodes` holds every level, from the leaves up. Rows are shorter than 2^31.
KERNEL(select_rows, THREADS, sizeof(T) <= 4 ? 4 : 2)
(Shape shape, Rows<const T> from, Codec<T> codec, const Selection* nodes, Shape kept,
 Rows<T> values, Rows<u64> positions) {
  __shared__ u16 list[SELECTION_ROWS];
  __shared__ Delivery deliveries[THREADS];
  const u32 each = div_ceil<u64>(shape.rows, gridDim.x);
  const u64 first_row = lesser(u64(blockIdx.x) * each, shape.rows);
  const u32 rows = list_by_work(shape, first_row, lesser<u64>(shape.rows - first_row, each), list);

#pragma unroll 1
  for (u32 i = threadIdx.x; i - lane_id() < rows; i += THREADS) {
    Delivery& own = deliveries[threadIdx.x];
    own = {};
    if (i < rows) {
      const u64 row = first_row + list[i], begin = kept.begin_of(row);
      const T* source = from.row(row, shape.begin_of(row));
      own = {source, values.row(row, begin), positions.row(row, begin), u32(kept.length_of(row))};
      const Selection selection = select_from_row(shape, row, source, nodes, codec);
#pragma unroll
      for (u32 k = 0; k < SELECTED; k++) own.selected[k] = selection.best[k].position;
    }
    __syncwarp();

    // Neighbouring lanes write neighbouring results.
    const u32 place = threadIdx.x % SELECTED;
    const Delivery* team = &own - place;
    Array<KeyOf<T>, SELECTED> found = {};
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) {
      load_below(place, team[k].count, team[k].row + team[k].selected[place], found[k]);
    }
#pragma unroll
    for (u32 k = 0; k < SELECTED; k++) {
      store_below(place, team[k].count, team[k].values + place, found[k]);
      store_below(place, team[k].count, team[k].positions + place, team[k].selected[place]);
    }
    __syncwarp();
  }
}

KERNEL(kept_lengths, THREADS)(Shape shape, u64 most, u32* lengths) {
#pragma unroll 4
  for (u64 row = thread_in_grid(); row < shape.rows; row += threads_in_grid()) {
    lengths[row] = lesser(__ldg(shape.offsets + row + 1) - __ldg(shape.offsets + row), most);
  }
}
