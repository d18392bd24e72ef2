// Allocating and freeing device memory, directly and from pools, and what is known of an address.
#include "copy.h"
#include "entry.h"
#include "probe.h"

namespace stand_in {
namespace {

// The leading fields of CUmemPoolProps.
struct PoolProperties {
  int allocation_type, handle_types, location_type, device;
};
constexpr int kAllocationPinned = 1;
constexpr int kLocationDevice = 1;

enum PoolAttribute : int {
  kReleaseThreshold = 4,
  kReservedCurrent,
  kReservedHigh,
  kUsedCurrent,
  kUsedHigh,
};

uint64_t& pool_field(Pool& pool, PoolAttribute attribute) {
  switch (attribute) {
    case kReleaseThreshold:
      return pool.release_threshold;
    case kReservedCurrent:
      return pool.reserved;
    case kReservedHigh:
      return pool.reserved_high;
    case kUsedCurrent:
      return pool.used;
    case kUsedHigh:
      return pool.used_high;
  }
  throw Failure{CUDA_ERROR_NOT_SUPPORTED, "no such pool attribute"};
}

Pool& find_pool(Pool* handle) { return *owner_of(handle, &Context::pools).pools.at(handle); }

// What a pool has reserved is taken, whether it is in use or not.
size_t free_bytes(Context& context) {
  size_t taken = context.unpooled_bytes;
  context.for_each_pool([&](const Pool& pool) { taken += pool.reserved; });
  const size_t total = std::min(kTotalMemory, probe.memory_limit);
  return total - std::min(taken, total);
}

char* allocate(Context& context, size_t size, const std::shared_ptr<Pool>& pool = {}) {
  require(size > 0, CUDA_ERROR_INVALID_VALUE, "the size is zero");
  const size_t spare = pool ? pool->reserved - pool->used : 0;
  probe.census.requests += size > spare;
  require(size <= spare + free_bytes(context), CUDA_ERROR_OUT_OF_MEMORY);
  // Queued frees still take the host's memory.
  if (context.heap.bytes() + size > kTotalMemory) finish_all(context);
  Allocation& allocation = context.heap.allocate(size);
  allocation.pool = pool;
  pool ? pool->take(size) : void(context.unpooled_bytes += size);
  return allocation.data;
}

char* allocate_from(const std::shared_ptr<Pool>& pool, Context& context, size_t size,
                    Stream* stream) {
  if (stream) context.streams.at(stream);
  return size == 0 ? nullptr : allocate(context, size, pool);
}

// Closes an allocation's account, and returns the work that unmaps it.
Work begin_free(Context& context, char* data) {
  Allocation* allocation = context.heap.find(data, 0);
  require(allocation && allocation->data == data && !allocation->free_queued,
          CUDA_ERROR_INVALID_VALUE, "not a live allocation of the current context");
  allocation->free_queued = true;
  (allocation->pool ? allocation->pool->used : context.unpooled_bytes) -= allocation->size;
  return {"free", [&context, allocation] {
            allocation->check_margins();
            context.heap.release(*allocation);
          }};
}

enum PointerAttribute : int {
  kPointerContext = 1,
  kPointerMemoryType = 2,
  kPointerDeviceOrdinal = 9,
  kPointerRangeStart = 11,
  kPointerRangeSize = 12,
  kPointerPool = 17,
};

// The defaults are what an unknown address gives.
struct PointerFacts {
  Context* context = nullptr;
  unsigned memory_type = 0;
  int ordinal = -2;
  char* start = nullptr;
  size_t size = 0;
  Pool* pool = nullptr;
};

PointerFacts facts_of(const char* address) {
  constexpr unsigned kHostMemory = 1, kDeviceMemory = 2;
  for (int ordinal = 0; ordinal < kGpuCount; ++ordinal) {
    const Allocation* found = contexts[ordinal].heap.find(address, 1);
    if (!found || found->free_queued) continue;
    // Memory from a pool belongs to no context.
    Context* context = found->pool ? nullptr : &contexts[ordinal];
    return {context, kDeviceMemory, ordinal, found->data, found->size, found->pool.get()};
  }
  return {.memory_type = is_page_locked(address) ? kHostMemory : 0};
}

void write_fact(const PointerFacts& facts, PointerAttribute attribute, void* slot) {
  const auto write = [&]<class T>(T value) { *static_cast<T*>(slot) = value; };
  switch (attribute) {
    case kPointerContext:
      return write(facts.context);
    case kPointerMemoryType:
      return write(facts.memory_type);
    case kPointerDeviceOrdinal:
      return write(facts.ordinal);
    case kPointerRangeStart:
      return write(facts.start);
    case kPointerRangeSize:
      return write(facts.size);
    case kPointerPool:
      return write(facts.pool);
  }
  throw Failure{CUDA_ERROR_NOT_SUPPORTED, "no such pointer attribute"};
}

}  // namespace

STAND_IN_API cuPointerGetAttributes(unsigned count, const PointerAttribute* attributes,
                                    void** slots, const char* address) {
  return enter(__func__, [&](Context&) {
    const PointerFacts facts = facts_of(address);
    for (unsigned i = 0; i < count; ++i) write_fact(facts, attributes[i], slots[i]);
  });
}

STAND_IN_API cuMemGetInfo_v2(size_t* free, size_t* total) {
  return enter(__func__, [&](Context& context) {
    *free = free_bytes(context);
    *total = kTotalMemory;
  });
}

STAND_IN_API cuMemAlloc_v2(char** data, size_t size) {
  return enter(__func__, [&](Context& context) { *data = allocate(context, size); });
}

STAND_IN_API cuMemAllocPitch_v2(char** data, size_t* pitch, size_t width, size_t height,
                                unsigned access_size) {
  return enter(__func__, [&](Context& context) {
    require(access_size == 4 || access_size == 8 || access_size == 16, CUDA_ERROR_INVALID_VALUE,
            "the element size must be 4, 8 or 16");
    require(width <= kTotalMemory, CUDA_ERROR_OUT_OF_MEMORY);
    *pitch = (width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
    size_t size;
    require(!__builtin_mul_overflow(*pitch, height, &size), CUDA_ERROR_OUT_OF_MEMORY);
    *data = allocate(context, size);
  });
}

STAND_IN_API cuMemAllocAsync(char** data, size_t size, Stream* stream) {
  return enter(__func__, [&](Context& context) {
    *data = allocate_from(context.default_pool, context, size, stream);
  });
}

STAND_IN_API cuMemAllocFromPoolAsync(char** data, size_t size, Pool* pool, Stream* stream) {
  return enter(__func__, [&](Context& context) {
    *data = allocate_from(context.pools.at(pool), context, size, stream);
  });
}

STAND_IN_API cuMemFree_v2(char* data) {
  return enter(__func__, [&](Context& context) {
    if (!data) return;
    const Work unmap = begin_free(context, data);
    // As cuda.h warns, pooled memory goes without waiting for the work that uses it.
    if (!context.heap.find(data, 0)->pool) finish_all(context);
    perform(context, unmap);
    context.raise_fault();
  });
}

STAND_IN_API cuMemFreeAsync(char* data, Stream* stream) {
  return enter(__func__, [&](Context& context) {
    if (stream) context.streams.at(stream);
    if (data) submit(context, stream, begin_free(context, data));
  });
}

STAND_IN_API cuMemPoolCreate(Pool** pool, const PoolProperties* properties) {
  return enter(__func__, [&] {
    require(properties->allocation_type == kAllocationPinned &&
                properties->location_type == kLocationDevice,
            CUDA_ERROR_INVALID_VALUE, "a pool must be of pinned memory on a device");
    *pool = context_of_device(properties->device).pools.add({});
  });
}

STAND_IN_API cuMemPoolDestroy(Pool* pool) {
  return enter(__func__, [&] { owner_of(pool, &Context::pools).pools.remove(pool); });
}

STAND_IN_API cuMemPoolTrimTo(Pool* pool, size_t bytes_to_keep) {
  return enter(__func__, [&] { find_pool(pool).trim_to(bytes_to_keep); });
}

STAND_IN_API cuMemPoolGetAttribute(Pool* pool, PoolAttribute attribute, uint64_t* value) {
  return enter(__func__, [&] { *value = pool_field(find_pool(pool), attribute); });
}

STAND_IN_API cuMemPoolSetAttribute(Pool* pool, PoolAttribute attribute, const uint64_t* value) {
  return enter(__func__, [&] {
    uint64_t& field = pool_field(find_pool(pool), attribute);
    const bool resets_high = (attribute == kReservedHigh || attribute == kUsedHigh) && *value == 0;
    require(attribute == kReleaseThreshold || resets_high, CUDA_ERROR_INVALID_VALUE,
            "the attribute cannot take that value");
    field = *value;
  });
}

}  // namespace stand_in
