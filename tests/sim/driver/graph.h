#pragma once

#include <deque>

#include "stream.h"

namespace stand_in {

// A graph or an instance of one. Only chains are supported, and a node's handle is its address.
struct Graph {
  std::deque<Work> nodes;
};

}  // namespace stand_in
