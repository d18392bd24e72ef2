// The long elementwise functions of floats. The twins of src/ops/elementwise/function.rs.
#include "functions.cuh"
#include "map_packs.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;

// Out of line, so that a module has one copy of each.
template <class Formula>
__device__ __noinline__ W call(W a, W b, W c) {
  return Formula::template of<W>(a, b, c);
}

// Worth inlining in `f32`: a call costs about as much, and keeps a thread's values from
// overlapping.
template <Function F>
constexpr bool IS_BRIEF = F == Function::Exp || F == Function::Exp2 || F == Function::Tanh ||
                          F == Function::Ln || F == Function::Sigmoid || F == Function::MulAdd ||
                          (Function::Floor <= F && F <= Function::Trunc);

template <Function F>
INLINE W evaluate(Formula<F>, W a, W b, W c) {
  if constexpr (sizeof(W) == 4 ? IS_BRIEF<F> : F == Function::Tanh)
    return Formula<F>::template of<W>(a, b, c);
  return call<Formula<F>>(a, b, c);
}

template <u32 N, class Values>
INLINE Pack<T, N> evaluate_each(Function function, const Values& a, const Values& b,
                                const Values& c) {
  Pack<W, N> results = {};
  with_formula<W, true>(function, [&](auto formula) {
    results = make_pack<N>([&](u32 k) { return evaluate(formula, a[k], b[k], c[k]); });
  });
  return make_pack<N>([&](u32 k) { return T(results[k]); });
}

ELEMENTWISE(maths, sizeof(W) == 4 ? 6 : 4, Function function) {
  for_each_batch<2>(shape, inputs, [&](const Places& places) {
    const auto left = places.read<T>(inputs[0]), right = places.read<T>(inputs[1]);
    const auto third = function == Function::MulAdd ? places.read<T>(inputs[2]) : right;
    store<Bits<T>, T>(places.in(out, sizeof(T)),
                      evaluate_each<BATCH>(function, left, right, third));
  });
}

// Only where the later operands are scalars, as they are for a function of one value.
ELEMENTWISE(maths_packs, 6, Function function) {
  constexpr u32 P = PACKED<T>;
  const auto repeated = [&](u32 i) { return make_pack<P>([&](u32) { return inputs[i].as<T>(); }); };
  for_each_pack<P>(
      Tile(shape, blockIdx.x), packing, false,
      [&](const PackPlace<P>& place) { return place.read_array<T>(inputs[0]); },
      [&](const PackPlace<P>& place, const Pack<T, P>& values) {
        place.write(out, evaluate_each<P>(function, values, repeated(1), repeated(2)));
      });
}
