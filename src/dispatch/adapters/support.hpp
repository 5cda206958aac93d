// What the adapters' source files share.
#pragma once

#include <algorithm>

#include "catalog/results.hpp"
#include "dispatch/adapters/adapters.hpp"
#include "dispatch/adapters/types.hpp"
#include "dispatch/slots.hpp"
#include "dispatch/unavailable.hpp"

namespace cudaload::dispatch {

using namespace results;  // NOLINT(google-build-using-namespace)

/// Erases a function's type, having checked that it takes what its slot passes.
template <typename... Wanted, typename... Given>
Function checked(const Cell<int(Wanted...)>& /*slot*/, int (*function)(Given...)) {
  static_assert(((sizeof(Wanted) == sizeof(Given)) && ...));  // NOLINT(bugprone-sizeof-expression)
  return reinterpret_cast<Function>(function);
}

#define CUDALOAD_ADAPT(symbol, needs, function) \
  visit({Slot::symbol, Slot::needs, checked(slots.symbol, function)})

/// Both flavours of an entry point, given a function template over `bool per_thread`.
#define CUDALOAD_ADAPT_BOTH(symbol, needs, function) \
  CUDALOAD_ADAPT(symbol, needs, function<false>);    \
  CUDALOAD_ADAPT(symbol##_ptsz, needs##_ptsz, function<true>)

/// In such a template, the member of `Slot::` or `slots.` that has its flavour.
#define CUDALOAD_FLAVOUR(name) (per_thread ? name##_ptsz : name)

/// Whether the edges are all of the one kind that drivers before 12.3 have.
inline bool are_plain(const EdgeData* edges, std::size_t count) {
  return edges == nullptr ||
         std::all_of(edges, edges + count, [](const EdgeData& edge) { return edge == EdgeData{}; });
}

constexpr const char* edge_data_feature = "an edge with a type or a port";

}  // namespace cudaload::dispatch
