// Usage: host PLANT. Sums blocks of numbers with one mistake planted, and prints
// "correct", "wrong" or the name of the driver's error.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "kernels/plant.cuh"

using Handle = void*;

struct CopySide {
  size_t x, y;
  enum { kHost = 1, kDevice } type;
  void *host, *device, *array;
  size_t pitch;
};

struct Copy2D {
  CopySide from, to;
  size_t width, height;
};

extern "C" {
int cuInit(unsigned flags);
int cuGetErrorName(int code, const char** name);
int cuDevicePrimaryCtxRetain(Handle* context, int device);
int cuCtxSetCurrent(Handle context);
int cuStreamCreate(Handle* stream, unsigned flags);
int cuStreamSynchronize(Handle stream);
int cuStreamWaitEvent(Handle stream, Handle event, unsigned flags);
int cuEventCreate(Handle* event, unsigned flags);
int cuEventRecord(Handle event, Handle stream);
int cuMemAllocAsync(unsigned** data, size_t size, Handle stream);
int cuMemFreeAsync(void* data, Handle stream);
int cuMemsetD8Async(void* data, unsigned char value, size_t size, Handle stream);
int cuMemcpy2DAsync_v2(const Copy2D* copy, Handle stream);
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size, Handle stream);
int cuModuleLoadData(Handle* module, const char* ptx);
int cuModuleGetFunction(Handle* function, Handle module, const char* name);
int cuLaunchKernel(Handle function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned shared_bytes, Handle stream, void** arguments, void** extra);
}

namespace {

constexpr unsigned kBlocks = 3;

[[noreturn]] void conclude(const char* outcome) {
  std::puts(outcome);
  std::exit(0);
}

void check(int code) {
  if (code == 0) return;
  const char* name;
  cuGetErrorName(code, &name);
  conclude(name);
}

Plant parse_plant(const char* name) {
#define MATCH(plant) \
  if (std::strcmp(name, #plant) == 0) return Plant::plant;
  FOR_EACH_PLANT(MATCH)
  conclude("no such plant");
}

void use_gpu(int device) {
  Handle context;
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));
}

Handle create_stream() {
  Handle stream;
  check(cuStreamCreate(&stream, /*non-blocking*/ 1));
  return stream;
}

unsigned* allocate(size_t count, Handle stream) {
  unsigned* data;
  check(cuMemAllocAsync(&data, count * sizeof *data, stream));
  return data;
}

template <class Argument>
void launch(Handle module, const char* name, unsigned threads, Handle stream, Argument argument) {
  Handle function;
  check(cuModuleGetFunction(&function, module, name));
  void* arguments[] = {&argument};
  check(cuLaunchKernel(function, kBlocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr));
}

// Uploads on a stream of its own, which `consumer` then has to wait for.
unsigned* upload(unsigned* items, Handle consumer, Plant plant) {
  const Handle stream = create_stream();
  unsigned* data = allocate(kBlocks * kBlockItems, stream);
  const size_t width = kBlockItems * sizeof *items;
  Copy2D copy = {{0, 0, CopySide::kHost, items, nullptr, nullptr, width},
                 {0, 0, CopySide::kDevice, nullptr, data, nullptr, width},
                 width,
                 kBlocks};
  if (plant == Plant::pitch_above_maximum) copy.height = 1, copy.to.pitch = 4 << 20;
  check(cuMemcpy2DAsync_v2(&copy, stream));

  Handle uploaded;
  check(cuEventCreate(&uploaded, 0));
  check(cuEventRecord(uploaded, stream));
  if (plant != Plant::missing_event_wait) check(cuStreamWaitEvent(consumer, uploaded, 0));
  return data;
}

bool sums_are_right(Handle module, Handle stream, Plant plant) {
  unsigned items[kBlocks * kBlockItems], expected[kBlocks] = {}, sums[kBlocks] = {};
  // Every block has the same items, so stale shared memory would give the right answer.
  for (unsigned i = 0; i < kBlocks * kBlockItems; ++i) {
    expected[i / kBlockItems] += items[i] = i % kBlockItems;
  }
  unsigned* data = upload(items, stream, plant);
  if (plant == Plant::use_after_free) check(cuMemFreeAsync(data, stream));
  if (plant == Plant::other_gpu) {
    use_gpu(1);
    data = allocate(kBlocks * kBlockItems, nullptr);
    use_gpu(0);
  }

  const SumJob job = {data, allocate(kBlocks, stream), plant};
  launch(module, "sum_blocks", kThreads + (plant == Plant::block_above_bounds), stream, job);
  check(cuMemcpyDtoHAsync_v2(sums, job.sums, sizeof sums, stream));
  if (plant != Plant::missing_synchronize) check(cuStreamSynchronize(stream));
  return std::memcmp(sums, expected, sizeof sums) == 0;
}

bool intrinsics_are_right(Handle module, Handle stream) {
  unsigned line, *failed_line = allocate(1, stream);
  check(cuMemsetD8Async(failed_line, 0, sizeof line, stream));
  launch(module, "check_intrinsics", kThreads, stream, failed_line);
  check(cuMemcpyDtoHAsync_v2(&line, failed_line, sizeof line, stream));
  check(cuStreamSynchronize(stream));
  if (line != 0) std::fprintf(stderr, "faults.cu:%u: expectation failed\n", line);
  return line == 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) conclude("usage: host PLANT");
  const Plant plant = parse_plant(argv[1]);

  check(cuInit(0));
  if (plant != Plant::no_context) use_gpu(0);
  Handle module;
  check(cuModuleLoadData(&module, ".entry sum_blocks() {} .entry check_intrinsics() {}"));
  const Handle stream = create_stream();
  const bool right = sums_are_right(module, stream, plant) && intrinsics_are_right(module, stream);
  conclude(right ? "correct" : "wrong");
}
