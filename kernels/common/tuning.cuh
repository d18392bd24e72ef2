// Every size that the kernels and their launches agree on. build.rs hands each to Rust.
#pragma once
#include "types.cuh"

namespace serrate {

constexpr u32 WARP = 32;

// A pitched array's rows are padded to a multiple of this many elements.
constexpr u32 PADDED_TO = 16;

// Threads in a block that works on a tile.
constexpr u32 THREADS = 256;

// Neighbouring elements that one thread works on: enough to hide the cost of the block's scan.
constexpr u32 CHUNK = 16;

// Elements in a tile. A place within one, its end included, must fit 16 bits.
constexpr u32 TILE = THREADS * CHUNK;

// Within one tile, all rows wider than this look alike.
constexpr u32 WIDEST_SPAN = 2 * TILE;

// Only empty rows can put more rows than this in a tile. Beyond it, several blocks share them.
constexpr u32 CROWD = 16384;

// If no row is longer than this, a reduction gives each thread whole rows, and needs no scan.
constexpr u32 SHORT_ROW = CHUNK / 2;

// A costly reduction passes over empty rows in tiles with more rows than this. With fewer, looking
// for them takes longer than it saves.
constexpr u32 SIFTED_ROWS = 2 * THREADS;

// Threads in a block that works on one value per tile or row: few blocks, so few steps between
// them.
constexpr u32 WIDE_THREADS = 1024;

// One thread merges the tails of a row of up to this many elements, which is quicker than a scan.
constexpr u32 LONGEST_WALKED = 32 * TILE;

// One block merges the tails of a row of up to this many elements. Longer ones take another launch.
constexpr u32 LONGEST_UNGROUPED = 8 * WIDE_THREADS * TILE;

// A block prefetches the tile that is one further on for each this many bytes of L2 cache: 200
// tiles on an H100, where 128 to 256 are as good and at 512 some are evicted before they are used.
constexpr u32 CACHE_BYTES_PER_TILE_AHEAD = 256 * 1024;

// If no row is longer than this, one warp reads all of a row that lies across tiles.
constexpr u32 WARP_ROW = TILE;

// A normalisation gives each row a team of threads if that comes to at least this many,
constexpr u32 LEAST_TEAM = 8;

// and the rows fill at least this much of the teams' chunks. Idle threads cost time: a softmax at
// 50% beats the tiles by a tenth, and at 26% takes over half as long again.
constexpr u32 TEAM_FILL_PERCENT = 45;

// A normalisation cuts longer rows that fill as much into at most this many pieces. With more, the
// first would leave the cache before their second reading.
constexpr u32 MOST_PIECES = 256;

// It rescales a piece this many after the row's last is read. With 64, blocks wait for the total
// and take 7% longer.
constexpr u32 PIECES_BEHIND = 400;

// Room for the partial result of any reduction.
constexpr u32 STATE_BYTES = 32;

// Room for that of any scan.
constexpr u32 RUNNING_STATE_BYTES = 16;

// The most 32-bit keys that a sorting thread holds. Half as many again as a chunk falls between two
// sizes of team, and still leaves registers for four blocks on a multiprocessor.
constexpr u32 LARGEST_HAND = 24;

// A pass of a sort merges this many runs into one: 2, 4 or 8.
constexpr u32 MERGE_WAYS = 8;

// Merging blocks on a multiprocessor, for 32-bit keys. Five spill a little, and beat four or six.
constexpr u32 MERGE_BLOCKS = 5;

// Top-k selects up to this many of a row without sorting it.
constexpr u32 SELECTED = 8;

// Elements that one thread selects from. The longer a leaf, the less of it has to be merged, but
// the longer a few rows take.
constexpr u32 SELECTION_LEAF = 512;

// Threads in a block that selects. With more, the queues of 8-byte keys would not fit.
constexpr u32 SELECTION_THREADS = 128;

// Selections that one thread merges.
constexpr u32 SELECTION_FAN = 8;

// The most rows whose selections one block finishes.
constexpr u32 SELECTION_ROWS = 8 * SELECTION_THREADS;

// Top-k gives a block more rows than threads only if that leaves this many blocks. More rows make
// its warps more alike, but a third as many blocks take up to a tenth longer.
constexpr u32 SELECTION_BLOCKS = 12288;

// A search by rank settles this many bits of a key at each reading: three readings for 32.
constexpr u32 SEARCH_DIGIT_BITS = 11;

// Grouping sorts by at most this many bits of the keys in a pass, so that a thread has each digit.
constexpr u32 GROUP_DIGIT_BITS = 8;

// The most neighbouring columns that a pooling thread takes.
constexpr u32 POOL_COLUMNS = 4;

// How much of each column a pooling thread walks down. Less would need over 2% of scratch memory.
constexpr u32 STRIP_BYTES = 128;

// Pooling gives a thread whole runs if that never makes its strip over this many times as long.
// There is then nothing to join, which saves a launch.
constexpr u32 STRIP_SLACK = 3;

// The pooling blocks that an H100 holds at once. A reduction of many columns lengthens its strips
// until it needs about so many, and has few seams to join. Fixed, so that sums do not depend on the
// card.
constexpr u32 POOL_WAVE = 4 * 132;

// Pooling merges the partial results of a long run in two steps, this many at a time in the first.
// Twice as many take up to 3% longer.
constexpr u32 SEAMS_PER_GROUP = 32;

// The rows of a matrix that one thread has in flight while it gathers them.
constexpr u32 GATHERED_ROWS = 8;

// The most entries whose dot products one block takes.
constexpr u32 DOT_ENTRIES = 4 * THREADS;

// A softmax down runs gives each warp one column of a stack of this many rows,
constexpr u32 SOFTMAX_STACK = WARP * CHUNK;

// and each block at least this much of a row: one sector of memory.
constexpr u32 SOFTMAX_BAND_BYTES = 32;

}  // namespace serrate
