// Finding the row of every slot in a tile.
#pragma once
#include "block.cuh"
#include "tile.cuh"

namespace serrate {

template <class T>
struct alignas(16) Chunk : Array<T, CHUNK> {};

// A chunk with `map` applied to each item.
template <class T, class Map>
INLINE auto map_chunk(const Chunk<T>& chunk, Map map) {
  Chunk<decltype(map(chunk[0], 0u))> mapped;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) mapped[k] = map(chunk[k], k);
  return mapped;
}

// A value per slot in shared memory, padded so that neither blocked nor striped accesses have bank
// conflicts.
template <class T, u32 SLOTS = TILE>
class alignas(16) Staged {
 public:
  INLINE T& operator[](u32 slot) { return values[padded(slot)]; }
  INLINE const T& operator[](u32 slot) const { return values[padded(slot)]; }

  // No padding interrupts a chunk.
  INLINE Chunk<T>& chunk(u32 index = threadIdx.x) { return *(Chunk<T>*)&(*this)[index * CHUNK]; }

  // Slot `striped_slot(k)`, at a constant distance from the thread's first.
  INLINE T& striped(u32 k) { return values[padded(threadIdx.x) + k * padded(THREADS)]; }

 private:
  static constexpr u32 PER_LINE = 128 / sizeof(T);
  static constexpr u32 PADDING = 16 / sizeof(T);
  static INLINE u32 padded(u32 slot) { return slot + slot / PER_LINE * PADDING; }
  T values[SLOTS + SLOTS / PER_LINE * PADDING];
};

// For ragged shapes: writes each slot's row, and ends with a barrier.
INLINE void index_rows(const Tile& tile, Staged<u32>& row_of) {
  const u32 rows = tile.rows;
  tile.prefetch_plan();
  if (rows <= WARP) {
    // Few enough for each thread to walk past them all.
    u32 row = 0, end = rows ? tile.end_of(0) : TILE;
#pragma unroll 4
    for (u32 k = 0; k < CHUNK; k++) {
#pragma unroll 1
      while (end <= striped_slot(k)) end = ++row < rows ? tile.end_of(row) : TILE;
      row_of.striped(k) = row;
    }
    __syncthreads();
    return;
  }
  if (rows > MOST_BLOCK_ROWS) {
#pragma unroll 1
    for (u32 k = 0; k < CHUNK; k++) row_of.striped(k) = tile.search(striped_slot(k));
    __syncthreads();
    return;
  }

  // Each row with elements marks its first slot, and a running maximum spreads the marks.
  constexpr u32 IN_FLIGHT = 5;
  row_of.chunk() = {};
  __syncthreads();
  const u16* ends = tile.shape.ends + tile.first_row;
#pragma unroll 1
  for (u32 first = threadIdx.x + 1; first <= rows; first += IN_FLIGHT * THREADS) {
    Array<u32, IN_FLIGHT> begins, limits;
#pragma unroll
    for (u32 k = 0; k < IN_FLIGHT; k++) {
      const u32 row = first + k * THREADS;
      begins[k] = row <= rows ? (ends + first)[k * THREADS - 1ll] : TILE;
      limits[k] = row < rows ? (ends + first)[k * THREADS] : TILE;
    }
#pragma unroll
    for (u32 k = 0; k < IN_FLIGHT; k++) {
      if (begins[k] < limits[k]) row_of[begins[k]] = first + k * THREADS;
    }
  }
  __syncthreads();
  Chunk<u32> marks = row_of.chunk();
#pragma unroll
  for (u32 k = 1; k < CHUNK; k++) marks[k] = greater(marks[k], marks[k - 1]);
  const u32 before = block_scan<Greatest<u32>>(marks[CHUNK - 1]).before;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) marks[k] = greater(marks[k], before);
  row_of.chunk() = marks;
  __syncthreads();
}

// The cell in each slot, for any shape. The whole block must construct it.
class Cells {
 public:
  INLINE Cells(const Tile& tile, Staged<u32>& row_of) : tile(tile), row_of(row_of) {
    if (tile.shape.ragged) index_rows(tile, row_of);
  }

  INLINE Cell operator[](u32 slot) const {
    const u64 row =
        tile.first_row + (tile.shape.ragged ? row_of[slot] : tile.uniform.holding(slot));
    const u64 row_begin = tile.shape.begin_of(row);
    return {row, row_begin, tile.begin + slot - row_begin};
  }

 private:
  const Tile& tile;
  const Staged<u32>& row_of;
};

INLINE void** origin_cache() {
  __shared__ void* origins[THREADS];
  return origins;
}

// The addresses of a tile's rows, for ragged rows that are placed by a table or a pitch.
template <class T>
class Origins {
 public:
  INLINE Origins(const Tile& tile, const Rows<T>& rows)
      : tile(tile), rows(rows), skipped(tile.begin - tile.shape.offsets[tile.first_row]) {
    const u32 row = threadIdx.x * (SECTOR_BYTES / sizeof(u64));
    if (rows.table && row <= tile.rows && tile.index < tile.shape.prefetching_tiles) {
      prefetch(rows.table + tile.first_row + (tile.shape.rows_ahead + row));
    }
  }

  // The address that slot 0 would have if it were in this row. It reads the plan's ends, which are
  // a quarter of the size of the offsets.
  INLINE T* operator[](u32 row) const {
    const u64 number = tile.first_row + row;
    T* start = offset_bytes(rows.base, number * rows.pitch_bytes);
    if (rows.table) start = (T*)__ldg(rows.table + number);
    return row ? start - __ldg(tile.shape.ends + number - 1) : start + skipped;
  }

  // Copies every row's origin to shared memory. The tile must have fewer rows than threads. A
  // barrier must follow.
  INLINE void cache() const {
    if (threadIdx.x <= tile.rows && tile.first_row + threadIdx.x < tile.shape.rows)
      origin_cache()[threadIdx.x] = (void*)(*this)[threadIdx.x];
  }

  static INLINE T* cached(u32 row) { return (T*)origin_cache()[row]; }

 private:
  const Tile& tile;
  const Rows<T>& rows;
  const u64 skipped;  // the first row's elements in earlier tiles
};

// The addresses of a full tile's slots, for the same rows as `Origins`. The whole block must
// construct it.
template <class T>
class Scattered {
 public:
  INLINE Scattered(const Tile& tile, const Rows<T>& rows, Staged<u32>& row_of)
      : origins(tile, rows), row_of(row_of), few_rows(tile.rows < THREADS) {
    if (few_rows) origins.cache();
    index_rows(tile, row_of);
  }

  // Calls `use(address)`, where `address(k)` is that of `striped_slot(k)`.
  template <class Use>
  INLINE auto simplified(Use use) const {
    if (few_rows)
      return use([&](u32 k) { return origins.cached(row_of.striped(k)) + striped_slot(k); });
    return use([&](u32 k) { return origins[row_of.striped(k)] + striped_slot(k); });
  }

 private:
  const Origins<T> origins;
  Staged<u32>& row_of;
  const bool few_rows;
};

}  // namespace serrate
