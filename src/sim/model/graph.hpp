// Graphs of work, as a program builds or captures them.
#pragma once

#include "sim/model/call.hpp"
#include "sim/model/work.hpp"

namespace cudaload::sim::model {

struct Node : Object {
  static constexpr Type own_type = Type::node;
  Work work;
  Graph* graph = nullptr;
  std::map<std::uint64_t, Node*> dependencies;  ///< These two are by id.
  std::map<std::uint64_t, Node*> dependents;
};

/// One of the program's objects, with the count of the program's own references.
struct UserObject : Object {
  static constexpr Type own_type = Type::user_object;
  std::uint64_t count = 0;
  Ref<void> share;             ///< Null while the count is zero.
  std::weak_ptr<void> shares;  ///< It ends, and the program's destructor is called, with the last.
};

struct UserReferences {
  Ref<void> share;
  std::uint64_t count = 0;
};

/// It belongs to no context.
struct Graph : Object {
  static constexpr Type own_type = Type::graph;
  Nodes nodes;
  std::map<Handle, UserReferences> user_objects;
  unsigned depth = 0;               ///< How many graphs it lies in.
  std::map<Handle, Handle> clones;  ///< In a clone: its nodes, by those of the original.
  std::set<std::uint64_t> freed;    ///< The ids of the blocks that its nodes free.
  bool manages_memory = false;      ///< Whether it has a node that allocates or frees.
  Handle executable = 0;            ///< Such a graph has one at a time.
};

inline Ref<Graph> get_graph(Call& call, CUgraph handle) {
  return call.get<Graph>(handle, CUDA_ERROR_INVALID_VALUE);
}

inline Ref<Node> get_node(Call& call, CUgraphNode handle) {
  return call.get<Node>(handle, CUDA_ERROR_INVALID_VALUE);
}

Ref<Graph> make_graph(Call& call);

/// A copy that is to lie in `depth` graphs.
Ref<Graph> clone(Call& call, const Graph& graph, unsigned depth);

/// The node gets its own copy of a child graph.
Ref<Node> add_node(Call& call, Graph& graph, const Nodes& dependencies, Work work);

/// The nodes of a list, which must be different ones of that graph.
Nodes nodes_of(Call& call, const Graph& graph, const CUgraphNode* list, std::size_t count);

void connect(Node& from, Node& to);
void disconnect(Node& from, Node& to);

CUgraphNodeType type_of(const Work& work);

/// Ends the call if the graph allocates or frees memory, since it then cannot do `what`.
void forbid_with_memory(Call& call, const Graph& graph, const char* what);

void end_node(State& state, Node& node, const char* call);
void end_graph(State& state, Graph& graph, const char* call);

}  // namespace cudaload::sim::model
