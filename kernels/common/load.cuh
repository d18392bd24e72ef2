// Reading a tile's values, wherever its rows lie. Slots past the end of the last tile hold zeros.
#pragma once
#include "locate.cuh"

namespace serrate {

// The blocks that a multiprocessor should hold, which caps a kernel's registers. Speed depends on
// the loads in flight, so it is the most at which a chunk of `T` still fits in registers.
template <class T>
constexpr u32 resident_blocks = sizeof(T) <= 4 ? 8 : 4;

// The block's staging area: shared memory for a tile of any type no wider than `Room`, or for the
// row of each slot. All calls with the same size of `Room`, or with 4 bytes or less, share it.
template <class T, class Room = T>
INLINE Staged<T>& staging() {
  using Widest = Bits<Wider<Room, u32>>;
  static_assert(sizeof(T) <= sizeof(Widest));
  if constexpr (Same<T, Widest> && Same<Room, Widest>) {
    __shared__ Staged<Widest> area;
    return area;
  } else {
    return *(Staged<T>*)&staging<Widest>();
  }
}

// The type that the GPU's own loads and stores take for a `T`.
template <class T>
struct Plain {
  using Type = Bits<T>;
};
template <>
struct Plain<u128> {
  using Type = uint4;
};
template <>
struct Plain<uint4> : Plain<u128> {};

// Reads a value that nothing writes during the launch.
template <class T>
INLINE T read_only(const T* address) {
  return bit_cast<T>(__ldg((const typename Plain<T>::Type*)address));
}

// Reads a value that will not be needed again, so that results can have its place in the cache.
template <class T>
INLINE T read_once(const T* address) {
  return bit_cast<T>(__ldcs((const typename Plain<T>::Type*)address));
}

// Writes a result that should be the first to leave the cache.
template <class T>
INLINE void write_once(T* address, T value) {
  __stcs((typename Plain<T>::Type*)address, bit_cast<typename Plain<T>::Type>(value));
}

// Prefetches the tile `tiles_ahead` after this one, a cache line per thread, so that memory stays
// busy while blocks compute. Call it early: if that tile's own block gets there first, it is read
// twice. Rows with gaps are not prefetched, since whole lines would bring their padding too.
template <class T>
INLINE void prefetch_values(const Shape& shape, u32 tile, const Rows<T>& rows) {
  const u32 slot = threadIdx.x * (128 / sizeof(T));
  if (rows.gapless() && tile < shape.prefetching_tiles && slot < TILE) {
    prefetch(rows.base + u64(tile + shape.tiles_ahead) * TILE + slot);
  }
}

// Where the slots of a tile lie, for rows that need no lookup.
template <class T>
class Strided {
 public:
  INLINE Strided(const Shape& shape, u32 tile, const Rows<T>& rows)
      : first(rows.base + u64(tile) * TILE), gap_bytes(rows.gap_bytes) {
    if (!gap_bytes) return;
    uniform = {shape, tile};
    first = offset_bytes(first, uniform.first * gap_bytes);
  }

  INLINE T* operator()(u32 slot) const {
    return offset_bytes(first + slot, u64(uniform.holding(slot)) * gap_bytes);
  }

  // Calls `use(address)` with the cheapest function that gives the same addresses.
  template <class Use>
  INLINE auto simplified(Use use) const {
    return gap_bytes ? use(*this) : use([&](u32 slot) { return first + slot; });
  }

 private:
  T* first;
  u32 gap_bytes;
  UniformRows uniform = {};
};

template <class T>
INLINE bool is_wide(const Shape& shape, u32 tile, const Rows<T>& rows) {
  return rows.access == Access::WIDE && tile < shape.full_tiles;
}

// All the loads are issued before the first is used.
template <class T, bool ONCE = true, class Address>
INLINE Chunk<T> read_striped(Address address) {
  Chunk<T> values;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) values[k] = ONCE ? read_once(address(k)) : read_only(address(k));
  return values;
}

