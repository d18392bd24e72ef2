// Adding and comparing the four bytes of a word at once. The top bits are worked out apart from the
// low seven, so that nothing carries from one byte into the next.
#pragma once
#include "functions.cuh"

namespace serrate {

template <class F>
constexpr bool WORKS_ON_WORDS = false;
template <Function F>
constexpr bool WORKS_ON_WORDS<Formula<F>> =
    F == Function::Add || F == Function::Sub || (Function::Equal <= F && F <= Function::LessEqual);

// The function of each pair of bytes, which are `T`s.
template <class T, Function F>
INLINE u32 of_four(Formula<F>, u32 a, u32 b) {
  constexpr u32 TOP = 0x80808080, LOW = ~TOP;
  const auto as_flags = [](u32 tops) { return (tops & TOP) >> 7; };
  const auto less = [](u32 a, u32 b) {
    const u32 low_is_less = ~((a | TOP) - (b & LOW));
    return ((a ^ b) & (Number<T>::SIGNED ? a : b)) | (~(a ^ b) & low_is_less);
  };
  const u32 unlike = a ^ b, differs = ((unlike & LOW) + LOW) | unlike;
  if (F == Function::Add) return ((a & LOW) + (b & LOW)) ^ (unlike & TOP);
  if (F == Function::Sub) return ((a | TOP) - (b & LOW)) ^ (~unlike & TOP);
  if (F == Function::Equal) return as_flags(~differs);
  if (F == Function::NotEqual) return as_flags(differs);
  return as_flags(F == Function::Less ? less(a, b) : ~less(b, a));
}

}  // namespace serrate
