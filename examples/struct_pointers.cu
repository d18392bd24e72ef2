#include <serrate.cuh>

struct Series {
  float* samples;  // from the host
  float* changes;  // made here
  size_t size;
};

extern "C" __global__ void differentiate(serrate::Flat<Series> all) {
  for (auto i : serrate::grid_stride(all.len())) {
    const Series& series = all[i];
    for (size_t j = 0; j < series.size; j++) {
      series.changes[j] = series.samples[j] - (j ? series.samples[j - 1] : 0);
    }
  }
}
