// Choosing between two operands by a mask. ELEMENT is the unsigned type of their size.
#include "common/map.cuh"

using namespace serrate;
using T = ELEMENT;

ELEMENTWISE(select, sizeof(T) <= 4 ? 6 : 4, u32) {
  for_each_batch<3>(shape, inputs, [&](const Places& places) {
    const auto mask = places.read<u8>(inputs[0]);
    const auto if_set = places.read<T>(inputs[1]), otherwise = places.read<T>(inputs[2]);
    const auto chosen = each([](u8 set, T a, T b) { return set ? a : b; }, mask, if_set, otherwise);
    store<T>(places.in(out, sizeof(T)), chosen);
  });
}
