#include <serrate.cuh>

// One step of heat flow. The edges keep their temperatures.
extern "C" __global__ void diffuse(serrate::Pitched<const float> now,
                                   serrate::Pitched<float> next) {
  next.for_each([=](size_t i, size_t j, float& cell) {
    const bool on_edge = i == 0 || j == 0 || i + 1 == now.rows() || j + 1 == now.width();
    cell =
        on_edge ? now[i][j] : (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
  });
}
