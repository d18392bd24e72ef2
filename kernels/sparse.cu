// y = a A x + b y: a row sum of gathered products. The twin of src/ops/sparse/.
#include "common/reductions.cuh"

using namespace serrate;
using T = ELEMENT;

struct Products {
  Rows<const T> values;
  Rows<const u32> columns;  // each was checked to lie within `x`
  u64 wide_columns;         // whether they are in fact `u64`
  const T* x;

  INLINE Chunk<T> load(const Shape& shape, u32 tile) const {
    const bool usual =
        !wide_columns && tile < shape.full_tiles && values.gapless() && columns.gapless();
    if (!usual) return load_any(shape, tile, *this);

    // By stripes, since neighbouring columns tend to share a line of `x`.
    const u64 first = u64(tile) * TILE + threadIdx.x;
    const Chunk<u32> column =
        read_stripe<u32>([&](u32 k) { return columns.base + first + k * THREADS; });
    const Chunk<T> value = read_stripe<T>([&](u32 k) { return values.base + first + k * THREADS; });
    Staged<T>& staged = staging<T, Room>();
    stage_stripe(map_chunk(value, [&](T a, u32 k) { return a * __ldg(x + column[k]); }), staged);
    return staged.chunk();
  }

  INLINE void prefetch(const Shape&, u32) const {}

  using Room = T;

 private:
  static __device__ __noinline__ Chunk<T> load_any(Shape shape, u32 index, Products from) {
    const Tile tile(shape, index);
    const Rows<const u64> wide = bit_cast<Rows<const u64>>(from.columns);
    const Chunk<T> values = load_chunk(shape, index, from.values);
    if (tile.size == 0) return values;
    if (!from.wide_columns) {
      const Chunk<u32> columns = load_chunk<u32, Room>(shape, index, from.columns);
      return map_chunk(values, [&](T a, u32 k) { return a * from.x[columns[k]]; });
    }
    Staged<T>& staged = staging<T, Room>();
#pragma unroll 4
    for (u32 slot = threadIdx.x; slot < TILE; slot += THREADS) {
      const u64 column = slot >= tile.size ? 0 : *tile.address(wide, slot);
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
  reduce_tile<RowProduct, T>(shape, products, 0, edges, update);
}

KERNEL(multiply_join, WIDE_THREADS)
(Shape shape, Edges<Carry<T>>* edges, u64 grouping, u64, Update update) {
  join_tiles<RowProduct>(shape, edges, grouping, update);
}
