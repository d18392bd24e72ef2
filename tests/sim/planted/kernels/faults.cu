// A block sum into which faults can be planted, and a check of the warp and bit intrinsics.
#include "plant.cuh"

constexpr unsigned kAll = ~0u;
constexpr unsigned kWarps = kThreads / 32;

template <class T>
__device__ T block_sum(T value, Plant plant) {
  __shared__ T partials[kWarps];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
#pragma unroll
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(kAll, value, step);
  if (plant == Plant::divergent_shuffle && lane < 16) __shfl_down_sync(kAll, value, 1);

  const bool skips = plant == Plant::unwritten_shared && blockIdx.x == 1;
  if (lane == 0 && !skips) partials[warp + (plant == Plant::shared_overrun)] = value;
  if (plant != Plant::read_before_write) __syncthreads();
  T total = 0;
  for (const T partial : partials) total += partial;
  if (plant != Plant::write_before_read) __syncthreads();
  if (plant == Plant::write_before_read && lane == 0) partials[warp] = 0;
  return total;
}

extern "C" __global__ void __launch_bounds__(kThreads) sum_blocks(SumJob job) {
  const Plant plant = job.plant;
  if (plant == Plant::partial_barrier && threadIdx.x >= 32) return;
  while (plant == Plant::endless_wait) __nanosleep(20);

  const unsigned* items = job.items + blockIdx.x * kBlockItems + threadIdx.x * 4;
  if (plant == Plant::misaligned_vector) items += 1;
  if (plant == Plant::read_far_past_end) items += kBlockItems;
  const uint4 quad = *reinterpret_cast<const uint4*>(items);
  const unsigned total = block_sum(quad.x + quad.y + quad.z + quad.w, plant);

  if (threadIdx.x != 0) return;
  job.sums[blockIdx.x] = total;
  if (plant == Plant::write_past_end) job.sums[gridDim.x] = total;
  if (plant == Plant::write_before_start) job.sums[-1] = total;
}

#define EXPECT(condition) \
  if (!(condition)) *failed_line = __LINE__

extern "C" __global__ void check_intrinsics(unsigned* failed_line) {
  const unsigned lane = threadIdx.x % 32;
  EXPECT(__shfl_sync(kAll, lane, 35) == 3);
  EXPECT(__shfl_sync(kAll, lane, 1, 8) == lane / 8 * 8 + 1);
  EXPECT(__shfl_up_sync(kAll, lane, 3, 16) == (lane % 16 < 3 ? lane : lane - 3));
  EXPECT(__shfl_down_sync(kAll, lane + 0.5, 2) == (lane < 30 ? lane + 2 : lane) + 0.5);
  EXPECT(__shfl_xor_sync(kAll, 1ull << 40 | lane, 5) == (1ull << 40 | (lane ^ 5)));
  EXPECT(__ballot_sync(kAll, lane % 2) == 0xaaaaaaaa);
  EXPECT(__any_sync(kAll, lane == 7));
  EXPECT(!__all_sync(kAll, lane != 7));
  EXPECT(__match_any_sync(kAll, lane / 8) == 0xffu << lane / 8 * 8);
  const unsigned half = lane < 16 ? 0xffff : 0xffff0000;
  EXPECT(__ballot_sync(half, true) == half);

  EXPECT(__syncthreads_count(threadIdx.x < 70) == 70);
  EXPECT(__syncthreads_or(threadIdx.x == 200));
  EXPECT(!__syncthreads_and(threadIdx.x != 200));

  __shared__ unsigned arrivals;
  if (threadIdx.x == 0) arrivals = 0;
  __syncthreads();
  atomicAdd(&arrivals, 1);
  while (atomicOr(&arrivals, 0) < blockDim.x) __nanosleep(20);

  EXPECT(__clz(0) == 32 && __clzll(1) == 63 && __ffs(8) == 4 && __brev(6) == 0x60000000);
  EXPECT(__umulhi(kAll, 4) == 3 && __umul64hi(~0ull, 4) == 3);
  EXPECT(__funnelshift_l(0xf0000000, 1, 36) == 0x1f && __funnelshift_r(0x10, 1, 4) == 0x10000001);
  EXPECT(__byte_perm(0x33221100, 0x77665544, 0x0527) == 0x00552277);
  EXPECT(__float_as_uint(fminf(0.0f, -0.0f)) == 0x80000000 && fmaxf(__int_as_float(-1), 2) == 2);
}
