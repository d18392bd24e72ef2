// Passing partial results from earlier tiles to later ones within one launch, in a fixed order.
//
// Each tile posts its tail. Every 32nd posts the tail of its 32, every 1,024th that of 32 of those,
// and so on. A tile then merges at most 31 posts from each level, back to where its row began. The
// usual look-back takes a neighbour's running total if that is ready, so its rounding varies.
#pragma once
#include "../common/block.cuh"
#include "../common/board.cuh"

namespace serrate {

// One whole warp posts its tile's tail, and returns what tiles `began_in..tile` hold of the row
// that is open at its start. `restarts` says whether any row ends in the tile.
template <class Op, class State>
INLINE State look_back(Post<State>* posts, u32 tiles, u32 tile, u32 began_in, State tail,
                       bool restarts) {
  State before = Op::identity();
  bool posting = true;
#pragma unroll 1
  while (posting || began_in < tile) {
    if (posting && lane_id() == 0) posts[tile].write(restarts ? tail : Op::merge(before, tail));
    const u32 sibling = tile / WARP * WARP + lane_id();
    State part = Op::identity();
    if (began_in <= sibling && sibling < tile) part = posts[sibling].wait();
    before = Op::merge(shuffle(warp_scan<Op>(part), WARP - 1), before);

    // On the next level, each group of WARP is one tile.
    posting = posting && tile % WARP == WARP - 1;
    posts += tiles;
    tiles /= WARP, tile /= WARP, began_in /= WARP;
  }
  return before;
}

}  // namespace serrate
