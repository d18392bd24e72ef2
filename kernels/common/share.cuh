// Sharing the rows of one tile between blocks, for kernels that write something for every row.
//
// Any number of empty rows can end in a tile, so a block takes at most MOST_BLOCK_ROWS of them. The
// grid has a block for each tile, and before those a spare block for every MOST_BLOCK_ROWS-th row.
// Any MOST_BLOCK_ROWS neighbouring rows include exactly one such row, and its spare block takes the
// tile's next MOST_BLOCK_ROWS, if there are more.
#pragma once
#include "tile.cuh"

namespace serrate {

// One block's work.
struct Share {
  u32 tile;
  u32 first_row;
  bool idle;

  static INLINE Share of_block(const Shape& shape) {
    const u32 spares = gridDim.x - shape.tiles;
    if (blockIdx.x >= spares) return {blockIdx.x - spares, 0, false};
    const u64 row = u64(blockIdx.x) * MOST_BLOCK_ROWS + (MOST_BLOCK_ROWS - 1);
    const Tile tile(shape, Shape::tile_ending(shape.begin_of(row + 1)));
    const u32 first_row = (u32(row - tile.first_row) / MOST_BLOCK_ROWS + 1) * MOST_BLOCK_ROWS;
    return {tile.index, first_row, first_row >= tile.rows};
  }

  INLINE u32 end_row(const Tile& tile) const {
    return lesser(tile.rows, first_row + MOST_BLOCK_ROWS);
  }
};

}  // namespace serrate
