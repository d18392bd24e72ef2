// What tests can count, and make go wrong. Its twin is tests/trials/stand_in/probe.rs.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "result.h"

namespace stand_in {

struct Census {
  uint64_t calls;
  uint64_t waits;     // Calls that may block until the GPU catches up.
  uint64_t requests;  // For memory that no pool held already.
  uint64_t mistakes;  // Failures that only a wrong program can meet, such as a double free.
  uint64_t live;      // Allocations, handles and references to contexts.
};

// Where `pretended` keeps the driver's version. The other keys are device attributes.
constexpr int kDriverVersion = 0;

struct Probe {
  Census census = {};
  size_t memory_limit = SIZE_MAX;
  std::map<int, int> pretended;

  // The planned failure comes when this many more calls have begun with `doomed_prefix`.
  uint64_t countdown = 0;
  std::string doomed_prefix;
  CUresult doom = CUDA_SUCCESS;

  // Counts a call, and throws if it is the one to fail.
  void see_call(std::string_view name);

  int value_of(int key, int usual) const {
    return pretended.contains(key) ? pretended.at(key) : usual;
  }
};

inline Probe& probe = *new Probe;

}  // namespace stand_in
