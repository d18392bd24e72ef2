#include <serrate.cuh>

struct Point {
  float at[3];
};

struct Voxel {
  Point centre;
  float reach;                  // from the centre to each face
  unsigned first_point, count;  // in the arena of point numbers
  unsigned first_child;         // of eight, in the arena of voxels; or none
};

__device__ unsigned octant(const Voxel& voxel, const Point& point) {
  unsigned bits = 0;
  for (int axis = 0; axis < 3; axis++) bits |= (point.at[axis] >= voxel.centre.at[axis]) << axis;
  return bits;
}

__device__ Voxel child_of(const Voxel& voxel, unsigned octant) {
  Voxel child = {voxel.centre, voxel.reach / 2, 0, 0, serrate::none};
  for (int axis = 0; axis < 3; axis++) {
    child.centre.at[axis] += octant >> axis & 1 ? child.reach : -child.reach;
  }
  return child;
}

// The root holds every point.
extern "C" __global__ void plant(serrate::Arena<Voxel> voxels, serrate::Arena<unsigned> members,
                                 unsigned count) {
  if (blockIdx.x || threadIdx.x) return;
  const unsigned root = voxels.allocate_index(1), first = members.allocate_index(count, root);
  if (root == serrate::none || first == serrate::none) return;
  voxels[root] = {{0.5f, 0.5f, 0.5f}, 0.5f, first, count, serrate::none};
  for (unsigned i = 0; i < count; i++) members[first + i] = i;
}

// Splits the crowded voxels of one level. Each child takes just the memory that its points need.
extern "C" __global__ void split(serrate::Flat<const Point> points, serrate::Arena<Voxel> voxels,
                                 serrate::Arena<unsigned> members, size_t begin, size_t end,
                                 unsigned most) {
  for (auto v : serrate::grid_stride(begin, end)) {
    Voxel& voxel = voxels[v];
    if (voxel.count <= most) continue;
    voxel.first_child = voxels.allocate_index(8);
    if (voxel.first_child == serrate::none) continue;

    const serrate::Row<unsigned> own(&members[voxel.first_point], voxel.count);
    for (unsigned k = 0; k < 8; k++) {
      Voxel& child = voxels[voxel.first_child + k] = child_of(voxel, k);
      unsigned count = 0;
      for (unsigned point : own) count += octant(voxel, points[point]) == k;
      child.first_point = members.allocate_index(count, voxel.first_child + k);
      if (child.first_point == serrate::none) continue;
      for (unsigned point : own) {
        if (octant(voxel, points[point]) == k) members[child.first_point + child.count++] = point;
      }
    }
  }
}
