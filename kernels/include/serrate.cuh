// serrate's arrays and containers, as your own kernels see them. It includes nothing, and needs
// C++17 under nvcc or NVRTC.
//
//   extern "C" __global__ void scale(serrate::Ragged<float> data, float by) {
//     for (auto i : serrate::grid_stride(data.rows()))
//       for (size_t j = 0; j < data.len(i); j++) data[i][j] *= by;
//   }
//
// Each parameter is a handle: a few words, passed by value, that serve for one launch.
//
//   Rust passes                 The kernel takes
//   &mut an array or a view     Ragged<T>, Pitched<T> or Flat<T>
//   &an array or a view         Ragged<const T>, Pitched<const T> or Flat<const T>
//   &mut GrowableRows           Pusher<T>, Popper<T> or Stacks<T>
//   &mut AppendedRows           Appender<T>
//   &mut Arena                  Arena<T>
//
// An index out of range is undefined, as in C. Define SERRATE_CHECKED before including this, and
// the access goes nowhere and the launch returns an error that names the row and the position.
#pragma once

#define SERRATE_INLINE __device__ __forceinline__

namespace serrate {

namespace detail {
SERRATE_INLINE unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
}  // namespace detail

// The numbers of a range that fall to this thread. See `grid_stride`.
class Stride {
 public:
  SERRATE_INLINE Stride(size_t first, size_t end, size_t step)
      : at_(first), end_(end), step_(step) {}

  SERRATE_INLINE Stride begin() const { return *this; }
  SERRATE_INLINE Stride end() const { return *this; }
  SERRATE_INLINE size_t operator*() const { return at_; }
  SERRATE_INLINE void operator++() { at_ += step_; }
  SERRATE_INLINE bool operator!=(const Stride&) const { return at_ < end_; }

 private:
  size_t at_, end_, step_;
};

// `for (auto i : grid_stride(begin, end))` gives each number to one thread, whatever the grid.
SERRATE_INLINE Stride grid_stride(size_t begin, size_t end) {
  const size_t block = (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const size_t blocks = size_t(gridDim.z) * gridDim.y * gridDim.x;
  const unsigned threads = blockDim.z * blockDim.y * blockDim.x;
  return {begin + block * threads + detail::thread_in_block(), end, blocks * threads};
}

SERRATE_INLINE Stride grid_stride(size_t end) { return grid_stride(0, end); }

// Nothing in here is for users, and it may change. Constants are in lower case, clear of macros.
namespace detail {

using u64 = unsigned long long;

template <class T>
struct Exactly {
  using Type = T;
};

template <class T>
SERRATE_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}

// The first access of a launch that was out of range.
struct Fault {
  enum Kind : u64 { no_fault, bad_row, bad_position };
  u64 kind, row, position, first, count;
};

#ifdef SERRATE_CHECKED
static __device__ Fault fault;

// Whether an index is among the `count` from `first` on.
SERRATE_INLINE bool check(Fault access) {
  const u64 index = access.kind == Fault::bad_row ? access.row : access.position;
  if (index - access.first < access.count) return true;
  if (atomicCAS(&fault.kind, Fault::no_fault, access.kind) == Fault::no_fault) fault = access;
  return false;
}

// Where an access out of range goes.
template <class T>
static __device__ __align__(256) char nowhere[sizeof(T)];

template <class T>
SERRATE_INLINE T& element(T* values, size_t row, size_t position, size_t first, size_t len) {
  return check({Fault::bad_position, row, position, first, len}) ? values[position - first]
                                                                 : *(T*)nowhere<T>;
}

SERRATE_INLINE bool has_row(size_t row, size_t first, size_t rows) {
  return check({Fault::bad_row, row, 0, first, rows});
}
#else
template <class T>
SERRATE_INLINE T& element(T* values, size_t, size_t position, size_t first, size_t) {
  return values[position - first];
}

SERRATE_INLINE bool has_row(size_t, size_t, size_t) { return true; }
#endif

// A launch checks its arguments by their sizes, so each kind of handle has a size of its own. This
// makes a writable one a word longer.
template <class T>
class Access {
  u64 writable_ = 0;
};
template <class T>
class Access<const T> {};

// In the balanced loop a thread takes a stripe: 16 elements that lie 32 apart, within a band.
constexpr unsigned lanes = 32, stripe_len = 16, band_len = lanes * stripe_len;

// The work plan of a ragged array says which rows end in each tile of this many elements.
constexpr unsigned tile_len = 4096;

SERRATE_INLINE Stride stripes(size_t elements) {
  return grid_stride((elements + band_len - 1) / band_len * lanes);
}

SERRATE_INLINE size_t first_of(size_t stripe) { return stripe / lanes * band_len + stripe % lanes; }

// A functor may write anywhere, so the compiler cannot load one element before it has finished the
// last. The stripes of a band therefore first fetch it to the L2 cache, a piece each.
SERRATE_INLINE void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// The same address, but new to the compiler, which would otherwise work it out again for each use.
template <class T>
SERRATE_INLINE T* opaque(T* address) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(address));
#endif
  return address;
}

