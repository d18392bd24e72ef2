// Elementwise functions of floats. The twins of src/ops/elementwise/function.rs.
#include "common/map.cuh"
#include "common/number.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;

namespace serrate {

// These are long, so a module has one copy of each.
__device__ __noinline__ W evaluate(Function function, W a, W b) {
  switch (function) {
    case Function::POW:
      return pow(a, b);
    case Function::ATAN2:
      return atan2(a, b);
    case Function::RECIP:
      return 1 / a;
    case Function::SQRT:
      return sqrt(a);
    case Function::EXP:
      return exp(a);
    case Function::EXP_M1:
      return expm1(a);
    case Function::LN:
      return log(a);
    case Function::LN_1P:
      return log1p(a);
    case Function::LOG2:
      return log2(a);
    case Function::LOG10:
      return log10(a);
    case Function::SIN:
      return sin(a);
    case Function::COS:
      return cos(a);
    case Function::TAN:
      return tan(a);
    case Function::ASIN:
      return asin(a);
    case Function::ACOS:
      return acos(a);
    case Function::ATAN:
      return atan(a);
    case Function::SINH:
      return sinh(a);
    case Function::COSH:
      return cosh(a);
    case Function::TANH:
      return tanh(a);
    case Function::SIGMOID:
      return 1 / (1 + exp(-a));
    case Function::FLOOR:
      return floor(a);
    case Function::CEIL:
      return ceil(a);
    case Function::ROUND:
      return round(a);
    default:
      return trunc(a);
  }
}

}  // namespace serrate

ELEMENTWISE(maths, sizeof(W) == 4 ? 6 : 4) {
  for_each_batch<2>(shape, inputs, [&](const Places& places) {
    const auto left = places.read<T>(inputs[0]), right = places.read<T>(inputs[1]);
    const auto results = each([&](W a, W b) { return T(evaluate(function, a, b)); }, left, right);
    store<Bits<T>>(places.in(out, sizeof(T)), results);
  });
}
