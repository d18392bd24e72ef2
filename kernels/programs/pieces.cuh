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
  u32* counts;  // of the pieces listed, and then for each row's first piece of those that are done
  Piece* pieces;
  uint4* folds;  // `room` for each fold. After its loop, each has the merge up to that piece
};

// A warp runs the program from its start: it looks up the loops that are done, does its piece of
// the next, and stops.
class PieceTeam : public Team<u64> {
 public:
  INLINE PieceTeam(const Sharing& sharing, u32 number, u32 loops)
      : Team(WARP), sharing(sharing), piece(sharing.pieces[number]), number(number), loops(loops) {}

  // The stage after all loops only writes each row's own results.
  INLINE bool leads() const { return sharing.stage == loops && is_first() && Team::leads(); }
  INLINE bool is_first() const { return number == piece.first; }

  template <u32 BATCH, u32 FIRST_FOLD, class Turn, class... Folds>
  INLINE bool loop(u64 length, Turn turn, Folds&... folds) {
    [[maybe_unused]] u32 fold = FIRST_FOLD;
    if (loops_passed++ < sharing.stage) {
      ((folds = read<Folds>(fold++, piece.first + piece.count - 1)), ...);
      return true;
    }
    const u64 each = div_ceil<u64>(length, piece.count * WARP) * WARP;
    const u64 from = each * (number - piece.first);
    take_turns<BATCH>(from, lesser(from + each, length), turn);
    if constexpr (sizeof...(Folds) > 0) {
      ((merge(folds), lane_id() == 0 ? write(fold, number, folds) : void(), fold++), ...);
      fold = FIRST_FOLD;
      if (is_last_to_finish()) (merge_pieces<Folds>(fold++), ...);
    }
    return false;
  }

  template <u32 FOLD>
  INLINE u64 earlier() const {
    return is_first() ? 0 : read<u64>(FOLD, number - 1);
  }

 private:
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

  INLINE bool is_last_to_finish() const {
    u32 done = 0;
    if (lane_id() == 0) {
      __threadfence();
      done = atomicAdd(sharing.counts + 1 + piece.first, 1) + 1;
      if (done == piece.count) sharing.counts[1 + piece.first] = 0, __threadfence();
    }
    __syncwarp();
    return shuffle(done, 0) == piece.count;
  }

  // Always in the same order, whichever warp does it.
  template <class Fold>
  INLINE void merge_pieces(u32 fold) const {
    struct Merge {
      using State = Fold;
      static INLINE Fold merge(Fold earlier, Fold later) { return earlier.merge(later), earlier; }
    };
    constexpr u32 TOGETHER = 4;
    const u32 end = piece.first + piece.count;
    Fold carried;
#pragma unroll 1
    for (u32 round = piece.first; round < end; round += TOGETHER * WARP) {
      const u32 first = round + lane_id() * TOGETHER;
      Array<Fold, TOGETHER> own;
#pragma unroll
      for (u32 k = 0; k < TOGETHER; k++) {
        if (first + k < end) own[k] = read<Fold>(fold, first + k);
        if (k > 0) own[k] = Merge::merge(own[k - 1], own[k]);
      }
      const Fold through = Merge::merge(carried, warp_scan<Merge, WARP, 1>(own[TOGETHER - 1]));
      const Fold before = shuffle_up(through, 1);
#pragma unroll
      for (u32 k = 0; k < TOGETHER; k++) {
        if (first + k < end)
          write(fold, first + k, Merge::merge(lane_id() ? before : carried, own[k]));
      }
      carried = shuffle(through, WARP - 1);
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
    for (u32 k = lane_id(); k < piece.count; k += WARP) sharing.pieces[piece.first + k] = piece;
    if (lane_id() == 0) sharing.counts[1 + piece.first] = 0;
  }
}

}  // namespace serrate
