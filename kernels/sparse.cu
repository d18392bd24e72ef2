// y = a A x + b y: a row sum of gathered products. The twin of src/ops/sparse/.
#include "common/positions.cuh"
#include "common/reductions.cuh"

using namespace serrate;
using T = ELEMENT;

struct Products {
  Rows<const T> values;
  Listed columns;  // each was checked to lie within `x`
  const T* x;

  INLINE Chunk<T> load(const Shape& shape, u32 tile) const {
    const bool usual =
        has_words() && tile < shape.full_tiles && values.gapless() && words().gapless();
    if (!usual) return load_any(shape, tile, *this);

    // By stripes, since neighbouring columns tend to share a line of `x`.
    const u64 first = u64(tile) * TILE + threadIdx.x;
    const Chunk<u32> column =
        read_stripe<u32>([&](u32 k) { return words().base + first + k * THREADS; });
    const Chunk<T> value = read_stripe<T>([&](u32 k) { return values.base + first + k * THREADS; });
    Staged<T>& staged = staging<T>();
    stage_stripe(map_chunk(value, [&](T a, u32 k) { return a * __ldg(x + column[k]); }), staged);
    return staged.chunk();
  }

  INLINE void prefetch(const Shape&, u32) const {}

 private:
  INLINE bool has_words() const { return columns.index_type.bytes == sizeof(u32); }
  INLINE Rows<const u32> words() const { return bit_cast<Rows<const u32>>(columns.rows); }

  static __device__ __noinline__ Chunk<T> load_any(Shape shape, u32 index, Products from) {
    const Tile tile(shape, index);
    const Chunk<T> values = load_chunk(shape, index, from.values);
    if (tile.size == 0) return values;
    if (from.has_words()) {
      const Chunk<u32> columns = load_chunk<u32, T>(shape, index, from.words());
      return map_chunk(values, [&](T a, u32 k) { return a * from.x[columns[k]]; });
    }
    Staged<T>& staged = staging<T>();
#pragma unroll 4
    for (u32 slot = threadIdx.x; slot < TILE; slot += THREADS) {
      const u64 column = slot >= tile.size ? 0 : from.columns.in(tile, slot);
      staged[slot] = from.x[column];
    }
    __syncthreads();
    return map_chunk(staged.chunk(), [&](T factor, u32 k) { return values[k] * factor; });
  }
};

struct RowProduct : Reduction<T>, Addition<T> {
  using Source = Products;
};

struct Update {
  T* y;
  f64 a, b;

  // With `b` zero, whatever `y` held does not matter, not even a NaN.
  INLINE void operator()(u64 row, Carry<T> sum, Span) const {
    T result = T(a) * T(sum);
    if (b != 0) result += T(b) * y[row];
    y[row] = result;
  }
};

KERNEL(multiply, THREADS, sizeof(T) == 4 ? 6 : 3)
(Shape shape, Products products, u64, Edges<Carry<T>>* edges, Update update) {
  reduce_tile<RowProduct>(shape, products, 0, edges, update);
}

KERNEL(multiply_join, WIDE_THREADS)
(Shape shape, Edges<Carry<T>>* edges, u64 grouping, u64, Update update) {
  join_tiles<RowProduct>(shape, edges, grouping, update);
}
