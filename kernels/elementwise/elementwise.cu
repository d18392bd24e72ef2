// Elementwise arithmetic, comparisons and casts. The twins of src/ops/elementwise/function.rs.
#include "bytes.cuh"
#include "map_packs.cuh"

using namespace serrate;
using T = ELEMENT;
using W = Work<T>;

// Short integers need more registers to be widened and narrowed.
constexpr u32 BLOCKS = sizeof(T) == 2 && !Number<T>::FLOAT ? 6 : resident_blocks<T>;

// The third input, which only `Clamp` uses, must be a scalar.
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

ELEMENTWISE(calculate_packs, sizeof(T) == 1 ? 4 : 6, Function function) {
  constexpr u32 P = PACKED<T>;
  const Tile tile(shape, blockIdx.x);
  const auto read = [&](const PackPlace<P>& place) {
    return Array<Loaded<T, P>, 2>{{place.read<T>(inputs[0]), place.read<T>(inputs[1])}};
  };
  for_each_pack<P>(
      tile, packing, index_tile<2>(tile, inputs), read,
      [&](const PackPlace<P>& place, const auto& sides) {
        const Pack<T, P> a = sides[0], b = sides[1];
        uint4 results = {};
        with_formula<T, false>(function, [&](auto formula) {
          if constexpr (sizeof(T) == 1 && WORKS_ON_WORDS<decltype(formula)>) {
            const auto left = bit_cast<Pack<u32, 4>>(a), right = bit_cast<Pack<u32, 4>>(b);
            results = bit_cast<uint4>(
                make_pack<4>([&](u32 k) { return of_four<T>(formula, left[k], right[k]); }));
          } else {
            results = resized<uint4>(make_pack<P>(
                [&](u32 k) { return formula.template of<T, W>(a[k], b[k], inputs[2].as<T>()); }));
          }
        });
        if (sizeof(T) > 1 && out.element_bytes == 1)
          return place.write(out, resized<Pack<u8, P>>(results));
        place.write(out, bit_cast<Pack<T, P>>(results));
      });
}

template <class To>
INLINE void convert_packs(const Tile& tile, const Operand& from, const Operand& to,
                          Packing packing) {
  constexpr u32 P = PACKED<Wider<T, To>>;
  for_each_pack<P>(
      tile, packing, false,
      [&](const PackPlace<P>& place) { return place.template read_array<T>(from); },
      [&](const PackPlace<P>& place, const Pack<T, P>& values) {
        place.write(to, make_pack<P>([&](u32 k) { return cast<To>(W(values[k])); }));
      });
}

ELEMENTWISE(convert_packs, 6, DType target) {
  const Tile tile(shape, blockIdx.x);
#define CASE(name, ...) \
  case DType::name:     \
    return convert_packs<name>(tile, inputs[0], out, packing);
  switch (target) { FOR_EACH_DTYPE(CASE) }
#undef CASE
}
