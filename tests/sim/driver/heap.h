// Device memory, laid out so that stray accesses are noticed:
//
//   | guard page | margin | data, aligned to 256 | margin under 256 bytes | guard page |
//
// Margins and fresh data hold the poison byte. Guard pages and freed memory fault when touched.
#pragma once

#include <cstddef>
#include <map>
#include <memory>

#include "pool.h"

namespace stand_in {

// Reads as NaN, as -1 and as an impossible offset.
constexpr unsigned char kPoison = 0xff;

struct Allocation {
  char* data;
  size_t size;
  char* pages_begin;
  char* pages_end;
  std::shared_ptr<Pool> pool = {};
  bool free_queued = false;

  // Throws if a margin has been written to.
  void check_margins() const;
};

class Heap {
 public:
  Allocation& allocate(size_t size);
  void release(const Allocation& allocation);
  void clear();

  // The allocation that holds all of the range, if there is one.
  Allocation* find(const void* begin, size_t size);

  size_t bytes() const { return bytes_; }
  size_t unfreed_count() const;

 private:
  char* next_gap(size_t span);

  char* arena_ = nullptr;
  char* cursor_ = nullptr;
  size_t bytes_ = 0;
  std::map<const char*, Allocation> allocations_;  // By `pages_begin`.
};

}  // namespace stand_in
