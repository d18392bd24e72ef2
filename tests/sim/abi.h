// What a compiled module and the driver know of each other. Every module parses this file, so it
// includes nothing.
#pragma once

#pragma GCC visibility push(default)
namespace stand_in {

using Word = unsigned long long;

constexpr unsigned kWarpSize = 32;

struct Dim3 {
  unsigned x, y, z;
};

// Where the running thread is. The scheduler rewrites it at each switch.
struct Position {
  Dim3 thread, block, block_size, grid_size;
};
extern Position position;

enum class WarpOp : unsigned { kSync, kActive, kBallot, kMatch, kShuffle, kUp, kDown, kXor };

// Waits for the lanes of `mask` to make the same call, then answers it. Shuffles alone use
// `selector` and `width`.
Word warp_call(WarpOp op, unsigned mask, Word value, unsigned selector = 0,
               unsigned width = kWarpSize);

// Waits for the whole block, then says how many of its threads voted true.
Word barrier(bool vote);

// Lets the rest of the block run.
Word sleep();

long long clock();
[[noreturn]] void trap();

struct Kernel {
  const char* name;
  void (*entry)();
  void (*call)(void (*entry)(), void* const* arguments);
  const unsigned* parameter_sizes;  // Ends with a zero.
  unsigned max_threads;             // Zero if it has no launch bounds.
};

struct Image {
  const Kernel* kernels;  // Ends with a null name.
  char* shared_begin;
  char* shared_end;
};

// Each module defines its own.
extern "C" const Image stand_in_image;

}  // namespace stand_in
#pragma GCC visibility pop
