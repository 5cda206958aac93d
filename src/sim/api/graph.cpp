// Graphs, their edges, and the program's objects that they keep.
#include "sim/model/graph.hpp"

#include <algorithm>

#include "sim/api/define.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/queue.hpp"

namespace cudaload::sim::api {
namespace {

using List = std::vector<const Node*>;

// With no array it counts. Otherwise it fills the room that `count` gives, with nulls at the end.
void put_nodes(Call& call, const List& nodes, CUgraphNode* out, std::size_t* count) {
  std::size_t& room = call.at(count);
  call.require(out == nullptr || room != 0, "the array has no room.");
  for (std::size_t i = 0; out != nullptr && i < room; ++i)
    out[i] = i < nodes.size() ? pointer_to<CUgraphNode>(nodes[i]->handle) : nullptr;
  room = out != nullptr ? std::min(room, nodes.size()) : nodes.size();
}

template <typename Map>
List list_of(const Map& nodes) {
  List list;
  for (const auto& [id, node] : nodes) list.push_back(&*node);
  return list;
}

// Either all the edges are changed, or none.
void change_edges(Call& call, CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                  std::size_t count, bool adds) {
  const Ref<Graph> graph = get_graph(call, handle);
  if (!adds) forbid_with_memory(call, *graph, "lose an edge");
  std::set<std::pair<Node*, Node*>> edges;
  for (std::size_t i = 0; i < count; ++i) {
    const std::array ends{(&call.at(from))[i], (&call.at(to))[i]};
    nodes_of(call, *graph, ends.data(), ends.size());
    Node& first = *get_node(call, ends[0]);
    Node& second = *get_node(call, ends[1]);
    if ((first.dependents.count(second.id) != 0) == adds ||
        !edges.emplace(&first, &second).second) {
      call.invalid(
          compose("{} {} on {}.", second, adds ? "already depends" : "does not depend", first));
    }
  }
  for (const auto& [first, second] : edges) (adds ? connect : disconnect)(*first, *second);
}

void forbid_while_captured(Call& call, const Graph& graph) {
  if (call.state.captures.count(graph.handle) == 0) return;
  call.violation(CUDA_ERROR_ILLEGAL_STATE, CUDALOAD_SIM_BAD_CAPTURE,
                 compose("{} is still being captured.", graph));
}

void require_count(Call& call, unsigned count) {
  call.require(count != 0 && count <= INT32_MAX, "a count of references is from 1 to INT_MAX.");
}

Ref<UserObject> user_object(Call& call, CUuserObject handle, unsigned count) {
  require_count(call, count);
  return call.get<UserObject>(handle, CUDA_ERROR_INVALID_VALUE);
}

void set_count(UserObject& object, std::uint64_t count) {
  object.count = count;
  object.can_leak = count != 0;
  object.share = count != 0 ? object.shares.lock() : nullptr;
}

void drop(Call& call, const Ref<UserObject>& object, unsigned count) {
  call.require(count <= object->count, "the program does not have that many references.");
  set_count(*object, object->count - count);
}

}  // namespace

CUDALOAD_MODEL(cuGraphCreate, Call& call, CUgraph* out, unsigned flags) {
  CUgraph& handle = call.at(out);
  call.require_flags(flags, 0);
  put_handle(handle, *make_graph(call));
}

CUDALOAD_RELEASE(cuGraphDestroy, handle, Call& call, CUgraph handle) {
  const Ref<Graph> graph = get_graph(call, handle);
  call.require(graph->depth == 0, "a child graph belongs to its node.");
  forbid_while_captured(call, *graph);
  end(call.state, graph, call.site.name);
}

CUDALOAD_MODEL(cuGraphClone, Call& call, CUgraph* out, CUgraph original) {
  CUgraph& handle = call.at(out);
  put_handle(handle, *clone(call, *get_graph(call, original), 0));
}

CUDALOAD_MODEL(cuGraphNodeFindInClone, Call& call, CUgraphNode* out, CUgraphNode original,
               CUgraph handle) {
  const auto& clones = get_graph(call, handle)->clones;
  const auto found = clones.find(get_node(call, original)->handle);
  call.require(found != clones.end() && find<Node>(call.state, found->second),
               "the graph has no copy of that node.");
  call.at(out) = pointer_to<CUgraphNode>(found->second);
}

CUDALOAD_RELEASE(cuGraphDestroyNode, handle, Call& call, CUgraphNode handle) {
  const Ref<Node> node = get_node(call, handle);
  forbid_with_memory(call, *node->graph, "lose a node");
  forbid_while_captured(call, *node->graph);
  end(call.state, node, call.site.name);
}

CUDALOAD_MODEL(cuGraphGetNodes, Call& call, CUgraph graph, CUgraphNode* out, std::size_t* count) {
  put_nodes(call, list_of(get_graph(call, graph)->nodes), out, count);
}

CUDALOAD_MODEL(cuGraphGetRootNodes, Call& call, CUgraph graph, CUgraphNode* out,
               std::size_t* count) {
  List roots;
  for (const auto& [id, node] : get_graph(call, graph)->nodes) {
    if (node->dependencies.empty()) roots.push_back(node.get());
  }
  put_nodes(call, roots, out, count);
}

CUDALOAD_MODEL(cuGraphNodeGetDependencies, Call& call, CUgraphNode node, CUgraphNode* out,
               std::size_t* count) {
  put_nodes(call, list_of(get_node(call, node)->dependencies), out, count);
}

CUDALOAD_MODEL(cuGraphNodeGetDependentNodes, Call& call, CUgraphNode node, CUgraphNode* out,
               std::size_t* count) {
  put_nodes(call, list_of(get_node(call, node)->dependents), out, count);
}

CUDALOAD_MODEL(cuGraphGetEdges, Call& call, CUgraph graph, CUgraphNode* from, CUgraphNode* to,
               std::size_t* count) {
  call.require((from == nullptr) == (to == nullptr), "one of the arrays is null.");
  List firsts;
  List seconds;
  for (const auto& [id, node] : get_graph(call, graph)->nodes) {
    for (const auto& [other, earlier] : node->dependencies) {
      firsts.push_back(earlier);
      seconds.push_back(node.get());
    }
  }
  std::size_t room = call.at(count);
  put_nodes(call, firsts, from, &room);
  put_nodes(call, seconds, to, count);
}

CUDALOAD_MODEL(cuGraphAddDependencies, Call& call, CUgraph graph, const CUgraphNode* from,
               const CUgraphNode* to, std::size_t count) {
  change_edges(call, graph, from, to, count, true);
}

CUDALOAD_MODEL(cuGraphRemoveDependencies, Call& call, CUgraph graph, const CUgraphNode* from,
               const CUgraphNode* to, std::size_t count) {
  change_edges(call, graph, from, to, count, false);
}

CUDALOAD_MODEL(cuUserObjectCreate, Call& call, CUuserObject* out, void* user, CUhostFn destroy,
               unsigned count, unsigned flags) {
  CUuserObject& handle = call.at(out);
  require_count(call, count);
  call.require(destroy != nullptr, "the destructor is null.");
  call.require(flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC,
               "the flags must be CU_USER_OBJECT_NO_DESTRUCTOR_SYNC.");
  const Ref<UserObject> object = call.add<UserObject>(call.device(0));
  object->count = count;
  object->shares = object->share = Ref<void>(user, [destroy, made = object->handle](void* own) {
    call_later(state(), destroy, own);
    if (const auto live = find<UserObject>(state(), made))
      end(state(), live, "release of its last reference");
  });
  put_handle(handle, *object);
}

CUDALOAD_MODEL(cuUserObjectRetain, Call& call, CUuserObject handle, unsigned count) {
  UserObject& object = *user_object(call, handle, count);
  set_count(object, object.count + count);
}

CUDALOAD_RELEASE(cuUserObjectRelease, handle, Call& call, CUuserObject handle, unsigned count) {
  drop(call, user_object(call, handle, count), count);
}

CUDALOAD_MODEL(cuGraphRetainUserObject, Call& call, CUgraph graph, CUuserObject handle,
               unsigned count, unsigned flags) {
  auto& kept = get_graph(call, graph)->user_objects;
  const Ref<UserObject> object = user_object(call, handle, count);
  call.require_flags(flags, CU_GRAPH_USER_OBJECT_MOVE);
  const Ref<void> share = object->shares.lock();
  if (flags != 0) drop(call, object, count);
  kept[object->handle].share = share;
  kept[object->handle].count += count;
}

CUDALOAD_MODEL(cuGraphReleaseUserObject, Call& call, CUgraph graph, CUuserObject handle,
               unsigned count) {
  auto& kept = get_graph(call, graph)->user_objects;
  require_count(call, count);
  const auto found = kept.find(number_of(handle));
  call.require(found != kept.end() && count <= found->second.count,
               "the graph does not have that many references.");
  found->second.count -= count;
  if (found->second.count == 0) kept.erase(found);
}

}  // namespace cudaload::sim::api
