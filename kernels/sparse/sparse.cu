// y = a A x + b y: a row sum of gathered products. The twin of src/ops/sparse/.
#include "../arithmetic/terms.cuh"
#include "../common/positions.cuh"
#include "../reduce/reduce.cuh"

using namespace serrate;
using T = ELEMENT;
using Arithmetic = Terms<T>;

struct Products {
  Rows<const T> values;
  Listed columns;  // each was checked to lie within `x`
  const T* x;

  INLINE Chunk<T> load(const Shape& shape, u32 tile) const {
    if (!is_usual(shape, tile)) return load_any(shape, tile, *this);

    // Striped, since neighbouring columns tend to share a cache line of `x`.
    const u64 first = u64(tile) * TILE + threadIdx.x;
    const Chunk<u32> column =
        read_striped<u32>([&](u32 k) { return words().base + first + k * THREADS; });
    const Chunk<T> value =
        read_striped<T>([&](u32 k) { return values.base + first + k * THREADS; });
    Staged<T>& staged = staging<T>();
    stage_striped(
        map_chunk(value, [&](T a, u32 k) { return Arithmetic::term(a, __ldg(x + column[k])); }),
        staged);
    return staged.chunk();
  }

  INLINE void prefetch(const Shape&, u32) const {}

  template <class Exact = Arithmetic>
  INLINE auto reread(const Tile& tile, u32 slot, u32 count) const {
    const bool wide = is_usual(tile.shape, tile.index) && values.access == Access::WIDE &&
                      words().access == Access::WIDE;
    return add_exact_terms<Exact>(tile.address(values, slot), columns.from(tile, slot), x, count,
                                  wide);
  }

 private:
  INLINE bool is_usual(const Shape& shape, u32 tile) const {
    return has_words() && tile < shape.full_tiles && values.gapless() && words().gapless();
  }

  // These loads do not coalesce, so the cost is in their number. If `wide`, it reads the aligned
  // packs that cover the fragment, and ignores what lies outside it.
  template <class Exact>
  static __device__ __noinline__ f64 add_exact_terms(const T* values, Integers listed, const T* x,
                                                     u32 count, bool wide) {
    if (!wide) {
      return add_exactly<Exact>(count, [=](u32 k) {
        return Exact::exact_term(read_only(values + k), read_only(x + listed[k]));
      });
    }
    f64 sum = 0;
    const u32* columns = (const u32*)listed.values;
#pragma unroll 2
    for (i32 first = -i32(u64(values) / sizeof(T) % 4); first < i32(count); first += 4) {
      const auto value = bit_cast<Array<f32, 4>>(read_only((const uint4*)(values + first)));
      const auto column = bit_cast<Array<u32, 4>>(read_only((const uint4*)(columns + first)));
#pragma unroll
      for (u32 k = 0; k < 4; k++) {
        const f64 term = Exact::exact_term(value[k], read_only(x + column[k]));
        sum += first + k < count ? term : 0;
      }
    }
    return sum;
  }

  INLINE bool has_words() const { return columns.index_type.bytes == sizeof(u32); }
  INLINE Rows<const u32> words() const { return bit_cast<Rows<const u32>>(columns.rows); }

  static __device__ __noinline__ Chunk<T> load_any(Shape shape, u32 index, Products from) {
    const Tile tile(shape, index);
    const Chunk<T> values = load_chunk(shape, index, from.values);
    if (tile.size == 0) return values;
    if (from.has_words()) {
      const Chunk<u32> columns = load_chunk<u32, T>(shape, index, from.words());
      return map_chunk(values, [&](T a, u32 k) { return Arithmetic::term(a, from.x[columns[k]]); });
    }
    Staged<T>& staged = staging<T>();
#pragma unroll 4
    for (u32 slot = threadIdx.x; slot < TILE; slot += THREADS) {
      const u64 column = slot >= tile.size ? 0 : from.columns.from(tile, slot)[0];
      staged[slot] = from.x[column];
    }
    __syncthreads();
    return map_chunk(staged.chunk(),
                     [&](T factor, u32 k) { return Arithmetic::term(values[k], factor); });
  }
};

struct RowProduct : Reduction<T>, Arithmetic {
  using Arithmetic::REREADS;
  using Source = Products;
  static constexpr u32 BLOCKS = sizeof(T) == 4 ? 6 : 3;
  static constexpr bool SIFTS = Same<T, f64>;
};

// Either product may leave the range where their sum does not.
inline __device__ __noinline__ f64 combine_scaled(f64 a, Scaled sum, f64 b, f64 old) {
  const auto product = [](f64 factor, Scaled of) {
    return as_scaled(factor).normalized() * of.normalized();
  };
  return f64(product(a, sum) + product(b, as_scaled(old)));
}

struct Update {
  T* y;
  f64 a, b;

  // With `b` zero, whatever `y` held does not matter, not even a NaN.
  INLINE void operator()(u64 row, Arithmetic::State state, Span, u64) const {
    const auto sum = Arithmetic::total(state);
    f64 old = 0, result = a * f64(sum);
    if (b != 0) old = y[row], result += b * old;
    const bool in_range = Same<T, f32> || is_finite(result);
    y[row] = LIKELY(in_range) ? result : combine_scaled(a, as_scaled(sum), b, old);
  }
};

REDUCTION_INTO(multiply, RowProduct, Update)