template <class T>
INLINE void stage_striped(const Chunk<T>& striped, Staged<T>& staged) {
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) staged.striped(k) = striped[k];
  __syncthreads();
}

// Prefetches later rows of a row-pointer table, as many as end in this tile. It is called late in a
// block's work, so it looks twice as far ahead as `prefetch_values`.
template <class T>
INLINE void prefetch_rows(const Tile& tile, const Rows<const T>& rows) {
  constexpr u32 TEAM = 16, PER_LINE = 128 / sizeof(T);
  const Shape& shape = tile.shape;
  if (!rows.table || shape.longest > TILE || tile.index >= shape.prefetching_tiles) return;
#pragma unroll 1
  for (u32 i = threadIdx.x / TEAM; i < tile.rows; i += THREADS / TEAM) {
    const u64 row = tile.first_row + (2 * shape.rows_ahead + i);
    if (row >= shape.rows) return;
    const T* start = (const T*)rows.table[row];
    const u32 length = shape.length_of(row);
    prefetch(shape.offsets + row + shape.rows_ahead);
    prefetch(rows.table + row + shape.rows_ahead);
#pragma unroll 1
    for (u32 at = threadIdx.x % TEAM * PER_LINE; at < length; at += TEAM * PER_LINE)
      prefetch(start + at);
  }
}

// Stages a full tile of ragged rows with gaps, if it has fewer rows than threads. Each warp reads
// its own chunks' slots in order, and so crosses few row ends.
template <class T>
INLINE void stage_long_rows(const Tile& tile, const Rows<const T>& rows, Staged<T>& staged) {
  const Origins origins(tile, rows);
  origins.cache();
  tile.prefetch_plan();
  const u32 first = warp_id() * WARP * CHUNK + lane_id();
  u32 row = tile.search(first);
  const auto end_of = [&](u32 row) {
    return i32(row < tile.rows ? (tile.shape.ends + tile.first_row)[row] : TILE) - i32(first);
  };
  i32 end = end_of(row);
  __syncthreads();

  const T* origin = origins.cached(row) + first;
  const Chunk<T> values = read_striped<T>([&](u32 k) {
#pragma unroll 1
    while (end <= i32(k * WARP)) {
      end = end_of(++row);
      origin = origins.cached(row) + first;
    }
    return origin + k * WARP;
  });
  prefetch_rows(tile, rows);
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) staged[first + k * WARP] = values[k];
  __syncwarp();
}

// The general way to load: through the staging area. A module needs only one copy of it.
template <class T, class Room>
__device__ __noinline__ void stage_tile(Shape shape, u32 index, Rows<const T> rows) {
  Chunk<T> striped = {};
  if (rows.access != Access::BY_ROW && index < shape.full_tiles) {
    const Strided address(shape, index, rows);
    striped = read_striped<T>([&](u32 k) { return address(striped_slot(k)); });
  } else if (const Tile tile(shape, index);
             shape.ragged && rows.access == Access::BY_ROW && tile.size == TILE) {
    if (tile.rows < THREADS) return stage_long_rows(tile, rows, staging<T, Room>());
    striped = Scattered(tile, rows, staging<u32, Room>()).simplified([](auto address) {
      return read_striped<T>(address);
    });
    __syncthreads();
  } else {
    // Rare except for a partial last tile, so it can afford to be slow.
    Staged<T>& staged = staging<T, Room>();
#pragma unroll 2
    for (u32 slot = threadIdx.x; slot < TILE; slot += THREADS) {
      staged[slot] = slot >= tile.size ? 0 : *tile.address(rows, slot);
    }
    __syncthreads();
    return;
  }
  stage_striped(striped, staging<T, Room>());
}

// Reads the chunk from `slot` on, sixteen bytes at a time. The rows must allow `Access::WIDE`.
template <class T, class Address>
INLINE Chunk<T> read_wide_chunk(Address address, u32 slot) {
  constexpr u32 PACKS = sizeof(Chunk<T>) / sizeof(u128);
  Array<uint4, PACKS> packs;
#pragma unroll
  for (u32 k = 0; k < PACKS; k++)
    packs[k] = read_once((const uint4*)address(slot + k * (CHUNK / PACKS)));
  return bit_cast<Chunk<T>>(packs);
}

