// Devices and their primary contexts.
#include "context.h"

#include <cstdio>

#include "entry.h"
#include "probe.h"

namespace stand_in {
namespace {

int attribute_value(int attribute) {
  // clang-format off
  switch (attribute) {                      // CU_DEVICE_ATTRIBUTE_...
    case 1:   return kMaxBlockThreads;      // MAX_THREADS_PER_BLOCK
    case 2:   return kMaxBlock.x;           // MAX_BLOCK_DIM_X
    case 3:   return kMaxBlock.y;           // MAX_BLOCK_DIM_Y
    case 4:   return kMaxBlock.z;           // MAX_BLOCK_DIM_Z
    case 5:   return kMaxGrid.x;            // MAX_GRID_DIM_X
    case 6:   return kMaxGrid.y;            // MAX_GRID_DIM_Y
    case 7:   return kMaxGrid.z;            // MAX_GRID_DIM_Z
    case 8:   return 48 << 10;              // MAX_SHARED_MEMORY_PER_BLOCK
    case 10:  return kWarpSize;             // WARP_SIZE
    case 11:  return kMaxPitch;             // MAX_PITCH
    case 13:  return 1'000'000;             // CLOCK_RATE, in kHz
    case 14:  return kPitchAlignment;       // TEXTURE_ALIGNMENT
    case 16:  return 4;                     // MULTIPROCESSOR_COUNT
    case 36:  return 1'000'000;             // MEMORY_CLOCK_RATE, in kHz
    case 37:  return 64;                    // GLOBAL_MEMORY_BUS_WIDTH
    case 38:  return 1 << 20;               // L2_CACHE_SIZE
    case 39:  return 2048;                  // MAX_THREADS_PER_MULTIPROCESSOR
    case 41:  return 1;                     // UNIFIED_ADDRESSING
    case 75:  return 7;                     // COMPUTE_CAPABILITY_MAJOR
    case 76:  return 0;                     // COMPUTE_CAPABILITY_MINOR
    case 115: return 1;                     // MEMORY_POOLS_SUPPORTED
  }
  // clang-format on
  throw Failure{CUDA_ERROR_INVALID_VALUE, "no value for attribute " + std::to_string(attribute)};
}

// Pools belong to the device, so they outlive this.
void reset(Context& context) {
  finish_all(context);
  context.streams.clear();
  context.events.clear();
  context.functions.clear();
  context.modules.clear();
  context.graphs.clear();
  context.heap.clear();
  context.unpooled_bytes = 0;
  context.for_each_pool([](Pool& pool) { pool.used = pool.reserved = 0; });
  context.fault = CUDA_SUCCESS;
}

}  // namespace

STAND_IN_API cuDeviceGetCount(int* count) {
  return enter(__func__, [&] { *count = kGpuCount; });
}

STAND_IN_API cuDeviceGet(int* device, int ordinal) {
  return enter(__func__, [&] {
    context_of_device(ordinal);
    *device = ordinal;
  });
}

STAND_IN_API cuDeviceGetName(char* name, int capacity, int device) {
  return enter(__func__, [&] {
    context_of_device(device);
    std::snprintf(name, capacity, "serrate stand-in");
  });
}

STAND_IN_API cuDeviceGetAttribute(int* value, int attribute, int device) {
  return enter(__func__, [&] {
    context_of_device(device);
    *value = probe.value_of(attribute, attribute_value(attribute));
  });
}

STAND_IN_API cuDeviceTotalMem_v2(size_t* bytes, int device) {
  return enter(__func__, [&] {
    context_of_device(device);
    *bytes = kTotalMemory;
  });
}

STAND_IN_API cuDevicePrimaryCtxRetain(Context** context, int device) {
  return enter(__func__, [&] {
    *context = &context_of_device(device);
    ++(*context)->references;
  });
}

STAND_IN_API cuDevicePrimaryCtxRelease_v2(int device) {
  return enter(__func__, [&] {
    Context& context = context_of_device(device);
    require(context.references > 0, CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    if (--context.references == 0) reset(context);
  });
}

STAND_IN_API cuDevicePrimaryCtxReset_v2(int device) {
  return enter(__func__, [&] { reset(context_of_device(device)); });
}

STAND_IN_API cuDevicePrimaryCtxSetFlags_v2(int device, unsigned) {
  return enter(__func__, [&] { context_of_device(device); });
}

STAND_IN_API cuCtxSetCurrent(Context* context) {
  return enter(__func__, [&] { current_context = context; });
}

STAND_IN_API cuCtxGetCurrent(Context** context) {
  return enter(__func__, [&] { *context = current_context; });
}

// A kernel's `malloc` is the host's, which has no limit to set.
STAND_IN_API cuCtxSetLimit(int, size_t) {
  return enter(__func__, [](Context&) {});
}

STAND_IN_API cuCtxGetDevice(int* device) {
  return enter(__func__, [&](Context& context) { *device = &context - contexts.data(); });
}

}  // namespace stand_in
