// The first stage of a sort. Rows are cut, from their starts, into runs of at most TILE elements,
// and a block sorts the runs that end in its tile.
//
// A run goes to a team of 2^n threads, the fewest whose registers hold it. The block lists its runs
// by that `n`, their class, so that the threads of a warp all take the same steps.
#pragma once
#include "../common/load.cuh"
#include "team.cuh"

namespace serrate {

constexpr u32 CLASSES = 9;
static_assert(1 << (CLASSES - 1) == THREADS);

// The run of a row that ends at position `end`.
struct Run {
  u64 row, row_begin, row_length;
  u64 end;

  INLINE u32 size() const { return end ? u32(end - 1) % TILE + 1 : 0; }
};

// The runs that end in a tile: the last of each row that ends there, and perhaps one that holds the
// first slot and is not its row's last. The whole block must construct it. A thread holds up to
// KEYS_EACH keys.
template <u32 KEYS_EACH>
class RunLists {
 public:
  INLINE explicit RunLists(const Tile& tile, bool skips_long_rows)
      : tile(tile), is_mostly_empty(tile.rows > MOST_BLOCK_ROWS) {
    if (threadIdx.x < CLASSES) counts()[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x == THREADS - 1 && tile.shape.longest > TILE && !skips_long_rows) {
      const Run run = named(INNER);
      if (run.end < run.row_length) add(INNER, CLASSES - 1);
    }
    const u32 names = is_mostly_empty ? tile.size : tile.rows;
#pragma unroll 1
    for (u32 name = threadIdx.x; name - lane_id() < names; name += THREADS) {
      const Run run = name < names && is_named(name) ? named(name) : Run{};
      enlist(name, skips_long_rows && run.row_length > TILE ? 0 : run.size());
    }
    __syncthreads();
  }

  // A bit for each class that has runs.
  INLINE u32 classes() const {
    return __ballot_sync(ALL_LANES, lane_id() < CLASSES && count(lane_id()));
  }

  INLINE u32 count(u32 run_class) const { return counts()[run_class]; }
  INLINE Run get(u32 run_class, u32 i) const { return named(list(run_class)[i]); }

 private:
  // A run is listed by a 16-bit name. That of a row's last run is the row's number, or its last
  // slot if the tile has over MOST_BLOCK_ROWS rows. INNER names the one run that is not a row's
  // last.
  static constexpr u32 INNER = 0xFFFF;

  INLINE bool is_named(u32 name) const {
    if (!is_mostly_empty) return true;
    const u32 row = tile.search(name);
    return row < tile.rows && tile.end_of(row) == name + 1;
  }

  INLINE Run named(u32 name) const {
    const u32 local = name == INNER     ? leading_row(tile)
                      : is_mostly_empty ? tile.search(name)
                                        : name;
    const u64 row = tile.first_row + local;
    if (local && name != INNER) {
      const u32 begin = tile.end_of(local - 1), length = tile.end_of(local) - begin;
      return {row, tile.begin + begin, length, length};
    }
    const u64 begin = tile.shape.begin_of(row), length = tile.shape.length_of(row);
    return {row, begin, length, name == INNER ? ((tile.begin - begin) / TILE + 1) * TILE : length};
  }

  // Runs of class 0 can be many, so a warp lists its own with one atomic.
  INLINE void enlist(u32 name, u32 size) {
    const bool small = size > 0 && size <= KEYS_EACH;
    const u32 smalls = __ballot_sync(ALL_LANES, small);
    u32 first = 0;
    if (lane_id() == 0 && smalls) first = atomicAdd(counts(), __popc(smalls));
    first = shuffle(first, 0);
    if (small) list(0)[first + __popc(smalls & ((1u << lane_id()) - 1))] = name;
    if (size > KEYS_EACH) add(name, 32 - __clz((size - 1) / KEYS_EACH));
  }

  INLINE void add(u32 name, u32 run_class) {
    list(run_class)[atomicAdd(counts() + run_class, 1)] = name;
  }

  static INLINE u32* counts() {
    __shared__ u32 counts[CLASSES];
    return counts;
  }

  // Runs above class 0 fill more than half their teams, so each class's list needs half the room of
  // the one below.
  static INLINE u16* list(u32 run_class) {
    __shared__ u16 names[2 * THREADS + TILE];
    return names + (2 * THREADS >> run_class);
  }

