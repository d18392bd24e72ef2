// Atomics, fences and cache hints. One thread runs at a time, so plain accesses serve for all.
#pragma once

namespace stand_in {

template <class T>
struct Identity {
  using Type = T;
};

// Leaves the pointer alone to decide `T`, as CUDA's overloads do.
template <class T>
using Operand = typename Identity<T>::Type;

}  // namespace stand_in

#define STAND_IN_ATOMIC(name, updated)             \
  template <class T>                               \
  T name(T* address, stand_in::Operand<T> value) { \
    const T old = *address;                        \
    *address = (updated);                          \
    return old;                                    \
  }

STAND_IN_ATOMIC(atomicAdd, (old + value))
STAND_IN_ATOMIC(atomicSub, (old - value))
STAND_IN_ATOMIC(atomicMin, (value < old ? value : old))
STAND_IN_ATOMIC(atomicMax, (value > old ? value : old))
STAND_IN_ATOMIC(atomicAnd, (old & value))
STAND_IN_ATOMIC(atomicOr, (old | value))
STAND_IN_ATOMIC(atomicXor, (old ^ value))
STAND_IN_ATOMIC(atomicExch, value)

template <class T>
T atomicCAS(T* address, stand_in::Operand<T> expected, stand_in::Operand<T> value) {
  const T old = *address;
  if (old == expected) *address = value;
  return old;
}

inline void __threadfence() { asm volatile("" ::: "memory"); }
inline void __threadfence_block() { __threadfence(); }

#define STAND_IN_LOAD(name)  \
  template <class T>         \
  T name(const T* address) { \
    return *address;         \
  }

#define STAND_IN_STORE(name)                          \
  template <class T>                                  \
  void name(T* address, stand_in::Operand<T> value) { \
    *address = value;                                 \
  }

STAND_IN_LOAD(__ldg)
STAND_IN_LOAD(__ldcg)
STAND_IN_LOAD(__ldcs)
STAND_IN_STORE(__stcg)
STAND_IN_STORE(__stcs)