// The first row from `row` on that ends after `slot`, as row `last` does. It is seldom far, but any
// number of empty rows may lie in between.
SERRATE_INLINE unsigned seek(const unsigned short* ends, unsigned row, unsigned last,
                             unsigned slot) {
  constexpr unsigned few = 16, longest_step = 1 << 28;  // which cannot wrap a row's number
  const auto can_skip = [&](unsigned step) {
    return __ldg(ends + lesser(row + (step - 1), last)) <= slot;
  };
  if (can_skip(few)) {
    unsigned step = few;
#pragma unroll 1
    do {
      row += step;
    } while (can_skip(step = lesser(2 * step, longest_step)));
#pragma unroll 1
    while (step > few) row += can_skip(step /= 2) ? step : 0;
  }
#pragma unroll
  for (unsigned step = few / 2; step > 0; step /= 2) row += can_skip(step) ? step : 0;
  return row;
}

// As `atomicAdd`, but with one atomic for all the lanes of a warp that come together.
SERRATE_INLINE u64 add_together(u64* counter, unsigned n) {
  const unsigned peers = __match_any_sync(__activemask(), u64(counter));
  const unsigned lane = thread_in_block() % lanes, leader = __ffs(peers) - 1;
  u64 before = 0, total = 0;
  for (u64 weight = 1; __any_sync(peers, n); n /= 2, weight *= 2) {
    const unsigned odd = __ballot_sync(peers, n % 2) & peers;
    before += weight * __popc(odd & ((1u << lane) - 1));
    total += weight * __popc(odd);
  }
  return before + __shfl_sync(peers, lane == leader ? atomicAdd(counter, total) : 0, leader);
}

}  // namespace detail

// Adds to an element in one step, and returns what it was. For floats and for integers of 32 or 64
// bits. Threads arrive in any order, so a float's last bits may differ from run to run.
template <class T>
SERRATE_INLINE T atomic_add(T& element, typename detail::Exactly<T>::Type value) {
  if constexpr (sizeof(T) == 8 && T(0.5) == 0) {
    return T(atomicAdd(reinterpret_cast<detail::u64*>(&element), detail::u64(value)));
  } else {
    return atomicAdd(&element, value);
  }
}

// One row: what `data[i]` gives. It works in a range-for.
template <class T>
class Row {
 public:
  // `number` is what an error calls it.
  SERRATE_INLINE Row(T* values, size_t len, size_t number = 0)
      : values_(values), len_(len), number_(number) {}

  SERRATE_INLINE size_t len() const { return len_; }
  SERRATE_INLINE T* begin() const { return values_; }
  SERRATE_INLINE T* end() const { return values_ + len_; }

  SERRATE_INLINE T& operator[](size_t position) const {
    return detail::element(values_, number_, position, 0, len_);
  }

 private:
  T* values_;
  size_t len_, number_;
};

// A vector. It works in a range-for.
template <class T>
class Flat : detail::Access<T> {
 public:
  SERRATE_INLINE size_t len() const { return len_; }
  SERRATE_INLINE T* begin() const { return values_; }
  SERRATE_INLINE T* end() const { return values_ + len_; }

  // The number of the first element: 0, unless Rust passed it through `numbered_from`.
  SERRATE_INLINE size_t first() const { return first_; }