// For 8-byte values. Each thread's chunk is a whole cache line, and a load costs a cycle for each
// line that it touches. So the warp reads in order, and its threads take their chunks from shared
// memory.
template <class T, class Address>
INLINE void stage_wide_chunks(Address address, Staged<T>& staged) {
  constexpr u32 EACH = sizeof(u128) / sizeof(T);
  const u32 first = warp_id() * WARP * CHUNK + lane_id() * EACH;
  Array<uint4, CHUNK / EACH> packs;
#pragma unroll
  for (u32 k = 0; k < CHUNK / EACH; k++)
    packs[k] = read_once((const uint4*)address(first + k * WARP * EACH));
#pragma unroll
  for (u32 k = 0; k < CHUNK / EACH; k++) *(uint4*)&staged[first + k * WARP * EACH] = packs[k];
  __syncwarp();
}

// This thread's chunk. The staging area must be free, and is so again afterwards.
template <class T, class Room = T>
INLINE Chunk<T> load_chunk(const Shape& shape, u32 tile, const Rows<const T>& rows) {
  if (!is_wide(shape, tile, rows)) {
    stage_tile<Bits<T>, Bits<Room>>(shape, tile, bit_cast<Rows<const Bits<T>>>(rows));
  } else if constexpr (sizeof(T) == sizeof(u64)) {
    Strided(shape, tile, rows).simplified([](auto address) {
      stage_wide_chunks(address, staging<T, Room>());
    });
  } else {
    return Strided(shape, tile, rows).simplified([](auto address) {
      return read_wide_chunk<T>(address, chunk_begin());
    });
  }
  const Chunk<T> chunk = staging<T, Room>().chunk();
  __syncthreads();
  return chunk;
}

// Reads the chunk of narrow values from slot `first` on, in any layout and with no barrier.
template <class T>
__device__ __noinline__ Chunk<T> read_chunk_alone(Shape shape, u32 index, Rows<const T> rows,
                                                  u32 first) {
  const Tile tile(shape, index);
  const u32 count = lesser(greater(tile.size, first) - first, CHUNK);
  Chunk<u32> values = {};
#pragma unroll 1
  for (u32 done = 0, end = count; done < count; done = end) {
    const T* origin = rows.base + tile.begin + first;
    if (!rows.gapless()) {
      const Cell cell = tile.cell(first + done);
      origin = rows.at(cell) - done;
      end = lesser<u64>(count, done + (shape.length_of(cell.row) - cell.position));
    }
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if (done <= k && k < end) values[k] = origin[k];
    }
  }
  return map_chunk(values, [](u32 value, u32) { return T(value); });
}

// Writes each chunk of a tile of narrow values to `place(index)`. A block of BLOCK threads takes
// the chunks in turn. A thread needs no barrier to read those that it wrote.
template <u32 BLOCK, class T, class Place>
INLINE void stage_chunks(const Shape& shape, u32 tile, const Rows<const T>& rows, Place place) {
  if (!is_wide(shape, tile, rows)) {
#pragma unroll 1
    for (u32 chunk = threadIdx.x; chunk < THREADS; chunk += BLOCK) {
      *place(chunk) = bit_cast<Chunk<T>>(
          read_chunk_alone(shape, tile, bit_cast<Rows<const Bits<T>>>(rows), chunk * CHUNK));
    }
    return;
  }
  Strided(shape, tile, rows).simplified([&](auto address) {
    Array<Chunk<T>, THREADS / BLOCK> chunks;
#pragma unroll
    for (u32 k = 0; k < THREADS / BLOCK; k++)
      chunks[k] = read_wide_chunk<T>(address, (threadIdx.x + k * BLOCK) * CHUNK);
#pragma unroll
    for (u32 k = 0; k < THREADS / BLOCK; k++) *place(threadIdx.x + k * BLOCK) = chunks[k];
  });
}

}  // namespace serrate
