#define SERRATE_CHECKED  // a wrong node number is an error on the host, not a crash
#include <serrate.cuh>

// Some values for each node of a mesh. It holds a handle, so it is passed by value.
class NodeField {
 public:
  __device__ float get(size_t node, size_t axis) const { return values_[node][axis] / scale_; }

  __device__ void set(size_t node, size_t axis, float value) const {
    values_[node][axis] = value * scale_;
  }

  __device__ void add(size_t node, size_t axis, float value) const {
    serrate::atomic_add(values_[node][axis], value * scale_);
  }

  __device__ serrate::Stride nodes() const {
    return serrate::grid_stride(values_.first(), values_.first() + values_.rows());
  }

 private:
  serrate::Pitched<float> values_;
  float scale_;
};

// Each spring pulls its two nodes together along the first axis.
extern "C" __global__ void pull(NodeField forces, serrate::Pitched<const unsigned> springs) {
  for (auto spring : serrate::grid_stride(springs.rows())) {
    forces.add(springs[spring][0], 0, 1);
    forces.add(springs[spring][1], 0, -1);
  }
}

extern "C" __global__ void mirror(NodeField forces) {
  for (auto node : forces.nodes()) forces.set(node, 1, -forces.get(node, 0));
}
