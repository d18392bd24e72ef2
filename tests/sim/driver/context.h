// A GPU and its primary context, which are one thing here.
#pragma once

#include <array>

#include "graph.h"
#include "handles.h"
#include "heap.h"
#include "module.h"
#include "pool.h"
#include "stream.h"

namespace stand_in {

constexpr int kGpuCount = 2;
constexpr size_t kTotalMemory = size_t{6} << 30;
constexpr size_t kMaxPitch = 2 << 20;  // Far below a real GPU's, so tests can cross it cheaply.
constexpr size_t kPitchAlignment = 512;
constexpr unsigned kMaxBlockThreads = 1024;
constexpr Dim3 kMaxBlock = {1024, 1024, 64};
constexpr Dim3 kMaxGrid = {0x7fffffff, 65535, 65535};

struct Context {
  int references = 0;
  CUresult fault = CUDA_SUCCESS;  // Sticky: only the last release clears it.
  Heap heap;
  size_t unpooled_bytes = 0;
  std::shared_ptr<Pool> default_pool = std::make_shared<Pool>();
  Handles<Pool> pools;
  Handles<Stream> streams;
  Handles<Event> events;
  Handles<Module> modules;
  Handles<Function> functions;
  Handles<Graph> graphs;

  void raise_fault() const { require(fault == CUDA_SUCCESS, fault); }

  template <class Visit>
  void for_each_pool(Visit visit) {
    visit(*default_pool);
    pools.for_each(visit);
  }
};

// Never destroyed: other threads may still be in the driver while the process exits.
inline std::array<Context, kGpuCount>& contexts = *new std::array<Context, kGpuCount>;
inline thread_local Context* current_context = nullptr;

inline Context& context_of_device(int ordinal) {
  require(ordinal >= 0 && ordinal < kGpuCount, CUDA_ERROR_INVALID_DEVICE);
  return contexts[ordinal];
}

// For the calls that work whichever context is current.
template <class T>
Context& owner_of(const T* handle, Handles<T> Context::* kind) {
  for (Context& context : contexts) {
    if ((context.*kind).contains(handle)) return context;
  }
  throw Failure{CUDA_ERROR_INVALID_HANDLE, "the handle was destroyed"};
}

}  // namespace stand_in
