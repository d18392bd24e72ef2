// Writing a tile of a new array, whose rows are back to back or a pitch apart.
#pragma once
#include "load.cuh"

namespace serrate {

template <class T, class Room>
__device__ __noinline__ void unstage_tile(Shape shape, u32 tile, Rows<T> rows) {
  __syncthreads();
  const Strided address(shape, tile, rows);
  const u32 size = tile < shape.full_tiles ? TILE : shape.elements % TILE;
#pragma unroll 4
  for (u32 slot = threadIdx.x; slot < size; slot += THREADS)
    *address(slot) = staging<T, Room>()[slot];
}

// Chunks pass through the staging area, which must be free, so that warps write whole lines.
template <class T, class Room = T>
INLINE void store_chunk(const Shape& shape, u32 tile, const Rows<T>& rows, const Chunk<T>& chunk) {
  Staged<T>& staged = staging<T, Room>();
  staged.chunk() = chunk;
  if (!is_wide(shape, tile, rows)) {
    return unstage_tile<Bits<T>, Bits<Room>>(shape, tile, bit_cast<Rows<Bits<T>>>(rows));
  }
  __syncwarp();
  Strided(shape, tile, rows).simplified([&](auto address) {
    constexpr u32 PER_PACK = sizeof(uint4) / sizeof(T);
    const u32 first = warp_id() * WARP * CHUNK + lane_id() * PER_PACK;
#pragma unroll
    for (u32 k = 0; k < CHUNK / PER_PACK; k++) {
      const u32 slot = first + k * WARP * PER_PACK;
      const auto pack = (uint4*)address(slot);
      write_once(pack, *(const uint4*)&staged[slot]);
      // Writing part of a sector costs a read, so zeros in the padding complete a row's last.
      const bool ends_row = address(slot + PER_PACK) != (T*)(pack + 1);
      if (ends_row && u64(pack) % SECTOR_BYTES == 0) write_once(pack + 1, uint4{});
    }
  });
}

}  // namespace serrate
