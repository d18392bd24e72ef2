#include <serrate.cuh>

struct Node {
  unsigned key, next;
};

// Chains each key into the list of its bucket.
extern "C" __global__ void insert_keys(serrate::Flat<const unsigned> keys,
                                       serrate::Arena<Node> nodes, serrate::Flat<unsigned> heads) {
  for (auto i : serrate::grid_stride(keys.len())) {
    const unsigned node = nodes.allocate_index(1);
    if (node == serrate::none) return;  // the host grows the arena, and runs this again
    nodes[node] = {keys[i], atomicExch(&heads[keys[i] % heads.len()], node)};
  }
}

extern "C" __global__ void add_up_lists(serrate::Flat<const Node> nodes,
                                        serrate::Flat<const unsigned> heads,
                                        serrate::Flat<size_t> sums) {
  for (auto list : serrate::grid_stride(heads.len())) {
    for (unsigned at = heads[list]; at != serrate::none; at = nodes[at].next) {
      sums[list] += nodes[at].key;
    }
  }
}
