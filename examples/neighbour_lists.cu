#include <serrate.cuh>

// A thread tests one particle against those before it, and records each close pair both ways.
extern "C" __global__ void find_neighbours(serrate::Flat<const int2> particles, int cutoff,
                                           serrate::Appender<unsigned> neighbours) {
  for (auto i : serrate::grid_stride(particles.len())) {
    for (size_t j = 0; j < i; j++) {
      const int dx = particles[i].x - particles[j].x, dy = particles[i].y - particles[j].y;
      if (dx * dx + dy * dy > cutoff * cutoff) continue;
      neighbours.push(i, j);
      neighbours.push(j, i);
    }
  }
}
