// Holds the stream back while the host queues work to be timed, so that launching is not counted.
#include "../common/types.cuh"

UNTYPED_KERNEL(hold_stream, 1)(u64 cycles) {
  const u64 start = clock64();
  while (u64(clock64()) - start < cycles) {
  }
}
