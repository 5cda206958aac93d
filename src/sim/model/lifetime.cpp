#include "sim/model/lifetime.hpp"

#include "sim/model/capture.hpp"
#include "sim/model/executable.hpp"
#include "sim/model/findings.hpp"
#include "sim/model/heap.hpp"
#include "sim/model/virtual_memory.hpp"

namespace cudaload::sim::model {
namespace {

constexpr std::size_t max_remembered = 2048;

void end_stream(State& state, Stream& stream, const char* call) {
  leave_capture(state, stream, call);
  state.order.retire(stream.last);
}

void end_context(State& state, Context& context, const char* call) {
  for (Object* object : context.owned) object->ended_with_context = true;
  while (!context.owned.empty()) end(state, shared(*context.owned.front()), call);
  if (context.legacy_stream) end_stream(state, *context.legacy_stream, call);
  for (const auto& [thread, stream] : context.thread_streams) end_stream(state, *stream, call);
  context.legacy_stream.reset();
  context.thread_streams.clear();
  context.unsettled.clear();
  context.since_legacy.clear();
  state.contexts.erase(&context);
  if (context.device->primary.get() == &context) context.device->primary.reset();
}

void end_block(State& state, Block& block, const char* call) {
  if (block.kind == Memory::mapped) return end_mapping(state, block, call);
  reclaim(state, shared(block));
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
  state.heap.pools.erase(pool);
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
  if (object->context) object->context->owned.erase(object->place);
  switch (object->type) {
    case Type::context: end_context(state, static_cast<Context&>(*object), call); break;
    case Type::module: end_module(state, static_cast<Module&>(*object), call); break;
    case Type::function: forget_code(static_cast<Function&>(*object)); break;
    case Type::library: end_library(state, static_cast<Library&>(*object), call); break;
    case Type::stream: end_stream(state, static_cast<Stream&>(*object), call); break;
    case Type::graph: end_graph(state, static_cast<Graph&>(*object), call); break;
    case Type::node: end_node(state, static_cast<Node&>(*object), call); break;
    case Type::executable: end_executable(state, static_cast<Executable&>(*object), call); break;
    case Type::reservation: end_reservation(state, static_cast<Reservation&>(*object), call); break;
    case Type::physical: end_physical(state, static_cast<Physical&>(*object), call); break;
    case Type::user_object: static_cast<UserObject&>(*object).share.reset(); break;
    case Type::mipmap:
      for (const auto& level : static_cast<Mipmap&>(*object).levels) end(state, level, call);
      break;
    case Type::memory: end_block(state, static_cast<Block&>(*object), call); break;
    case Type::pool: end_pool(state, std::static_pointer_cast<Pool>(object)); break;
    default: break;
  }
  state.ended.push_back(object);
  if (state.ended.size() > max_remembered) state.ended.pop_front();
}

void report_leftovers(State& state, const Context& context, const char* call) {
  for (const Object* object : context.owned) {
    if (object->can_leak)
      record(state, leak_of(*object, compose(" before {} ended its context", call)));
  }
}

void end_all(State& state, const char* call, const std::function<bool(const Object&)>& wanted) {
  for (const auto& object : select(state, wanted)) end(state, object, call);
}

}  // namespace cudaload::sim::model
