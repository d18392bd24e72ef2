// The values on either side of a quantile of each long row, without sorting it. The twin of
// src/ops/order/cuda/ranks.rs.
//
// A row is read once for each digit of its keys. A block does all of that for a row, unless it has
// sections: then each pass takes a launch to count them, and another to settle the digit.
#include "quantile.cuh"
#include "radix_search.cuh"
#include "sections.cuh"

using namespace serrate;
using T = ELEMENT;
using Key = KeyOf<T>;

// What a pass finds besides the counts. It can start as zeros.
struct Beyond {
  u64 greatest;
  u64 not_next;  // the complement of the least key past those that were counted
};

// A long row's search between launches, kept at its first section's number. It starts as zeros.
struct Progress {
  Search<u64> search;
  Beyond beyond;
  u64 counts[SEARCH_BINS];
};

INLINE Search<Key> first_search(u64 length, f64 quantile) {
  return {0, 8 * sizeof(T), place_of(length, quantile).below};
}

// Merges each thread's `greatest` and `next` into `total`.
INLINE void add_beyond(Beyond& total, Key greatest, Key next) {
  greatest = warp_scan<Greatest<Key>>(greatest), next = ~warp_scan<Greatest<Key>>(~next);
  if (lane_id() == WARP - 1)
    atomicMax(&total.greatest, u64(greatest)), atomicMax(&total.not_next, ~u64(next));
}

// Calls `visit` with this thread's keys of some values. Only the last pass fills `beyond`.
template <class Visit>
INLINE void read_keys(const Search<Key>& search, const T* values, u32 count, const Codec<T>& codec,
                      bool is_last, Beyond& beyond, Visit visit) {
  Key greatest = 0, next = ~Key(0);
#pragma unroll 1
  for (u32 first = 0; first < count; first += TILE) {
    const Chunk<T> striped = read_striped_tile(values + first, count - first, T(0));
    const u32 own = (lesser(count - first, TILE) + THREADS - 1 - threadIdx.x) / THREADS;
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (k >= own) break;
      const Key key = codec.encode(striped[k]);
      visit(key);
      greatest = greater(greatest, key);
      if (key > search.prefix + search.range()) next = lesser(next, key);
    }
  }
  if (is_last) add_beyond(beyond, greatest, next);
}

INLINE void read_digits(const Search<Key>& search, const T* values, u32 count,
                        const Codec<T>& codec, Beyond& beyond) {
  search.count_digits([&](auto visit) {
    read_keys(search, values, count, codec, search.shift() == 0, beyond, visit);
  });
}

// Once only one key has the prefix, one more pass finds the rest of its bits.
INLINE void pick_only_match(const Search<Key>& search, const T* values, u32 count,
                            const Codec<T>& codec, Beyond& beyond, Picked<T>& picked) {
  read_keys(search, values, count, codec, true, beyond, [&](Key key) {
    if (key - search.prefix <= search.range()) picked.low = codec.decode(key);
  });
  __syncthreads();
  if (threadIdx.x > 0) return;
  picked.high = codec.decode(lesser(~beyond.not_next, beyond.greatest));
  picked.greatest = codec.decode(beyond.greatest);
}

// Writes the wanted value, the one after it in order, and the greatest. `counts` are those of the
// last digit, and `before` and `found` are the search before and after settling it.
template <class Count>
INLINE void write_picked(const Search<Key>& before, const Search<Key>& found, const Count* counts,
                         const Beyond& beyond, const Codec<T>& codec, Picked<T>& picked) {
  __shared__ u32 next_digit;
  if (threadIdx.x == 0) next_digit = SEARCH_BINS;
  __syncthreads();
#pragma unroll 1
  for (u32 digit = u32(found.prefix - before.prefix) + 1 + threadIdx.x; digit < SEARCH_BINS;
       digit += THREADS) {
    if (!counts[digit]) continue;
    atomicMin(&next_digit, digit);
    break;
  }
  __syncthreads();
  if (threadIdx.x > 0) return;
  const Key later = next_digit < SEARCH_BINS ? before.prefix + next_digit
                                             : Key(lesser(~beyond.not_next, beyond.greatest));
  const Key next = found.rank + 1 < found.count ? found.prefix : later;
  picked = {codec.decode(found.prefix), codec.decode(next), codec.decode(beyond.greatest)};
}

constexpr u32 BLOCKS = sizeof(T) <= 4 ? 6 : 4;

// A block for each row.
KERNEL(pick_in_rows, THREADS, BLOCKS)
(Shape shape, Rows<const T> from, Codec<T> codec, f64 quantile, u64 span_bits, Picked<T>* picked) {
  __shared__ Beyond beyond;
  const Sections sections(shape, blockIdx.x, span_bits);
  const u32 length = sections.elements.length;
  if (sections.count || length == 0) return;
  if (threadIdx.x == 0) beyond = {};
  const T* row = from.row(blockIdx.x, sections.elements.begin);
  Search<Key> before, search = first_search(length, quantile);
#pragma unroll 1
  do {
    if (search.count == 1)
      return pick_only_match(search, row, length, codec, beyond, picked[blockIdx.x]);
    before = search;
    read_digits(before, row, length, codec, beyond);
    search = before.narrowed(digit_counts());
  } while (search.bits_left);
  write_picked(before, search, digit_counts(), beyond, codec, picked[blockIdx.x]);
}

INLINE Search<Key> search_so_far(const Progress& progress, u64 length, f64 quantile) {
  const auto [prefix, bits_left, rank, count] = progress.search;
  return count ? Search<Key>{Key(prefix), bits_left, rank, count} : first_search(length, quantile);
}

// This kernel and the next have a block for each multiple: see sections.cuh.
KERNEL(count_sections, THREADS, BLOCKS)
(Shape shape, Rows<const T> from, Codec<T> codec, f64 quantile, u64 span_bits, Progress* of_rows) {
  const auto sections = Sections::holding(shape, blockIdx.x, span_bits);
  if (!sections.count) return;
  Progress& progress = of_rows[sections.first];
  const Span positions = sections.positions(blockIdx.x, span_bits);
  read_digits(search_so_far(progress, sections.elements.length, quantile),
              from.row(sections.row, sections.elements.begin) + positions.begin, positions.length,
              codec, progress.beyond);
#pragma unroll
  for (u32 digit = threadIdx.x; digit < SEARCH_BINS; digit += THREADS) {
    if (const u32 count = digit_counts()[digit]) atomicAdd(progress.counts + digit, u64(count));
  }
}

KERNEL(settle_digits, THREADS)
(Shape shape, Codec<T> codec, f64 quantile, u64 span_bits, Progress* of_rows, Picked<T>* picked) {
  const auto sections = Sections::holding(shape, blockIdx.x, span_bits);
  if (!sections.count || sections.first != blockIdx.x) return;
  Progress& progress = of_rows[blockIdx.x];
  const Search<Key> before = search_so_far(progress, sections.elements.length, quantile);
  const Search<Key> search = before.narrowed(progress.counts);
  if (!search.bits_left)
    return write_picked(before, search, progress.counts, progress.beyond, codec,
                        picked[sections.row]);
  if (threadIdx.x == 0)
    progress.search = {search.prefix, search.bits_left, search.rank, search.count};
#pragma unroll
  for (u32 digit = threadIdx.x; digit < SEARCH_BINS; digit += THREADS) progress.counts[digit] = 0;
}
