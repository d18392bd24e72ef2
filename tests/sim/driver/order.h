// The order in which blocks, warps and lanes take their turns. A correct kernel cannot tell.
#pragma once

#include <cstdint>
#include <numeric>
#include <string_view>

#include "result.h"

namespace stand_in {

enum class Order { kForward, kReversed, kShuffled };

inline Order order = Order::kForward;

inline void choose_order(const char* setting) {
  const std::string_view name = setting ? setting : "forward";
  if (name == "forward") {
    order = Order::kForward;
  } else if (name == "reversed") {
    order = Order::kReversed;
  } else if (name == "shuffled") {
    order = Order::kShuffled;
  } else {
    throw Failure{CUDA_ERROR_INVALID_VALUE,
                  "SERRATE_SIM_ORDER must be forward, reversed or shuffled"};
  }
}

// The seed is fixed, so a single-threaded program fails the same way every time.
inline uint64_t random_below(uint64_t bound) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return static_cast<unsigned __int128>(state) * bound >> 64;
}

// Visits each of `0..count` once. A stride coprime to `count` permutes them without a table.
class Turns {
 public:
  explicit Turns(uint64_t count) : count_(count) {
    if (order == Order::kReversed) {
      first_ = stride_ = count - 1;
    } else if (order == Order::kShuffled) {
      first_ = random_below(count);
      do stride_ = random_below(count);
      while (std::gcd(stride_, count) != 1);
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (uint64_t left = count_, index = first_; left > 0; --left) {
      visit(index);
      index += stride_;
      if (index >= count_) index -= count_;
    }
  }

 private:
  uint64_t count_, first_ = 0, stride_ = 1;
};

}  // namespace stand_in
