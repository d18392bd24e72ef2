// Stream compaction: which slots of a tile a mask keeps, and where they go.
#pragma once
#include "../common/load.cuh"
#include "../common/share.cuh"

namespace serrate {

constexpr u32 CHUNKS = TILE / CHUNK;

// A bit for each byte that is not zero.
INLINE u32 nonzero_bytes(uint4 bytes) {
  const auto of_word = [](u32 word) {
    const u32 top_bits = (((word & 0x7F7F7F7F) + 0x7F7F7F7F) | word) & 0x80808080;
    return top_bits * 0x00204081 >> 28;  // the product lines them up in its top four bits
  };
  return of_word(bytes.x) | of_word(bytes.y) << 4 | of_word(bytes.z) << 8 | of_word(bytes.w) << 12;
}

// A bit for each slot of a chunk that is kept, wherever the mask's rows lie.
INLINE u32 kept_row_by_row(const Tile& tile, const Rows<const u8>& mask, u32 chunk) {
  const u32 end = lesser((chunk + 1) * CHUNK, tile.size);
  u32 bits = 0;
  for (u32 slot = chunk * CHUNK; slot < end;) {
    const Cell cell = tile.cell(slot);
    const u32 stop = lesser<u64>(slot + tile.shape.length_of(cell.row) - cell.position, end);
#pragma unroll 1
    for (const u8* flag = mask.at(cell); slot < stop; slot++, flag++) {
      bits |= u32(*flag != 0) << slot % CHUNK;
    }
  }
  return bits;
}

// How many slots are kept before any given one, the end of the tile included.
struct alignas(16) Ranks {
  // For each chunk, its bits, and above them the number kept in earlier chunks.
  u32 chunks[CHUNKS + 1];

  INLINE void set(u32 chunk, u32 before, u32 bits) { chunks[chunk] = before << CHUNK | bits; }

  INLINE u32 operator()(u32 slot) const {
    const u32 entry = chunks[slot / CHUNK];
    return (entry >> CHUNK) + __popc(entry & ((1u << slot % CHUNK) - 1));
  }
};

// The first tiles of a mask at a bit a slot, so that they need not be read twice.
struct Marks {
  u16* chunks;
  u64 tiles;

  INLINE u16* of(u32 tile) const { return chunks + u64(tile) * CHUNKS; }
};

// A mask whose tiles have been counted. The twin of `RawCompaction` in src/ops/filter/cuda.rs.
struct Compaction {
  Shape shape;
  Rows<const u8> mask;
  Marks marks;
  const u64* before_groups;  // the elements kept before each group of WIDE_THREADS tiles
  const u64* before_tiles;   // and within its group, before each tile
  u64* offsets;              // of the result, unless it has them already
};

// A bit for each slot of this thread's chunk that is kept. It also prefetches for a later tile.
INLINE u32 kept_in_chunk(const Compaction& compaction, const Tile& tile) {
  const Shape& shape = compaction.shape;
  const u16* marks = compaction.marks.of(tile.index) + threadIdx.x;
  if (tile.index + shape.tiles_ahead >= compaction.marks.tiles) {
    prefetch_values(shape, tile.index, compaction.mask);
  } else if (threadIdx.x % CHUNK == 0) {
    prefetch(marks + shape.tiles_ahead * CHUNKS);
  }
  if (tile.index < compaction.marks.tiles) return read_once(marks);
  if (!is_wide(shape, tile.index, compaction.mask))
    return kept_row_by_row(tile, compaction.mask, threadIdx.x);
  const Strided flags(shape, tile.index, compaction.mask);
  return nonzero_bytes(read_once((const uint4*)flags(chunk_begin())));
}

// Writes the offsets of this block's rows. Unless it is a spare block (see `Share`), it also calls
// `write(tile, slots, count, first)` with the slots that become elements `first..first + count`.
// `values`, unless null, is the gapless array that `write` will read, which is prefetched.
template <class Word, class Write>
INLINE void compact(const Compaction& compaction, const Word* values, Write write) {
  __shared__ Ranks ranks;
  __shared__ u16 slots[TILE];
  const Share share = Share::of_block(compaction.shape);
  if (share.idle) return;
  const Tile tile(compaction.shape, share.tile);
  const u64 first =
      compaction.before_groups[tile.index / WIDE_THREADS] + compaction.before_tiles[tile.index];
  const u32 bits = kept_in_chunk(compaction, tile);
  tile.prefetch_plan();
  if (values && bits) prefetch(values + tile.begin + chunk_begin());

  const auto kept = block_scan<Add<u32>>(__popc(bits));
  ranks.set(threadIdx.x, kept.before, bits);
  if (threadIdx.x == 0) ranks.set(CHUNKS, kept.total, 0);
  u16* next = slots + kept.before;
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    if (bits >> k & 1) *next++ = chunk_begin() + k;
  }
  __syncthreads();
  if (share.first_row == 0) write(tile, slots, kept.total, first);

  if (!compaction.offsets) return;
  if (thread_in_grid() == threads_in_grid() - 1) compaction.offsets[0] = 0;
  u64* ends = compaction.offsets + tile.first_row + 1;
  const u32 end_row = share.end_row(tile);
#pragma unroll 2
  for (u32 row = share.first_row + threadIdx.x; row < end_row; row += THREADS) {
    write_once(ends + row, first + ranks(tile.end_of(row)));
  }
}

}  // namespace serrate
