// Scattering keys and their values by one digit. ELEMENT is the unsigned type of a value's size.
#include "radix.cuh"

using namespace serrate;
using Word = ELEMENT;

constexpr u32 WARPS = THREADS / WARP;

// A warp takes neighbouring elements, and its lanes take those in turn.
INLINE u32 own_slot(u32 k) { return warp_id() * WARP * CHUNK + k * WARP + lane_id(); }

// With no `values`, each key's value is its index. A tile is put in order in shared memory first,
// so that the writes for each digit lie together.
KERNEL(scatter_by_digit, THREADS, sizeof(Word) <= 4 ? 4 : 3)
(RadixPass pass, const Word* values, u32* keys_out, Word* values_out) {
  __shared__ Wider<Word, u32> staged[TILE];
  __shared__ u16 places[TILE], of_warps[WARPS][DIGITS];
  __shared__ u64 origins[DIGITS];  // where each digit would go from the tile's first place
  u16* const counts = of_warps[warp_id()];

  // Slots past the end get the greatest key, and so sort last.
  const u64 begin = u64(blockIdx.x) * TILE;
  const u32 size = lesser<u64>(pass.count - begin, TILE);
  // Slots past the end repeat the last one's reads and writes, which saves a branch for each.
  const auto within = [&](u32 slot) { return lesser(slot, size - 1); };
  Pack<u32, CHUNK> keys;
  pass.keys.specialized([&](Integers all) {
    keys = make_pack<CHUNK>([&](u32 k) { return u32(all[begin + within(own_slot(k))]); });
  });
  keys = make_pack<CHUNK>([&](u32 k) { return own_slot(k) < size ? keys[k] : ~0u; });
  if (values && chunk_begin() < size) prefetch(values + begin + chunk_begin());

  // Each thread looks after one digit.
  const u64* of_sections = pass.of_sections + threadIdx.x;
  const u64 earlier_tiles = of_sections[blockIdx.x / pass.section_tiles * DIGITS] +
                            pass.before_tiles[u64(blockIdx.x) * DIGITS + threadIdx.x];
  origins[threadIdx.x] =
      block_scan<Add<u64>>(of_sections[pass.sections * DIGITS]).before + earlier_tiles;

  // The staging area is still free, and holds a mask of lanes for each warp and digit.
  u32* const lanes_with = (u32*)staged + warp_id() * DIGITS;
  for (u32 digit = lane_id(); digit < DIGITS; digit += WARP) lanes_with[digit] = counts[digit] = 0;
  __syncwarp();
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    const u32 digit = pass.digit_of(keys[k]);
    atomicOr(lanes_with + digit, 1u << lane_id());
    __syncwarp();
    const u32 lanes = lanes_with[digit], before = counts[digit],
              earlier = __popc(lanes & ((1u << lane_id()) - 1));
    __syncwarp();
    if (earlier == 0) counts[digit] = before + __popc(lanes), lanes_with[digit] = 0;
    places[own_slot(k)] = before + earlier;
    __syncwarp();
  }
  __syncthreads();

  const auto tallies = make_pack<WARPS>([](u32 warp) { return u32(of_warps[warp][threadIdx.x]); });
  u32 total = 0;
#pragma unroll
  for (u32 warp = 0; warp < WARPS; warp++) total += tallies[warp];
  u32 place = block_scan<Add<u32>>(total).before;
  origins[threadIdx.x] -= place;
#pragma unroll
  for (u32 warp = 0; warp < WARPS; warp++)
    of_warps[warp][threadIdx.x] = place, place += tallies[warp];
  __syncthreads();

#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    staged[places[own_slot(k)] += counts[pass.digit_of(keys[k])]] = keys[k];
  }
  __syncthreads();
  auto payload = make_pack<CHUNK>([&](u32 k) { return Word(begin + own_slot(k)); });
  if (values)
    payload =
        make_pack<CHUNK>([&](u32 k) { return read_once(values + begin + within(own_slot(k))); });
  const auto digits = make_pack<CHUNK>([&](u32 k) {
    const u32 slot = within(striped_slot(k)), key = staged[slot], digit = pass.digit_of(key);
    write_once(keys_out + origins[digit] + slot, key);
    return u8(digit);
  });
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) staged[places[own_slot(k)]] = payload[k];
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) {
    const u32 slot = within(striped_slot(k));
    write_once<Word>(values_out + origins[digits[k]] + slot, staged[slot]);
  }
}
