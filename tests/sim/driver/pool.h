#pragma once

#include <algorithm>
#include <cstdint>

namespace stand_in {

// Only the accounts of a memory pool. No memory is reused, so that stale pointers always fault.
struct Pool {
  uint64_t release_threshold = 0;
  uint64_t used = 0, used_high = 0;
  uint64_t reserved = 0, reserved_high = 0;

  void take(uint64_t bytes) {
    used += bytes;
    reserved = std::max(reserved, used);
    used_high = std::max(used_high, used);
    reserved_high = std::max(reserved_high, reserved);
  }

  void trim_to(uint64_t bytes) { reserved = std::clamp(bytes, used, reserved); }
};

}  // namespace stand_in
