// Every size that the kernels and their launches agree on. build.rs hands each to Rust.
#pragma once
#include "types.cuh"

namespace serrate {

constexpr u32 WARP = 32;

// The least that memory reads or writes at a time. Writing part of a sector costs a read of it.
constexpr u32 SECTOR_BYTES = 32;

// A pitched array's rows are padded to a multiple of this many elements.
constexpr u32 PADDED_TO = 16;

// Threads in a block that works on a tile.
constexpr u32 THREADS = 256;

// Neighbouring elements that one thread works on: enough to hide the cost of the block's scan.
constexpr u32 CHUNK = 16;

// Elements in a tile. Each slot of one, and its end, can be numbered in 16 bits.
constexpr u32 TILE = THREADS * CHUNK;

// Within a tile, wider uniform rows are treated as this wide. Every slot is still in the same row,
// and the arithmetic fits 32 bits.
constexpr u32 WIDEST_SPAN = 2 * TILE;

// The most rows that one block finishes. A tile has more only if most of them are empty, and
// several blocks then share them.
constexpr u32 MOST_BLOCK_ROWS = 16384;

// If no row is longer than this, a reduction gives each thread whole rows, and needs no scan.
constexpr u32 SHORT_ROW = CHUNK / 2;

// A costly reduction sets empty rows aside only in tiles with more rows than this: see `RowQueue`.
// With fewer, looking for them takes longer than it saves.
constexpr u32 SIFTED_ROWS = 2 * THREADS;

// Threads in a block that scans one value for each tile or row. The fewer the blocks, the less must
// be carried between them.
constexpr u32 WIDE_THREADS = 1024;

// One thread merges the tails of a row of up to this many elements, which is quicker than a scan.
constexpr u32 LONGEST_WALKED = 32 * TILE;

// One block merges the tails of a row of up to this many elements. Longer ones take another launch.
constexpr u32 LONGEST_UNGROUPED = 8 * WIDE_THREADS * TILE;

// The prefetch distance in tiles is the size of the L2 cache over this: 200 on an H100. There, 128
// to 256 tiles are as good, and at 512 some are evicted before they are used.
constexpr u32 CACHE_BYTES_PER_TILE_AHEAD = 256 * 1024;

// If no row is longer than this, one warp reads all of a row that lies across tiles.
constexpr u32 WARP_ROW = TILE;

// A normalisation gives each row a team of threads only if teams would have at least this many.
constexpr u32 LEAST_TEAM = 8;

// The rows must also fill at least this much of the teams' chunks, since idle threads cost time. At
// 50% a softmax is a tenth quicker than by tiles, and at 26% it is over 50% slower.
constexpr u32 TEAM_FILL_PERCENT = 45;

// A row that is too long for a team is cut into at most this many pieces. With more, the first
// would leave the cache before it is read again.
constexpr u32 MOST_PIECES = 256;

// A piece is rescaled this many blocks after its row's last piece is read. With 64, blocks wait for
// the row's total and take 7% longer.
constexpr u32 PIECES_BEHIND = 400;

// Room for the partial result of any reduction.
constexpr u32 STATE_BYTES = 32;

// Room for the partial result of any scan.
constexpr u32 RUNNING_STATE_BYTES = 16;

// The most 32-bit keys that a sorting thread holds. 24 fills the gap between two sizes of team, and
// still fits four blocks on a multiprocessor.
constexpr u32 MOST_THREAD_KEYS = 24;

// A pass of a sort merges this many runs into one: 2, 4 or 8.
constexpr u32 MERGE_WAYS = 8;

// Merging blocks on a multiprocessor, for 32-bit keys. Five spill a few registers, and are still
// quicker than four or six.
constexpr u32 MERGE_BLOCKS = 5;

// Top-k selects up to this many of a row without sorting it.
constexpr u32 SELECTED = 8;

// Elements that one thread selects from: a leaf of the row's tree. Longer leaves leave less to
// merge, but give an array of few rows too few threads.
constexpr u32 SELECTION_LEAF = 512;

// Threads in a top-k block. With more, the queues of 8-byte keys would not fit in shared memory.
constexpr u32 SELECTION_THREADS = 128;

// Selections that one thread merges.
constexpr u32 SELECTION_FAN = 8;

// The most rows whose selections one block finishes.
constexpr u32 SELECTION_ROWS = 8 * SELECTION_THREADS;

// Top-k gives a block more rows than threads only if that leaves this many blocks. More rows
// balance its warps better, but with a third as many blocks it takes up to 10% longer.
constexpr u32 SELECTION_BLOCKS = 12288;

// A radix select finds this many bits of a key in each pass: three passes for 32 bits.
constexpr u32 SEARCH_DIGIT_BITS = 11;

// Grouping sorts by at most this many bits in a pass, so that a block has a thread for each digit.
constexpr u32 GROUP_DIGIT_BITS = 8;

// The most neighbouring columns that a pooling thread takes.
constexpr u32 POOL_COLUMNS = 4;

// The bytes of each column in a pooling thread's strip. With fewer, the partial results would take
// over 2% of the input.
constexpr u32 STRIP_BYTES = 128;

// Pooling gives a thread whole runs if that never makes its strip over this many times as long.
// There is then nothing to join, which saves a launch.
constexpr u32 STRIP_SLACK = 3;

// The pooling blocks that an H100 holds at once. A reduction of many columns lengthens its strips
// until it needs about so many, and has few boundaries to join. Fixed, so that sums do not depend
// on the card.
constexpr u32 POOL_WAVE = 4 * 132;

// Pooling merges the partial results of a long run in two steps, this many at a time in the first.
// Twice as many take up to 3% longer.
constexpr u32 BOUNDARIES_PER_GROUP = 32;

// The rows of a matrix that one thread has in flight while it gathers them.
constexpr u32 GATHERED_ROWS = 8;

// The most entries whose dot products one block takes.
constexpr u32 DOT_ENTRIES = 4 * THREADS;

// A softmax down runs gives each warp one column of a stack of this many rows.
constexpr u32 SOFTMAX_STACK = WARP * CHUNK;

// A block of that softmax takes at least this much of a row: one sector.
constexpr u32 SOFTMAX_PANEL_BYTES = 32;

}  // namespace serrate
