#include <serrate.cuh>

// The C function, unchanged.
__device__ void smooth(float** data, size_t i, size_t len) {
  for (size_t j = 1; j < len; j++) data[i][j] = (data[i][j] + data[i][j - 1]) / 2;
}

extern "C" __global__ void smooth_rows(serrate::Ragged<float> data) {
  for (auto i : serrate::grid_stride(data.rows())) smooth(data.table(), i, data.len(i));
}

// Where elements do not depend on each other, the balanced loop is quick at any row length.
extern "C" __global__ void weigh(serrate::Ragged<float> data, serrate::Flat<const float> weights) {
  data.for_each([=](size_t i, size_t, float& element) { element *= weights[i]; });
}
