// Kernels that serve several element types: `f32` the halves too, and `f64` or `u64` all integers.
//
// Values widen as they are read and narrow as they are written. That keeps the PTX to a third.
#pragma once
#include "load.cuh"
#include "number.cuh"
#include "store.cuh"

// Only a module that asks for it widens integers to `f64`.
#ifndef INTEGERS_AS_F64
#define INTEGERS_AS_F64 false
#endif

namespace serrate {

// The twin of `Kind` in src/ops/number.rs.
enum class Kind : u64 { F16, BF16, F32, F64, I32, I64, U32, U64, U8 };

// Rows whose element type is known at run time, and computed with as `Wide`.
template <class Wide>
struct AnyRows {
  Rows<char> rows;
  Kind kind;

  static constexpr bool HAS_NARROWER = !Same<Wide, f64> || INTEGERS_AS_F64;

  INLINE bool is_native() const {
    return !HAS_NARROWER || kind == (Same<Wide, f32>   ? Kind::F32
                                     : Same<Wide, f64> ? Kind::F64
                                                       : Kind::U64);
  }

  template <class T>
  INLINE Rows<T> as() const {
    return bit_cast<Rows<T>>(rows);
  }

  // Calls `use` with the rows as their own type, which is not `Wide`.
  template <class Use>
  INLINE auto narrower(Use use) const {
    if constexpr (Same<Wide, f32>) {
      return kind == Kind::F16 ? use(as<f16>()) : use(as<bf16>());
    } else {
      if (kind == Kind::U8) return use(as<u8>());
      if (kind == Kind::I32) return use(as<i32>());
      if (kind == Kind::U32) return use(as<u32>());
      return Same<Wide, u64> || kind == Kind::I64 ? use(as<i64>()) : use(as<u64>());
    }
  }

  INLINE Chunk<Wide> load(const Shape& shape, u32 tile) const {
    return is_native() ? load_chunk(shape, tile, as<const Wide>())
                       : load_narrower(shape, tile, *this);
  }

  INLINE void store(const Shape& shape, u32 tile, const Chunk<Wide>& chunk) const {
    if (is_native()) return store_chunk(shape, tile, as<Wide>(), chunk);
    store_narrower(shape, tile, *this, chunk);
  }

  INLINE void prefetch(const Shape& shape, u32 tile) const {
    if (is_native()) prefetch_values(shape, tile, as<Wide>());
  }

 private:
  static __device__ __noinline__ Chunk<Wide> load_narrower(Shape shape, u32 tile, AnyRows from) {
    return from.narrower([&](auto rows) {
      using T = typename decltype(rows)::Element;
      const Chunk<T> values = load_chunk<T, Wide>(shape, tile, bit_cast<Rows<const T>>(rows));
      prefetch_values(shape, tile, rows);
      return map_chunk(values, [](T value, u32) { return Wide(value); });
    });
  }

  static __device__ __noinline__ void store_narrower(Shape shape, u32 tile, AnyRows to,
                                                     Chunk<Wide> chunk) {
    // Narrower chunks lie where other threads may still be reading their wide ones.
    __syncthreads();
    to.narrower([&](auto rows) {
      using T = typename decltype(rows)::Element;
      store_chunk<T, Wide>(shape, tile, rows,
                           map_chunk(chunk, [](Wide value, u32) { return T(value); }));
    });
  }
};

}  // namespace serrate
