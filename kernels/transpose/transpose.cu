// Transposing a rectangle of any plain data. The twin of src/ops/transpose/cuda.rs.
//
// An element is `words` values of ELEMENT. A block moves one patch of TILE elements.
#include "../common/load.cuh"

using namespace serrate;
using Word = ELEMENT;

namespace serrate {

// One dimension of the input.
struct Axis {
  u64 length;
  u64 stride_bytes;  // along it, in whichever array has it as its rows
  u32 patches;
  u32 shift;  // a patch spans 2^shift of it: from CHUNK to THREADS
};

// A patch's part of an axis.
struct Extent {
  u64 first, stride_bytes;
  u32 count, shift;

  INLINE Extent(const Axis& axis, u32 patch)
      : first(u64(patch) << axis.shift),
        stride_bytes(axis.stride_bytes),
        count(lesser<u64>(axis.length - first, 1u << axis.shift)),
        shift(axis.shift) {}
};

// Calls `visit(k, address, line, position)` for this thread's elements of a patch, in an array
// whose rows are `lines`. Neighbouring threads get neighbouring addresses.
template <class W, class Visit>
INLINE void sweep(W* base, const Extent& lines, const Extent& along, Visit visit) {
  const u32 position = threadIdx.x & ((1u << along.shift) - 1), step = THREADS >> along.shift;
  const u32 line = threadIdx.x >> along.shift, count = position < along.count ? lines.count : 0;
  W* address =
      offset_bytes(base + along.first + position, (lines.first + line) * lines.stride_bytes);
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    if (line + k * step < count) visit(k, address, line + k * step, position);
    address = offset_bytes(address, step * lines.stride_bytes);
  }
}

// Elements of several words are read through the cache, in the order in which they are written.
INLINE void move_words(const Word* from, Word* to, const Extent& rows, const Extent& columns,
                       u64 words) {
#pragma unroll 1
  for (u64 i = threadIdx.x; i < rows.count * columns.count * words; i += THREADS) {
    const u32 element = i / words;
    const u64 row = rows.first + element % rows.count, word = i % words;
    const u64 column = columns.first + element / rows.count;
    offset_bytes(to, column * columns.stride_bytes)[row * words + word] =
        offset_bytes(from, row * rows.stride_bytes)[column * words + word];
  }
}

}  // namespace serrate

KERNEL(transpose, THREADS, resident_blocks<Word>)
(const Word* from, Word* to, Axis down, Axis across, u64 words) {
  // Blocks go along the shorter axis first, so that those in flight cover long runs of both arrays.
  const u32 fewer = lesser(down.patches, across.patches);
  const u32 fast = blockIdx.x % fewer, slow = blockIdx.x / fewer;
  const bool tall = across.patches == fewer;
  const Extent rows(down, tall ? slow : fast), columns(across, tall ? fast : slow);
  if (words > 1) return move_words(from, to, rows, columns, words);

  // Each row of the patch is one longer than it need be, which spreads a column over the banks.
  __shared__ Wider<Word, u32> patch[TILE + THREADS];
  const u32 pitch = (1u << columns.shift) + 1;
  Chunk<Word> values = {};
  // Not `read_once`, which is up to 5% slower here.
  sweep(from, rows, columns, [&](u32 k, const Word* at, u32, u32) { values[k] = __ldg(at); });
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    patch[striped_slot(k) + (striped_slot(k) >> columns.shift)] = values[k];
  }
  __syncthreads();
  sweep(to, columns, rows,
        [&](u32, Word* at, u32 column, u32 row) { *at = patch[row * pitch + column]; });
}
