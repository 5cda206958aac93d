// What the adapters' source files share.
#pragma once

#include <algorithm>
#include <functional>

#include "catalogs/generated/cuda.hpp"
#include "catalogs/results.hpp"
#include "layers/adapters/types.hpp"
#include "layers/layer.hpp"

namespace cudaload::layers::adapters {

using namespace catalogs;        // NOLINT(google-build-using-namespace)
using namespace catalogs::cuda;  // NOLINT(google-build-using-namespace)

/// What adapters call: the table below them, with the adapters that fill its gaps.
extern CUDALOAD_INTERNAL Table served;

/// For an adapter that cannot serve its arguments: notes why, and returns CUDA_ERROR_NOT_SUPPORTED.
/// `what` names the thing that needs the native entry point.
int refuse(Slot slot, const char* what) noexcept;

struct Adapter {
  Slot slot;
  Slot needs;  ///< It applies where this is native, or adapted by an earlier adapter.
  Function function;
};

using AdapterVisitor = std::function<void(const Adapter&)>;

void for_each_context_adapter(const AdapterVisitor& visit);
void for_each_graph_adapter(const AdapterVisitor& visit);
void for_each_memory_adapter(const AdapterVisitor& visit);
void for_each_stream_adapter(const AdapterVisitor& visit);

#define CUDALOAD_ADAPT(entry, needs, function) \
  visit({entry, needs, dispatch::as_entry(entry, function)})

/// Both flavours of an entry point, given a function template over `bool per_thread`.
#define CUDALOAD_ADAPT_BOTH(symbol, needs, function) \
  CUDALOAD_ADAPT(symbol, needs, function<false>);    \
  CUDALOAD_ADAPT(symbol##_ptsz, needs##_ptsz, function<true>)

/// In such a template, the entry point that has its flavour.
#define CUDALOAD_FLAVOUR(name) (per_thread ? name##_ptsz : name)

/// Whether the edges are all of the one kind that drivers before 12.3 have.
inline bool are_plain(const EdgeData* edges, std::size_t count) {
  return edges == nullptr ||
         std::all_of(edges, edges + count, [](const EdgeData& edge) { return edge == EdgeData{}; });
}

constexpr const char* edge_data_feature = "an edge with a type or a port";

}  // namespace cudaload::layers::adapters
