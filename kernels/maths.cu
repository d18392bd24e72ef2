// The long elementwise functions of floats. The twins of src/ops/elementwise/function.rs.
#include "common/functions.cuh"
#include "common/map.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;

// Out of line, so that a module has one copy of each.
__device__ __noinline__ W evaluate(Function function, W a, W b, W c) {
  W result = 0;
  with_formula<W, true>(function, [&](auto formula) { result = formula.template of<W>(a, b, c); });
  return result;
}

ELEMENTWISE(maths, sizeof(W) == 4 ? 6 : 4, Function function) {
  for_each_batch<2>(shape, inputs, [&](const Places& places) {
    const auto left = places.read<T>(inputs[0]), right = places.read<T>(inputs[1]);
    const auto third = function == Function::MulAdd ? places.read<T>(inputs[2]) : right;
    const auto results =
        each([&](W a, W b, W c) { return T(evaluate(function, a, b, c)); }, left, right, third);
    store<Bits<T>>(places.in(out, sizeof(T)), results);
  });
}
