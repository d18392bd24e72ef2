// Rows too long for a warp. Each is cut into pieces, a warp takes each piece, and every outermost
// loop is a launch of its own, since what follows needs all of its pieces' folds.
#pragma once
#include "teams.cuh"

namespace serrate {

struct alignas(16) Piece {
  u64 row;
  u32 first;  // the row's first piece
  u16 count;  // of the row's pieces
};

// How the rows are shared out. The twin of src/program/fused/sharing.rs.
struct Sharing {
  u64 rows;
  u64 rows_per_warp;
  u64 room;     // for pieces
  u64 stage;    // the number of the loop to run, among those that a row comes to
  u32* counts;  // the number of pieces listed, and then a counter for each, for `is_last_of`
  Piece* pieces;
  uint4* folds;  // `room` states for each fold, one for each piece: see `merge_runs`
};

// A warp runs the program from its start: it looks up the loops that are done, does its piece of
// the next, and stops.
class PieceTeam : public Team<u64> {
 public:
  // A row's pieces are merged in groups, and then the groups are, so that no warp has many to read.
  static constexpr u32 EACH_LANE = 4, GROUP = EACH_LANE * WARP;

  INLINE PieceTeam(const Sharing& sharing, u32 number, u32 loops)
      : Team(WARP), sharing(sharing), piece(sharing.pieces[number]), number(number), loops(loops) {}

  // The stage after all loops only writes each row's own results.
  INLINE bool leads() const { return sharing.stage == loops && is_first() && Team::leads(); }
  INLINE bool is_first() const { return number == piece.first; }

  template <u32 BATCH, u32 FIRST_FOLD, class Body, class... Folds>
  INLINE bool loop(u64 length, Body body, Folds&... folds) {
    [[maybe_unused]] u32 fold = FIRST_FOLD;
    if (loops_passed++ < sharing.stage) {
      ((folds = read<Folds>(fold++, piece.first + piece.count - 1)), ...);
      return true;
    }
    const u64 each = div_ceil<u64>(length, piece.count * WARP) * WARP;
    const u64 from = each * (number - piece.first);
    iterate<BATCH>(from, lesser(from + each, length), body);
    if constexpr (sizeof...(Folds) > 0) {
      merge(folds...);
      if (lane_id() == 0) (write(fold++, number, folds), ...);
      merge_if_last<FIRST_FOLD, Folds...>();
    }
    return false;
  }

  template <u32 FOLD>
  INLINE u64 earlier() const {
    const u64 groups = group() > piece.first ? read<u64>(FOLD, group() - 1) : 0;
    return groups + (number > group() ? read<u64>(FOLD, number - 1) : 0);
  }

 private:
  // The first piece of this one's group.
  INLINE u32 group() const { return number - (number - piece.first) % GROUP; }

  template <class Fold>
  INLINE Fold read(u32 fold, u32 of_piece) const {
    const uint4 words = __ldcg(sharing.folds + fold * sharing.room + of_piece);
    Fold state;
    memcpy(&state, &words, sizeof state);
    return state;
  }

  template <class Fold>
  INLINE void write(u32 fold, u32 of_piece, Fold state) const {
    static_assert(sizeof state <= sizeof(uint4));
    uint4 words = {};
    memcpy(&words, &state, sizeof state);
    sharing.folds[fold * sharing.room + of_piece] = words;
  }

  template <u32 FIRST_FOLD, class... Folds>
  INLINE void merge_if_last() const {
    const u32 end = piece.first + piece.count;
    u32 from = group(), to = lesser(from + GROUP, end), counter = from;
#pragma unroll 1
    for (u32 step = 1; step < piece.count; step *= GROUP) {
      if (!is_last_of(div_ceil(to - from, step), sharing.counts[1 + counter])) return;
      u32 fold = FIRST_FOLD;
      (merge_runs<Folds>(fold++, from, to, step), ...);
      from = piece.first, to = end, counter = from + 1;
    }
  }

  INLINE bool is_last_of(u32 warps, u32& counter) const {
    u32 done = 0;
    __threadfence();
    __syncwarp();
    if (lane_id() == 0) {
      done = atomicAdd(&counter, 1) + 1;
      if (done == warps) counter = 0, __threadfence();
    }
    __syncwarp();
    return shuffle(done, 0) == warps;
  }

  // An inclusive scan over runs of `step` pieces. Each run's total is in its last piece, and is
  // replaced by the total from `from` up to there. The order is always the same, whichever warp
  // does it.
  template <class Fold>
  INLINE void merge_runs(u32 fold, u32 from, u32 to, u32 step) const {
    struct Merge {
      using State = Fold;
      static INLINE Fold merge(Fold earlier, Fold later) { return earlier.merge(later), earlier; }
    };
    const auto start = [&](u32 k) { return from + (lane_id() * EACH_LANE + k) * step; };
    const auto last = [&](u32 k) { return lesser(start(k) + step, to) - 1; };
    Array<Fold, EACH_LANE> own;
#pragma unroll
    for (u32 k = 0; k < EACH_LANE; k++) {
      if (start(k) < to) own[k] = read<Fold>(fold, last(k));
    }
#pragma unroll
    for (u32 k = 1; k < EACH_LANE; k++) own[k] = Merge::merge(own[k - 1], own[k]);
    const Fold before = shuffle_up(warp_scan<Merge, WARP, 1>(own[EACH_LANE - 1]), 1);
#pragma unroll
    for (u32 k = 0; k < EACH_LANE; k++) {
      if (start(k) < to) write(fold, last(k), lane_id() ? Merge::merge(before, own[k]) : own[k]);
    }
  }

  const Sharing& sharing;
  const Piece piece;
  const u32 number, loops;
  u32 loops_passed = 0;
};

// The whole warp calls it. Each lane's row gets `count` pieces, which may be none.
INLINE void list_pieces(const Sharing& sharing, u64 row, u32 count) {
  u32 owners = __ballot_sync(ALL_LANES, count);
  if (!owners) return;
  const u32 through = warp_scan<Add<u32>, WARP, 1>(count);
  const u32 listed = lane_id() == WARP - 1 ? atomicAdd(sharing.counts, through) : 0;
  const Piece own = {row, shuffle(listed, WARP - 1) + through - count, u16(count)};
  for (; owners; owners &= owners - 1) {
    const Piece piece = shuffle(own, __ffs(owners) - 1);
    for (u32 at = piece.first + lane_id(); at < piece.first + piece.count; at += WARP) {
      sharing.pieces[at] = piece, sharing.counts[1 + at] = 0;
    }
  }
}

}  // namespace serrate
