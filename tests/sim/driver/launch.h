#pragma once

#include "context.h"

namespace stand_in {

// CUDA_KERNEL_NODE_PARAMS.
struct Launch {
  Function* function;
  Dim3 grid, block;
  unsigned dynamic_shared_bytes;
  void** values;
  void** extra;
};

// Checks a launch, and copies its arguments.
Work prepare_launch(Context& context, const Launch& launch);

}  // namespace stand_in
