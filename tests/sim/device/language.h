// The CUDA device language for a host compiler: qualifiers, built-in variables and vector types.
// To keep modules quick to compile, nothing in this folder includes a system header.
#pragma once

#include "../abi.h"
#include "atomics.h"
#include "bits.h"
#include "cooperation.h"
#include "maths.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)

// A host compiler could take this to mean that no other fiber writes through the pointer either.
#define __restrict__

// Blocks run one at a time, so they can share one copy. shared.ld gathers these for poisoning.
#define __shared__ static

using uint3 = stand_in::Dim3;

static constexpr const uint3& threadIdx = stand_in::position.thread;
static constexpr const uint3& blockIdx = stand_in::position.block;
static constexpr const uint3& blockDim = stand_in::position.block_size;
static constexpr const uint3& gridDim = stand_in::position.grid_size;
constexpr int warpSize = stand_in::kWarpSize;

#define STAND_IN_PAIR(Name, T)         \
  struct alignas(2 * sizeof(T)) Name { \
    T x, y;                            \
  };                                   \
  inline Name make_##Name(T x, T y) { return {x, y}; }

#define STAND_IN_QUAD(Name, T) \
  struct alignas(16) Name {    \
    T x, y, z, w;              \
  };                           \
  inline Name make_##Name(T x, T y, T z, T w) { return {x, y, z, w}; }

STAND_IN_PAIR(int2, int)
STAND_IN_PAIR(uint2, unsigned)
STAND_IN_PAIR(float2, float)
STAND_IN_PAIR(double2, double)
STAND_IN_PAIR(ulonglong2, unsigned long long)
STAND_IN_QUAD(int4, int)
STAND_IN_QUAD(uint4, unsigned)
STAND_IN_QUAD(float4, float)

using size_t = decltype(sizeof 0);

extern "C" void* memcpy(void* to, const void* from, size_t bytes) noexcept;
extern "C" void* memset(void* to, int byte, size_t bytes) noexcept;
extern "C" void* malloc(size_t bytes) noexcept;
extern "C" void free(void* block) noexcept;
extern "C" int printf(const char* format, ...);

inline long long clock64() { return stand_in::clock(); }
[[noreturn]] inline void __trap() { stand_in::trap(); }
