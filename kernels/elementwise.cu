// Elementwise arithmetic, comparisons and casts. The twins of src/ops/elementwise/function.rs.
#include "common/functions.cuh"
#include "common/map.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;

// Short integers need more registers to be widened and narrowed.
constexpr u32 BLOCKS = sizeof(T) == 2 && !Number<T>::FLOAT ? 6 : resident_blocks<T>;

// A third input is a scalar.
ELEMENTWISE(calculate, BLOCKS, Function function) {
  const auto widen = [](W value) { return value; };
  for_each_batch<2>(shape, inputs, [&](const Places& places) {
    const auto left = places.read<T>(inputs[0]), right = places.read<T>(inputs[1]);
    const Batch<W> a = each(widen, left), b = each(widen, right);
    const W c = inputs[2].as<T>();
    Batch<Bits<W>> results = {};
    with_formula<T, false>(function, [&](auto formula) {
      const auto bits = [](auto result) {
        return Bits<W>(bit_cast<Bits<decltype(result)>>(result));
      };
      results = each([&](W a, W b) { return bits(formula.template of<T>(a, b, c)); }, a, b);
    });
    const Batch<char*> addresses = places.in(out, out.element_bytes);
    out.element_bytes == 1 ? store<u8>(addresses, results) : store<Bits<T>>(addresses, results);
  });
}

ELEMENTWISE(convert, resident_blocks<T>, DType target) {
  for_each_batch<1>(shape, inputs, [&](const Places& places) {
    const Batch<T> values = places.read<T>(inputs[0]);
    const Batch<char*> addresses = places.in(out, out.element_bytes);
#define CASE(name, ...) \
  case DType::name:     \
    return store<Bits<name>>(addresses, each([](W value) { return cast<name>(value); }, values));
    switch (target) { FOR_EACH_DTYPE(CASE) }
#undef CASE
  });
}
