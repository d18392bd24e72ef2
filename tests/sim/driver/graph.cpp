// Graphs that are built node by node.
#include "graph.h"

#include "copy.h"
#include "entry.h"
#include "launch.h"

namespace stand_in {
namespace {

// CUDA_MEMSET_NODE_PARAMS.
struct Fill {
  uint8_t* data;
  size_t pitch;
  unsigned value, element_size;
  size_t width, height;
};

Work* append(Context& context, Graph* handle, Work* const* after, size_t count, Work work) {
  std::deque<Work>& nodes = context.graphs.at(handle)->nodes;
  require(nodes.empty() ? count == 0 : count == 1 && *after == &nodes.back(),
          CUDA_ERROR_NOT_SUPPORTED, "a node must follow the last one, and no other");
  return &nodes.emplace_back(std::move(work));
}

CUresult destroy(const char* name, Graph* graph) {
  return enter(name, [&] { owner_of(graph, &Context::graphs).graphs.remove(graph); });
}

}  // namespace

STAND_IN_API cuGraphCreate(Graph** graph, unsigned) {
  return enter(__func__, [&](Context& context) { *graph = context.graphs.add({}); });
}

STAND_IN_API cuGraphAddKernelNode(Work** node, Graph* graph, Work* const* after, size_t count,
                                  const Launch* launch) {
  return enter(__func__, [&](Context& context) {
    *node = append(context, graph, after, count, prepare_launch(context, *launch));
  });
}

STAND_IN_API cuGraphAddMemsetNode(Work** node, Graph* graph, Work* const* after, size_t count,
                                  const Fill* fill, Context* owner) {
  return enter(__func__, [&](Context& context) {
    require(owner == &context && fill->element_size == 1 && fill->height == 1,
            CUDA_ERROR_NOT_SUPPORTED, "only a line of bytes in this context can be filled");
    *node =
        append(context, graph, after, count, prepare_fill(fill->data, fill->value, fill->width));
  });
}

STAND_IN_API cuGraphInstantiateWithFlags(Graph** instance, Graph* graph, unsigned long long) {
  return enter(__func__, [&](Context& context) {
    *instance = context.graphs.add(*context.graphs.at(graph));
  });
}

STAND_IN_API cuGraphLaunch(Graph* instance, Stream* stream) {
  return enter(__func__, [&](Context& context) {
    for (const Work& node : context.graphs.at(instance)->nodes) submit(context, stream, node);
  });
}

STAND_IN_API cuGraphDestroy(Graph* graph) { return destroy(__func__, graph); }

STAND_IN_API cuGraphExecDestroy(Graph* instance) { return destroy(__func__, instance); }

}  // namespace stand_in
