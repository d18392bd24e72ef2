// The dot product of each row with that of another array, by some arithmetic of terms.
#pragma once
#include "../arithmetic/terms.cuh"
#include "reduce.cuh"

namespace serrate {

template <class T, class Arithmetic, class Term = typename Arithmetic::Term>
struct Dot : HeavyReduction<Term>, Arithmetic {
  using Arithmetic::REREADS;
  using Output = Total<T>;
  static constexpr u32 BLOCKS = resident_blocks<Term> / 2;
  static constexpr bool SIFTS = Same<T, f64>;

  struct Source {
    OneArray<T, Term> left, right;

    INLINE Chunk<Term> load(const Shape& shape, u32 tile) const {
      const Chunk<T> a = left.load(shape, tile), b = right.load(shape, tile);
      return map_chunk(a, [&](T value, u32 k) { return Arithmetic::term(value, b[k]); });
    }

    INLINE void prefetch(const Shape& shape, u32 tile) const {
      left.prefetch(shape, tile);
      right.prefetch(shape, tile);
    }

    INLINE auto reread(const Tile& tile, u32 slot, u32 count) const {
      const T *a = tile.address(left.rows, slot), *b = tile.address(right.rows, slot);
      return add_exactly<Arithmetic>(
          count, [=](u32 k) { return Arithmetic::exact_term(read_only(a + k), read_only(b + k)); });
    }
  };

  static INLINE Output finish(typename Arithmetic::State sum, Span, u64) {
    return Output(Either<Number<T>::FLOAT, f64, u64>(Arithmetic::total(sum)));
  }
};

}  // namespace serrate