  const Tile& tile;
  const bool is_mostly_empty;
};

// Each group of LANES lanes stores columns `first..first + LANES` of its own lines of the exchange.
// For each line, `targets` has where it goes, and `counts` how many of its keys are not padding.
template <u32 LANES, class T>
INLINE void store_columns(u32 first, T* const* targets, const u8* counts, const Codec<T>& codec) {
  using Exchange = Exchange<KeyOf<T>>;
  const u32 column = first + threadIdx.x % LANES, top = threadIdx.x / LANES * LANES;
  struct alignas(LANES) Counts : Array<u8, LANES> {};
  const Counts kept = *(const Counts*)(counts + top);
#pragma unroll
  for (u32 k = 0; k < LANES; k++) {
    const T value = codec.decode(Exchange::line(top)[Exchange::offset(k) + column]);
    store_below(column, kept[k], targets[top + top / CHUNK * 2 + k] + column, value);
  }
}

// Writes the first `count` of each thread's keys to its `target`.
template <class T>
INLINE void store_keys(const ThreadKeys<KeyOf<T>>& own, T* target, u32 count,
                       const Codec<T>& codec) {
  alignas(u128) __shared__ T* targets[THREADS + THREADS / CHUNK * 2];
  alignas(u128) __shared__ u8 counts[THREADS];
  targets[threadIdx.x + threadIdx.x / CHUNK * 2] = target;
  counts[threadIdx.x] = count;
  own.write_line();
  __syncwarp();
  if (own.size >= CHUNK) store_columns<CHUNK>(0, targets, counts, codec);
  if (own.size != CHUNK) store_columns<COLUMN>(own.size & CHUNK, targets, counts, codec);
  __syncwarp();
}

// Where a run's row would start, in the buffer that takes the run.
template <class T>
INLINE T* row_start(const Shape& shape, const Run& run, const TileRange<T>& to) {
  if (shape.longest <= TILE) return to.out.row(run.row, run.row_begin);
  const Span part = to.part_of({run.row_begin, run.row_length});
  return to.place(run.row, part, TILE) - (part.begin - run.row_begin);
}

template <class T>
INLINE void sort_runs(const Shape& shape, const Rows<const T>& from, const TileRange<T>& to,
                      const Codec<T>& codec) {
  prefetch_values(shape, to.first_tile + blockIdx.x, from);
  const Tile tile(shape, to.first_tile + blockIdx.x);
  tile.prefetch_plan();
  const RunLists<most_thread_keys<KeyOf<T>>> lists(tile, sizeof(T) == 1 && !to.spare);
  const T padding = codec.decode(codec.LAST);

  // The warps take the runs in rotation, going on from one class to the next. For teams wider than
  // a warp, the whole block goes together.
  u32 turn = threadIdx.x;
#pragma unroll 1
  for (u32 classes = lists.classes(); classes;) {
    const u32 run_class = 31 - __clz(classes), team = 1 << run_class, runs = lists.count(run_class);
    classes -= team;
    const u32 together = team > WARP ? THREADS : WARP;
    const u32 threads = (runs * team + together - 1) & -together;
#pragma unroll 1
    for (; turn < threads; turn += THREADS) {
      const u32 i = turn >> run_class, member = turn & (team - 1);
      const Run run = lists.get(run_class, lesser(i, runs - 1));
      const u32 size = i < runs ? run.size() : 0;
      const u64 first = run.end - size;

      // Any order will do, so neighbouring threads read neighbouring values.
      const T* source = from.row(run.row, run.row_begin) + first + member;
      const u32 count = (size + team - 1 - member) >> run_class;
      ThreadKeys<KeyOf<T>> own((size + team - 1) >> run_class);
      own.each([&](u32 k) {
        own.keys[k] = padding;
        load_below(k, count, offset_bytes(source, u64(team) * (k * u32(sizeof(T)))), own.keys[k]);
      });
      T* target = row_start(shape, run, to) + first;
      const u32 before = lesser(member * own.size, size);
      own.each([&](u32 k) { own.keys[k] = codec.encode(own.keys[k]); });
      own.sort(team);
      store_keys(own, target + before, lesser(size - before, own.size), codec);
    }
    turn -= threads;
  }
}

}  // namespace serrate
