#pragma once

#include "../abi.h"

namespace stand_in {

struct Grid {
  const Image* image;
  const Kernel* kernel;
  void* const* arguments;
  Dim3 size, block_size;
};

inline Word volume(Dim3 size) { return Word{size.x} * size.y * size.z; }

// Runs a kernel to its end, or throws the `Failure` that stopped it.
void run_grid(const Grid& grid);

}  // namespace stand_in
