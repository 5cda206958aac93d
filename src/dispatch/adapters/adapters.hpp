// Adapters serve a newer entry point through an older one, for the arguments that it can take.
// docs/versions.md lists each with its condition.
#pragma once

#include <functional>

#include "dispatch/binding.hpp"

namespace cudaload::dispatch {

struct Adapter {
  Slot slot;
  Slot needs;  ///< It applies where this is native, or adapted by an earlier adapter.
  Function function;
};

using AdapterVisitor = std::function<void(const Adapter&)>;

/// Visits them in order of preference, and each after those that it may build on.
void for_each_adapter(const AdapterVisitor& visit);

/// The oldest driver that serves a slot, natively or through adapters.
int adapted_since(Slot slot);

void for_each_context_adapter(const AdapterVisitor& visit);
void for_each_graph_adapter(const AdapterVisitor& visit);
void for_each_memory_adapter(const AdapterVisitor& visit);
void for_each_stream_adapter(const AdapterVisitor& visit);

}  // namespace cudaload::dispatch
