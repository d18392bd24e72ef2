#include "heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "result.h"

namespace stand_in {
namespace {

// Addresses are handed out in rotation from one reservation. So a freed one stays unmapped for a
// long time, and freed neighbours merge back into a single mapping.
constexpr size_t kArenaSize = size_t{128} << 30;
constexpr size_t kAlignment = 256;
constexpr size_t kPoisonFileSize = 4 << 20;

const size_t kPageSize = sysconf(_SC_PAGESIZE);

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

void require_host(bool succeeded) {
  require(succeeded, CUDA_ERROR_OUT_OF_MEMORY, "the host is out of memory or of mappings");
}

char* reserve(char* at, size_t size) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
  void* pages = mmap(at, size, PROT_NONE, flags, -1, 0);
  require_host(pages != MAP_FAILED);
  return static_cast<char*>(pages);
}

int create_poison_file() {
  const std::string poison(kPoisonFileSize, kPoison);
  const int file = memfd_create("serrate stand-in poison", MFD_CLOEXEC);
  require_host(file >= 0 && write(file, poison.data(), poison.size()) == ssize_t{kPoisonFileSize});
  return file;
}

// Copy-on-write views of one file, so that a huge allocation costs nothing until it is written.
void map_poisoned(char* pages, size_t size) {
  static const int file = create_poison_file();
  const int populate = size <= kPoisonFileSize ? MAP_POPULATE : 0;
  for (size_t done = 0; done < size; done += kPoisonFileSize) {
    require_host(mmap(pages + done, std::min(kPoisonFileSize, size - done), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE | populate, file, 0) != MAP_FAILED);
  }
}

bool is_poison(const char* begin, const char* end) {
  return begin == end || (static_cast<unsigned char>(*begin) == kPoison &&
                          std::memcmp(begin, begin + 1, end - begin - 1) == 0);
}

}  // namespace

void Allocation::check_margins() const {
  const auto fail = [&](const std::string& side) {
    throw Failure{CUDA_ERROR_ILLEGAL_ADDRESS,
                  "write " + side + " of an allocation of " + std::to_string(size) + " bytes"};
  };
  if (!is_poison(pages_begin, data)) fail("before the start");
  if (!is_poison(data + size, pages_end)) fail("past the end");
}

// Finds room for `span` bytes with a guard page on either side.
char* Heap::next_gap(size_t span) {
  if (!arena_) cursor_ = arena_ = reserve(nullptr, kArenaSize);
  for (int laps = 0; laps < 2;) {
    const auto next = allocations_.lower_bound(cursor_);
    const bool last = next == allocations_.end();
    const size_t room = (last ? arena_ + kArenaSize : next->first) - cursor_;
    if (room >= span + 2 * kPageSize) return cursor_ + kPageSize;
    cursor_ = last ? arena_ : next->second.pages_end;
    laps += last;
  }
  throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
}

Allocation& Heap::allocate(size_t size) {
  const size_t span = round_up(size, kPageSize);
  char* const pages = next_gap(span);
  map_poisoned(pages, span);
  cursor_ = pages + span;
  bytes_ += size;
  return allocations_[pages] = {cursor_ - round_up(size, kAlignment), size, pages, cursor_};
}

void Heap::release(const Allocation& allocation) {
  char* const pages = allocation.pages_begin;
  reserve(pages, allocation.pages_end - pages);
  bytes_ -= allocation.size;
  allocations_.erase(pages);
}

void Heap::clear() {
  while (!allocations_.empty()) release(allocations_.begin()->second);
}

Allocation* Heap::find(const void* begin, size_t size) {
  const auto after = allocations_.upper_bound(static_cast<const char*>(begin));
  if (after == allocations_.begin()) return nullptr;
  Allocation& nearest = std::prev(after)->second;
  const size_t offset =
      reinterpret_cast<uintptr_t>(begin) - reinterpret_cast<uintptr_t>(nearest.data);
  return offset <= nearest.size && size <= nearest.size - offset ? &nearest : nullptr;
}

size_t Heap::unfreed_count() const {
  return std::ranges::count_if(allocations_, [](auto& entry) { return !entry.second.free_queued; });
}

}  // namespace stand_in
