// What a quantile needs of a row.
#pragma once
#include "../common/types.cuh"

namespace serrate {

// Where a quantile lies in a sorted row that is not empty.
struct Place {
  u64 below;
  f64 fraction;  // of the way to the next
};

INLINE Place place_of(u64 length, f64 quantile) {
  const f64 place = quantile * f64(length - 1);
  const u64 below = lesser(u64(place), length - 1);
  return {below, place - f64(below)};
}

// The values on either side of that place, and the row's greatest, which is NaN if any value is.
template <class T>
struct Picked {
  T low, high, greatest;
};

}  // namespace serrate