  SERRATE_INLINE T& operator[](size_t number) const {
    return detail::element(values_, 0, number, first_, len_);
  }

  // As `Ragged::for_each`. A vector is a single row, so `row` is 0.
  template <class Visit>
  SERRATE_INLINE void for_each(Visit visit) const {
    using namespace detail;
    for (const size_t stripe : stripes(len_)) {
      prefetch(values_ + stripe * stripe_len);
      const size_t first = first_of(stripe), end = lesser(first + band_len, len_);
      for (size_t at = first; at < end; at += lanes) visit(size_t(0), first_ + at, values_[at]);
    }
  }

 private:
  size_t first_;
  T* values_;
  size_t len_;
};

// What ragged and pitched arrays have in common.
template <class T>
class RowTable : detail::Access<T> {
 public:
  SERRATE_INLINE size_t rows() const { return rows_; }

  // The number of the first row: 0, unless Rust passed the array through `numbered_from`.
  SERRATE_INLINE size_t first() const { return first_; }

  // The plain `T**`, for code that wants one. It starts at 0, and nothing checks it. Do not change
  // its pointers.
  SERRATE_INLINE T** table() const { return table_; }

 protected:
  SERRATE_INLINE bool has(size_t row) const { return detail::has_row(row, first_, rows_); }

  size_t first_;
  T** table_;
  size_t rows_;
};

// A rectangle whose rows lie a pitch apart.
template <class T>
class Pitched : public RowTable<T> {
 public:
  SERRATE_INLINE size_t width() const { return width_; }
  SERRATE_INLINE size_t pitch_bytes() const { return pitch_bytes_; }
  SERRATE_INLINE size_t elements() const { return this->rows_ * width_; }
  SERRATE_INLINE size_t len(size_t row) const { return this->has(row) ? width_ : 0; }

  SERRATE_INLINE Row<T> operator[](size_t row) const {
    return {start_of(row - this->first_), len(row), row};
  }

  // As `Ragged::for_each`.
  template <class Visit>
  SERRATE_INLINE void for_each(Visit visit) const {
    using namespace detail;
    for (const size_t stripe : stripes(elements())) {
      prefetch(start_of(stripe * stripe_len / width_) + stripe * stripe_len % width_);
      const size_t first = first_of(stripe), end = lesser(first + band_len, elements());
      const unsigned rows_a_step = lanes / unsigned(lesser<size_t>(width_, lanes + 1));
      size_t row = first / width_, position = first % width_;
      for (size_t at = first; at < end; at += lanes) {
        visit(this->first_ + row, position, start_of(row)[position]);
        row += rows_a_step;
        position += lanes - rows_a_step * width_;
        if (position >= width_) row++, position -= width_;
      }
    }
  }

 private:
  SERRATE_INLINE T* start_of(size_t row) const { return (T*)(base_ + row * pitch_bytes_); }

  char* base_;
  size_t pitch_bytes_, width_;
};

// Rows of any lengths.
template <class T>
class Ragged : public RowTable<T> {
 public:
  SERRATE_INLINE size_t elements() const { return elements_; }

  SERRATE_INLINE size_t len(size_t row) const {
    const detail::u64* bounds = offsets_ + (row - this->first_);
    return this->has(row) ? __ldg(bounds + 1) - __ldg(bounds) : 0;
  }

  SERRATE_INLINE Row<T> operator[](size_t row) const {
    return {this->has(row) ? start_of(row - this->first_) : nullptr, len(row), row};
  }

  // The balanced loop: calls `visit(size_t row, size_t position, T& element)` once for every
  // element, and gives each thread as many, whatever the rows' lengths. Every thread of the grid
  // must call it. Any grid works, and `Grid::balanced` is the quickest.
  template <class Visit>
  SERRATE_INLINE void for_each(Visit visit) const {
    for (const size_t stripe : detail::stripes(elements_)) {
      packed_ ? walk<true>(stripe, visit) : walk<false>(stripe, visit);
    }
  }

