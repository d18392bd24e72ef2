#include <serrate.cuh>

// Splits numbers into prime factors. Each has a stack of parts that may still split.
extern "C" __global__ void factorise(serrate::Flat<const unsigned> numbers,
                                     serrate::Stacks<unsigned> pending,
                                     serrate::Pusher<unsigned> primes) {
  for (auto i : serrate::grid_stride(numbers.len())) {
    pending.push(i, numbers[i]);
    for (unsigned part; pending.pop(i, part);) {
      unsigned divisor = sqrtf(part);
      while (part % divisor) divisor--;
      if (divisor == 1) {
        primes.push(i, part);
      } else {
        pending.push(i, divisor);
        pending.push(i, part / divisor);
      }
    }
  }
}
