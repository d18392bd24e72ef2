// Choosing between two operands by a mask. ELEMENT is the unsigned type of their size.
#include "map_packs.cuh"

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

ELEMENTWISE(select_packs, 5, u32) {
  constexpr u32 P = PACKED<T>;
  struct Choice {
    Loaded<u8, P> mask;
    Loaded<T, P> if_set, otherwise;
  };
  const Tile tile(shape, blockIdx.x);
  const auto read = [&](const PackPlace<P>& place) {
    return Choice{place.read<u8>(inputs[0]), place.read<T>(inputs[1]), place.read<T>(inputs[2])};
  };
  const auto write = [&](const PackPlace<P>& place, const Choice& choice) {
    const Pack<u8, P> mask = choice.mask;
    const Pack<T, P> if_set = choice.if_set, otherwise = choice.otherwise;
    place.write(out, make_pack<P>([&](u32 k) { return mask[k] ? if_set[k] : otherwise[k]; }));
  };
  for_each_pack<P>(tile, packing, index_tile<3>(tile, inputs), read, write);
}
