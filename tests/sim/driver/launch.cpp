// Launches: checking the shape, keeping the arguments, and looking for damage afterwards.
#include "launch.h"

#include <cstring>
#include <vector>

#include "entry.h"
#include "scheduler.h"

namespace stand_in {
namespace {

// A copy of a launch's arguments, each aligned for any type.
class Arguments {
 public:
  Arguments(const unsigned* sizes, void* const* values) {
    while (const unsigned size = *sizes++) {
      starts_.push_back(slots_.size());
      slots_.resize(slots_.size() + (size + sizeof(Slot) - 1) / sizeof(Slot));
      std::memcpy(&slots_[starts_.back()], *values++, size);
    }
  }

  std::vector<void*> addresses() {
    std::vector<void*> addresses;
    addresses.reserve(starts_.size());
    for (const size_t start : starts_) addresses.push_back(&slots_[start]);
    return addresses;
  }

  // Visits each allocation of `heap` that an argument, or a field of one, points into.
  template <class Visit>
  void for_each_allocation(Heap& heap, Visit visit) const {
    for (const Slot& slot : slots_) {
      for (const void* word : slot.words) {
        if (const Allocation* allocation = heap.find(word, 0)) visit(*allocation);
      }
    }
  }

 private:
  struct alignas(16) Slot {
    const void* words[2];
  };

  std::vector<Slot> slots_;
  std::vector<size_t> starts_;
};

bool within(Dim3 size, Dim3 limit) {
  return size.x && size.y && size.z && size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

void run_launch(Context& context, const Function& function, Dim3 grid, Dim3 block,
                Arguments& arguments) {
  for (Context& other : contexts) {
    if (&other == &context) continue;
    arguments.for_each_allocation(other.heap, [](const Allocation&) {
      throw Failure{CUDA_ERROR_ILLEGAL_ADDRESS, "an argument points into another GPU's memory"};
    });
  }
  run_grid({function.image, function.kernel, arguments.addresses().data(), grid, block});
  // Checking every allocation would be slow. The others are checked when they are freed.
  arguments.for_each_allocation(context.heap, std::mem_fn(&Allocation::check_margins));
}

}  // namespace

Work prepare_launch(Context& context, const Launch& launch) {
  const std::shared_ptr<Function> function = context.functions.at(launch.function);
  const Kernel& kernel = *function->kernel;
  const unsigned* sizes = kernel.parameter_sizes;
  const unsigned max_threads = kernel.max_threads ? kernel.max_threads : kMaxBlockThreads;
  const Dim3 grid = launch.grid, block = launch.block;
  require(within(grid, kMaxGrid), CUDA_ERROR_INVALID_VALUE, "the grid is empty or too large");
  require(within(block, kMaxBlock) && volume(block) <= max_threads, CUDA_ERROR_INVALID_VALUE,
          "the block is empty, or too large for the kernel");
  require(launch.dynamic_shared_bytes == 0 && !launch.extra, CUDA_ERROR_NOT_SUPPORTED,
          "dynamic shared memory and `extra` are not supported");
  require(launch.values || !*sizes, CUDA_ERROR_INVALID_VALUE, "the arguments are missing");

  auto run = [=, &context, arguments = Arguments(sizes, launch.values)]() mutable {
    run_launch(context, *function, grid, block, arguments);
  };
  return {kernel.name, std::move(run)};
}

STAND_IN_API cuLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                            unsigned block_x, unsigned block_y, unsigned block_z,
                            unsigned dynamic_shared_bytes, Stream* stream, void** values,
                            void** extra) {
  const Dim3 grid = {grid_x, grid_y, grid_z}, block = {block_x, block_y, block_z};
  const Launch launch = {function, grid, block, dynamic_shared_bytes, values, extra};
  return enter(__func__,
               [&](Context& context) { submit(context, stream, prepare_launch(context, launch)); });
}

}  // namespace stand_in
