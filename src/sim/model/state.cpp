#include "sim/model/state.hpp"

#include <algorithm>
#include <utility>

#include "sim/model/environment.hpp"
#include "sim/model/names.hpp"

namespace cudaload::sim::model {

State& state() {
  static State* const only = [] {
    auto made = std::make_unique<State>();
    made->calls_by_base.resize(slot_count());
    apply_environment(*made);
    return made.release();
  }();
  return *only;
}

ThreadState& this_thread() {
  thread_local ThreadState own{};
  return own;
}

std::uint64_t thread_id(State& state) {
  std::uint64_t& id = this_thread().id;
  if (id == 0) id = ++state.last_thread;
  return id;
}

void push_context(State& state, Handle context) {
  Handle& top = this_thread().context;
  if (top != 0) state.covered_contexts[thread_id(state)].push_back(top);
  top = context;
}

Handle pop_context(State& state) {
  const Handle popped = std::exchange(this_thread().context, 0);
  const auto covered = state.covered_contexts.find(thread_id(state));
  if (covered == state.covered_contexts.end()) return popped;
  if (!covered->second.empty()) {
    this_thread().context = covered->second.back();
    covered->second.pop_back();
  }
  if (covered->second.empty()) state.covered_contexts.erase(covered);
  return popped;
}

std::vector<Handle> context_stack(State& state) {
  std::vector<Handle> stack;
  const auto covered = state.covered_contexts.find(thread_id(state));
  if (covered != state.covered_contexts.end()) stack = covered->second;
  if (this_thread().context != 0) stack.push_back(this_thread().context);
  return stack;
}

void set_context_stack(State& state, const std::vector<Handle>& stack) {
  state.covered_contexts.erase(thread_id(state));
  this_thread().context = 0;
  for (const Handle context : stack) push_context(state, context);
}

// No address of the program's looks like one of these.
Handle new_handle(State& state) { return 0x5100'0000'0000'0000U | ++state.last_id << 4U; }

void publish(State& state, const Ref<Object>& object) {
  std::list<Object*> place{object.get()};
  state.objects.emplace(object->handle, object);
  if (object->type == Type::context) state.contexts.insert(static_cast<Context*>(object.get()));
  if (!object->context) return;
  object->place = place.begin();
  object->context->owned.splice(object->context->owned.end(), place);
}

std::vector<Ref<Object>> select(const State& state,
                                const std::function<bool(const Object&)>& wanted) {
  std::vector<Ref<Object>> selected;
  for (const auto& [handle, object] : state.objects) {
    if (wanted(*object)) selected.push_back(object);
  }
  std::sort(selected.begin(), selected.end(),
            [](const auto& a, const auto& b) { return a->id < b->id; });
  return selected;
}

}  // namespace cudaload::sim::model
