#include "sim/model/lifetime.hpp"

#include <algorithm>

#include "sim/model/findings.hpp"
#include "sim/model/heap.hpp"

namespace cudaload::sim::model {
namespace {

constexpr std::size_t max_remembered = 2048;

std::vector<Ref<Object>> owned_by(const State& state, const Context& context) {
  return select(state, [&](const Object& object) { return object.context.get() == &context; });
}

void end_context(State& state, Context& context, const char* call) {
  const std::vector<Ref<Object>> owned = owned_by(state, context);
  for (const auto& object : owned) object->ended_with_context = true;
  for (const auto& object : owned) end(state, object, call);
  context.legacy_stream.reset();
  context.thread_streams.clear();
  if (context.device->primary.get() == &context) context.device->primary.reset();
}

void end_module(State& state, Module& module, const char* call) {
  for (const auto& [name, function] : module.functions) end(state, function, call);
  for (const auto& block : module.variables) end(state, block, call);
  module.program.reset();
}

// An object is remembered for a while after its end, but its code can be large.
void forget_code(Function& function) {
  function.program.reset();
  function.code = nullptr;
}

void end_library(State& state, Library& library, const char* call) {
  for (const auto& [name, kernel] : library.kernels) end(state, kernel, call);
  for (const auto& [context, module] : library.modules) end(state, module, call);
  library.code = {};
}

void end_pool(State& state, const Ref<Pool>& pool) {
  auto& pools = state.heap.pools;
  pools.erase(std::remove(pools.begin(), pools.end(), pool), pools.end());
  trim(state, *pool, 0);
  if (pool->device->current_pool == pool) pool->device->current_pool.reset();
  if (pool->device->default_pool == pool) pool->device->default_pool.reset();
}

}  // namespace

void end(State& state, const Ref<Object>& object, const char* call) {
  if (object->ended_by != nullptr) return;
  object->ended_by = call;
  object->end_number = ++state.last_end_number;
  state.objects.erase(object->handle);
  switch (object->type) {
    case Type::context: end_context(state, static_cast<Context&>(*object), call); break;
    case Type::module: end_module(state, static_cast<Module&>(*object), call); break;
    case Type::function: forget_code(static_cast<Function&>(*object)); break;
    case Type::library: end_library(state, static_cast<Library&>(*object), call); break;
    case Type::memory: reclaim(state, std::static_pointer_cast<Block>(object)); break;
    case Type::pool: end_pool(state, std::static_pointer_cast<Pool>(object)); break;
    default: break;
  }
  state.ended.push_back(object);
  if (state.ended.size() > max_remembered) state.ended.pop_front();
}

void report_leftovers(State& state, const Context& context, const char* call) {
  for (const auto& object : owned_by(state, context)) {
    if (object->can_leak)
      record(state, leak_of(*object, compose(" before {} ended its context", call)));
  }
}

void end_all(State& state, const char* call, const std::function<bool(const Object&)>& wanted) {
  for (const auto& object : select(state, wanted)) end(state, object, call);
}

}  // namespace cudaload::sim::model
