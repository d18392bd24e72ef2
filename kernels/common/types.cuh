// Element types, and how a module names its kernels.
#pragma once
#include "dtypes.cuh"

struct Float16;
struct BrainFloat16;

#define ALIAS(name, Type, ...) using name = Type;
FOR_EACH_DTYPE(ALIAS)
#undef ALIAS

// Makes a table's names into those of an enum.
#define ENUMERATE(name, ...) name,

enum class DType : u32 { FOR_EACH_DTYPE(ENUMERATE) };

// Sixteen bytes: the widest single access.
struct alignas(16) u128 {
  u64 low, high;
};

#define INLINE __device__ __forceinline__

#define LIKELY(condition) __builtin_expect(condition, true)

#define PASTE_(name, element) name##_##element
#define PASTE(name, element) PASTE_(name, element)

// Declares the kernel `name_ELEMENT`, as in `row_sum_f32`. The rest are its launch bounds.
#define KERNEL(name, ...) \
  extern "C" __global__ void __launch_bounds__(__VA_ARGS__) PASTE(name, ELEMENT)

// Declares a kernel of a module that has no element type.
#define UNTYPED_KERNEL(name, ...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__) name

namespace serrate {

template <class T>
INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
INLINE T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
INLINE T div_ceil(T a, T b) {
  return (a + b - 1) / b;
}

template <class To, class From>
INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <u32 BYTES>
struct UnsignedOf;
template <>
struct UnsignedOf<1> {
  using Type = u8;
};
template <>
struct UnsignedOf<2> {
  using Type = u16;
};
template <>
struct UnsignedOf<4> {
  using Type = u32;
};
template <>
struct UnsignedOf<8> {
  using Type = u64;
};

// The unsigned integer of the same size. Code that only moves values needs one copy per size.
template <class T>
using Bits = typename UnsignedOf<sizeof(T)>::Type;

template <bool CONDITION, class Then, class Else>
struct Choice {
  using Type = Then;
};
template <class Then, class Else>
struct Choice<false, Then, Else> {
  using Type = Else;
};

template <bool CONDITION, class Then, class Else>
using Either = typename Choice<CONDITION, Then, Else>::Type;

template <class A, class B>
constexpr bool Same = false;
template <class A>
constexpr bool Same<A, A> = true;

template <class A, class B>
using Wider = Either<sizeof(A) >= sizeof(B), A, B>;

// An array that can be copied and returned. Unroll loops over it, so that it stays in registers.
template <class T, u32 N>
struct Array {
  T items[N];
  INLINE T& operator[](u32 i) { return items[i]; }
  INLINE const T& operator[](u32 i) const { return items[i]; }
};

INLINE u64 thread_in_grid() { return u64(blockIdx.x) * blockDim.x + threadIdx.x; }
INLINE u64 threads_in_grid() { return u64(gridDim.x) * blockDim.x; }

}  // namespace serrate