 private:
  // On short rows the count of instructions sets the speed, so each placement has its own loop.
  template <bool packed, class Visit>
  SERRATE_INLINE void walk(size_t stripe, Visit& visit) const {
    using namespace detail;
    if (packed) prefetch(packed_ + stripe * stripe_len);
    const size_t tile = first_of(stripe) / tile_len, tile_begin = tile * tile_len;
    const size_t first_row = __ldg(first_rows_ + tile);
    const unsigned rows = unsigned(__ldg(first_rows_ + tile + 1) - first_row);
    const unsigned short* ends = opaque(ends_ + first_row);
    const unsigned piece = unsigned(stripe * stripe_len % tile_len);
    if (piece < rows) prefetch(ends + piece);

    // Slots and rows count from the tile's first. Row `rows` is the one left open at its end.
    unsigned slot = first_of(stripe) % tile_len, row = 0;
    unsigned row_end = rows ? __ldg(ends) : tile_len;
    long long row_begin = __ldg(offsets_ + first_row) - tile_begin;
    const unsigned last_end = rows ? __ldg(ends + rows - 1) : 0;
    const unsigned end = unsigned(lesser<size_t>(slot + band_len, elements_ - tile_begin));
#pragma unroll 1
    for (; slot < end; slot += lanes) {
      if (slot >= row_end && slot < last_end) {
        row = seek(ends, row + 1, rows - 1, slot);
        row_begin = __ldg(ends + row - 1), row_end = __ldg(ends + row);
      } else if (slot >= row_end) {
        row = rows, row_begin = last_end, row_end = tile_len;
      }
      const size_t position = slot - row_begin;
      T& element = packed ? (packed_ + tile_begin)[slot] : start_of(first_row + row)[position];
      visit(this->first_ + first_row + row, position, element);
    }
  }

  SERRATE_INLINE T* start_of(size_t row) const {
    return (T*)__ldg((const detail::u64*)this->table_ + row);
  }

  const detail::u64* offsets_;
  size_t elements_;
  T* packed_;                      // all the values, if no gap parts them
  const detail::u64* first_rows_;  // the first row that ends in each tile
  const unsigned short* ends_;     // where each row ends within its tile
};

// Rows that grow, each up to its own capacity. A kernel takes them as one of three handles, and
// only once, so no launch can push and pop without a lock.
template <class T>
class GrowableRows {
 public:
  SERRATE_INLINE size_t rows() const { return rows_; }

  SERRATE_INLINE size_t capacity(size_t row) const {
    return has(row) ? __ldg(offsets_ + row + 1) - __ldg(offsets_ + row) : 0;
  }

 protected:
  SERRATE_INLINE bool has(size_t row) const { return detail::has_row(row, 0, rows_); }

  SERRATE_INLINE T& slot(size_t row, size_t position) const {
    return values_[__ldg(offsets_ + row) + position];
  }

  // Writes `value` if the row has such a position, and counts a refusal if not.
  SERRATE_INLINE bool place(size_t row, size_t position, const T& value) const {
    const bool fits = position < capacity(row);
    if (fits) {
      slot(row, position) = value;
    } else {
      atomicAdd(refusals_ + row, 1ull);
    }
    return fits;
  }

  T* values_;
  const detail::u64* offsets_;
  detail::u64 *lengths_, *refusals_;
  size_t rows_;
};

// Any thread may push to any row, for the price of one atomic.
template <class T>
class Pusher : public GrowableRows<T> {
 public:
  // False if the row is full. The host learns of that too.
  SERRATE_INLINE bool push(size_t row, const T& value) const {
    if (!this->has(row)) return false;
    if (this->place(row, atomicAdd(this->lengths_ + row, 1ull), value)) return true;
    atomicAdd(this->lengths_ + row, ~0ull);
    return false;
  }
};

// Any thread may pop from any row, for the price of one atomic.
template <class T>
class Popper : public GrowableRows<T> {
 public:
  // Moves the row's last value into `value`. False if the row is empty.
  SERRATE_INLINE bool pop(size_t row, T& value) const {
    if (!this->has(row)) return false;
    const long long length = atomicAdd(this->lengths_ + row, ~0ull);
    if (length > 0) {
      value = this->slot(row, length - 1);
    } else {
      atomicAdd(this->lengths_ + row, 1ull);
    }
    return length > 0;
  }
};

