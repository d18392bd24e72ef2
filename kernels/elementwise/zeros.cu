// Finding a divisor of zero. ELEMENT is the unsigned type of its size.
#include "../common/first_bad.cuh"
#include "map.cuh"

using namespace serrate;

KERNEL(find_zero, THREADS, 6)(Shape shape, Operand divisor, FirstBad first_zero) {
  for_each_batch<1>(shape, Inputs{{divisor}}, [&](const Places& places) {
    const Batch<ELEMENT> values = places.read<ELEMENT>(divisor);
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      if (values[k] == 0) first_zero.report(places.element(k));
    }
  });
}
