#pragma once

// The mistakes that the self-test can plant, on the device and on the host.
#define FOR_EACH_PLANT(X) \
  X(nothing)              \
  X(write_past_end)       \
  X(write_before_start)   \
  X(read_far_past_end)    \
  X(misaligned_vector)    \
  X(shared_overrun)       \
  X(unwritten_shared)     \
  X(read_before_write)    \
  X(write_before_read)    \
  X(divergent_shuffle)    \
  X(partial_barrier)      \
  X(endless_wait)         \
  X(missing_synchronize)  \
  X(missing_event_wait)   \
  X(use_after_free)       \
  X(no_context) X(other_gpu) X(block_above_bounds) X(pitch_above_maximum)

enum class Plant {
#define ENUMERATOR(name) name,
  FOR_EACH_PLANT(ENUMERATOR)
};

constexpr unsigned kThreads = 256;
constexpr unsigned kBlockItems = 4 * kThreads;

struct SumJob {
  const unsigned* items;
  unsigned* sums;
  Plant plant;
};