// Any thread may push to and pop from any row, in any mix. Each call locks its row, so threads
// that meet at one take turns.
template <class T>
class Stacks : public GrowableRows<T> {
 public:
  // As `Pusher::push`.
  SERRATE_INLINE bool push(size_t row, const T& value) const {
    return locked(row,
                  [&](detail::u64 length) { return length + this->place(row, length, value); });
  }

  // As `Popper::pop`. Another thread may push to an empty row a moment later.
  SERRATE_INLINE bool pop(size_t row, T& value) const {
    return locked(row, [&](detail::u64 length) {
      if (length > 0) value = this->slot(row, --length);
      return length;
    });
  }

 private:
  // Sets the row's length to `change(length)`, and says whether that differs.
  template <class Change>
  SERRATE_INLINE bool locked(size_t row, Change change) const {
    constexpr detail::u64 lock_bit = 1ull << 63;
    constexpr unsigned longest_nap_ns = 1 << 16;
    if (!this->has(row)) return false;
    for (unsigned nap = 64;; nap = detail::lesser(2 * nap, longest_nap_ns)) {
      const detail::u64 length = atomicOr(this->lengths_ + row, lock_bit);
      if (length < lock_bit) {
        __threadfence();
        const detail::u64 changed = change(length);
        __threadfence();
        atomicExch(this->lengths_ + row, changed);
        return changed != length;
      }
      __nanosleep(nap);
    }
  }
};

// The index of no element of an arena: the end of a list, or a refused allocation.
constexpr unsigned none = ~0u;

// Memory that kernels take as they need it. It starts as zeros, and is freed all at once.
template <class T>
class Arena {
 public:
  SERRATE_INLINE size_t capacity() const { return capacity_; }

  // The first of `n` neighbouring elements, or `none` if there is no room. The host learns of that
  // too. `owner` is the row that they go to, if the host downloads them by owner.
  SERRATE_INLINE unsigned allocate_index(size_t n, size_t owner = 0) const {
    n = detail::lesser<size_t>(n, none);  // so that no request can wrap the count
    const size_t first = detail::add_together(counts_, unsigned(n));
    if (first + n <= capacity_) {
      if (n > 0) owners_[first] = unsigned(detail::lesser<size_t>(owner, none - 1)) + 1;
      return unsigned(first);
    }
    if (first <= capacity_) counts_[1] = first;
    return none;
  }

  // The same as a pointer, aligned for `T`, or null. It holds until the arena is reset or grown.
  SERRATE_INLINE T* allocate(size_t n, size_t owner = 0) const {
    return pointer_to(allocate_index(n, owner));
  }

  SERRATE_INLINE T& operator[](unsigned index) const {
    return detail::element(values_, 0, index, 0, capacity_);
  }

  // Between the two, `none` and null stand for each other.
  SERRATE_INLINE T* pointer_to(unsigned index) const {
    return index == none ? nullptr : values_ + index;
  }

  SERRATE_INLINE unsigned index_of(const T* pointer) const {
    return pointer ? unsigned(pointer - values_) : none;
  }

 private:
  T* values_;
  size_t capacity_;
  unsigned* owners_;         // one more than the owner where an allocation starts, and 0 elsewhere
  detail::u64* counts_;      // the elements asked for, and those given before the first refusal
  detail::u64 own_size_[6];  // see `detail::Access`
};

// Rows that share one capacity. Any thread may push to any row.
template <class T>
class Appender {
 public:
  SERRATE_INLINE size_t rows() const { return rows_; }

  // False if the pool is full. The host learns of that too.
  SERRATE_INLINE bool push(size_t row, const T& value) const {
    if (!detail::has_row(row, 0, rows_)) return false;
    const unsigned index = pool_.allocate_index(1, row);
    if (index != none) pool_[index] = value;
    return index != none;
  }

 private:
  Arena<T> pool_;
  size_t rows_;
};

}  // namespace serrate

#ifdef SERRATE_CHECKED
// The host knows a checked module by this kernel, and runs it after each launch.
extern "C" __global__ void serrate_take_fault(serrate::detail::Fault* out) {
  *out = serrate::detail::fault;
  serrate::detail::fault = {};
}
#endif

#undef SERRATE_INLINE
