// Copies and fills, and the page-locked host memory that changes when a copy reads its source.
#include "copy.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "entry.h"
#include "probe.h"

namespace stand_in {
namespace {

enum MemoryType : int { kHost = 1, kDevice = 2 };

// One half of CUDA_MEMCPY2D.
struct CopySide {
  size_t x, y;
  MemoryType type;
  char* host;
  char* device;
  void* array;
  size_t pitch;

  char* row(size_t index) const {
    return (type == kHost ? host : device) + (y + index) * pitch + x;
  }
};

// CUDA_MEMCPY2D.
struct Copy {
  CopySide from, to;
  size_t width, height;
};

CopySide on_host(char* data, size_t pitch) { return {0, 0, kHost, data, nullptr, nullptr, pitch}; }
CopySide on_device(char* data, size_t pitch) {
  return {0, 0, kDevice, nullptr, data, nullptr, pitch};
}

auto& page_locked = *new std::map<const char*, std::vector<char>>;

// Checked when work is submitted and again when it runs, since memory can be freed in between.
// Addresses are unified, so either GPU's will do.
void require_mapped(const void* begin, size_t size, CUresult otherwise) {
  const auto holds = [&](Context& context) { return context.heap.find(begin, size); };
  require(std::any_of(contexts.begin(), contexts.end(), holds), otherwise,
          "the range is not inside one live allocation");
}

void require_mapped(const Copy& copy, CUresult otherwise) {
  for (const CopySide& side : {copy.from, copy.to}) {
    if (side.type == kHost) continue;
    require_mapped(side.row(0), (copy.height - 1) * side.pitch + copy.width, otherwise);
  }
}

void copy_rows(const Copy& copy) {
  for (size_t row = 0; row < copy.height; ++row) {
    std::memmove(copy.to.row(row), copy.from.row(row), copy.width);
  }
}

void submit_copy(Context& context, Stream* stream, Copy copy) {
  if (copy.width == 0 || copy.height == 0) return;
  require_mapped(copy, CUDA_ERROR_INVALID_VALUE);

  // A real driver is done with a pageable source by the time it returns.
  std::shared_ptr<char[]> staging;
  if (stream && copy.from.type == kHost && !is_page_locked(copy.from.row(0))) {
    staging.reset(new char[copy.width * copy.height]);
    const CopySide staged = on_host(staging.get(), copy.width);
    copy_rows({copy.from, staged, copy.width, copy.height});
    copy.from = staged;
  }
  submit(context, stream, {"copy", [copy, staging] {
                             require_mapped(copy, CUDA_ERROR_ILLEGAL_ADDRESS);
                             copy_rows(copy);
                           }});
}

CUresult copy_bytes(const char* name, CopySide to, CopySide from, size_t size, Stream* stream) {
  return enter(name, [&](Context& context) { submit_copy(context, stream, {from, to, size, 1}); });
}

CUresult copy_2d(const char* name, const Copy& copy, Stream* stream) {
  return enter(name, [&](Context& context) {
    for (const CopySide& side : {copy.from, copy.to}) {
      require(side.type == kHost || side.type == kDevice, CUDA_ERROR_NOT_SUPPORTED,
              "only host and device memory can be copied");
      require(side.pitch <= kMaxPitch, CUDA_ERROR_INVALID_VALUE, "a pitch is above the maximum");
      require(copy.width <= side.pitch && side.x <= side.pitch - copy.width,
              CUDA_ERROR_INVALID_VALUE, "a row is wider than its pitch");
    }
    submit_copy(context, stream, copy);
  });
}

template <class T>
Work prepare_fill_of(T* data, T value, size_t count) {
  require(count <= kTotalMemory && reinterpret_cast<uintptr_t>(data) % sizeof(T) == 0,
          CUDA_ERROR_INVALID_VALUE, "the range is too long, or misaligned");
  require_mapped(data, count * sizeof(T), CUDA_ERROR_INVALID_VALUE);
  return {"fill", [=] {
            require_mapped(data, count * sizeof(T), CUDA_ERROR_ILLEGAL_ADDRESS);
            std::fill_n(data, count, value);
          }};
}

template <class T>
CUresult fill(const char* name, T* data, T value, size_t count, Stream* stream) {
  return enter(name, [&](Context& context) {
    if (count > 0) submit(context, stream, prepare_fill_of(data, value, count));
  });
}

}  // namespace

Work prepare_fill(uint8_t* data, uint8_t value, size_t count) {
  return prepare_fill_of(data, value, count);
}

size_t page_locked_count() { return page_locked.size(); }

bool is_page_locked(const char* address) {
  const auto after = page_locked.upper_bound(address);
  if (after == page_locked.begin()) return false;
  const auto& [begin, bytes] = *std::prev(after);
  return address < begin + bytes.size();
}

STAND_IN_API cuMemAllocHost_v2(void** data, size_t size) {
  return enter(__func__, [&](Context&) {
    require(size > 0, CUDA_ERROR_INVALID_VALUE, "the size is zero");
    require(size <= kTotalMemory, CUDA_ERROR_OUT_OF_MEMORY);
    ++probe.census.requests;
    std::vector<char> bytes(size, kPoison);
    *data = bytes.data();
    page_locked.emplace(bytes.data(), std::move(bytes));
  });
}

STAND_IN_API cuMemFreeHost(char* data) {
  return enter(__func__, [&] {
    for (Context& context : contexts) finish_all(context);
    require(page_locked.erase(data), CUDA_ERROR_INVALID_VALUE, "not page-locked memory");
  });
}

STAND_IN_API cuMemcpyHtoD_v2(char* to, char* from, size_t size) {
  return copy_bytes(__func__, on_device(to, size), on_host(from, size), size, nullptr);
}

STAND_IN_API cuMemcpyHtoDAsync_v2(char* to, char* from, size_t size, Stream* stream) {
  return copy_bytes(__func__, on_device(to, size), on_host(from, size), size, stream);
}

STAND_IN_API cuMemcpyDtoH_v2(char* to, char* from, size_t size) {
  return copy_bytes(__func__, on_host(to, size), on_device(from, size), size, nullptr);
}

STAND_IN_API cuMemcpyDtoHAsync_v2(char* to, char* from, size_t size, Stream* stream) {
  return copy_bytes(__func__, on_host(to, size), on_device(from, size), size, stream);
}

STAND_IN_API cuMemcpyDtoD_v2(char* to, char* from, size_t size) {
  return copy_bytes(__func__, on_device(to, size), on_device(from, size), size, nullptr);
}

STAND_IN_API cuMemcpyDtoDAsync_v2(char* to, char* from, size_t size, Stream* stream) {
  return copy_bytes(__func__, on_device(to, size), on_device(from, size), size, stream);
}

STAND_IN_API cuMemcpy2D_v2(const Copy* copy) { return copy_2d(__func__, *copy, nullptr); }

STAND_IN_API cuMemcpy2DAsync_v2(const Copy* copy, Stream* stream) {
  return copy_2d(__func__, *copy, stream);
}

STAND_IN_API cuMemsetD8_v2(uint8_t* data, uint8_t value, size_t count) {
  return fill(__func__, data, value, count, nullptr);
}

STAND_IN_API cuMemsetD8Async(uint8_t* data, uint8_t value, size_t count, Stream* stream) {
  return fill(__func__, data, value, count, stream);
}

STAND_IN_API cuMemsetD16_v2(uint16_t* data, uint16_t value, size_t count) {
  return fill(__func__, data, value, count, nullptr);
}

STAND_IN_API cuMemsetD16Async(uint16_t* data, uint16_t value, size_t count, Stream* stream) {
  return fill(__func__, data, value, count, stream);
}

STAND_IN_API cuMemsetD32_v2(uint32_t* data, uint32_t value, size_t count) {
  return fill(__func__, data, value, count, nullptr);
}

STAND_IN_API cuMemsetD32Async(uint32_t* data, uint32_t value, size_t count, Stream* stream) {
  return fill(__func__, data, value, count, stream);
}

}  // namespace stand_in
