#include "layers/code_hooks.hpp"

#include <memory>

#include "platform/lock.hpp"
#include "platform/unwinder.hpp"

struct cudaload_hook {
  cudaload::dispatch::Slots* slots;
  cudaload::dispatch::Slot slot;
  cudaload::dispatch::Function function;
  void* user;
  void (*release)(void* user);

  std::uint64_t number = 0;
  cudaload_hook* older = nullptr;
  unsigned running = 0;
  unsigned generation = 0;    ///< The process whose calls `running` counts.
  bool is_abandoned = false;  ///< Whether the last call to leave it has to destroy it.
};

namespace cudaload::layers {
namespace {

platform::Mutex hooks_mutex;
cudaload_hook* newest_hook = nullptr;
std::uint64_t hooks_added = 0;
thread_local const CodeHookedCall* innermost_call = nullptr;

// The threads that were in a hook at a fork do not exist in the child.
unsigned& running_in(cudaload_hook& hook) {
  if (hook.generation != platform::fork_generation()) {
    hook.generation = platform::fork_generation();
    hook.running = 0;
  }
  return hook.running;
}

}  // namespace

cudaload_hook* add_hook(dispatch::Slots& slots, Slot slot, Function function, void* user,
                        void (*release)(void* user)) {
  auto hook = std::make_unique<cudaload_hook>(cudaload_hook{&slots, slot, function, user, release});
  platform::prepare_unwinder();
  slots.hold(slot);
  const platform::Lock lock(hooks_mutex);
  hook->number = ++hooks_added;
  hook->older = newest_hook;
  return newest_hook = hook.release();
}

void remove_hook(cudaload_hook* hook) {
  {
    const platform::Lock lock(hooks_mutex);
    cudaload_hook** link = &newest_hook;
    while (*link != hook) link = &(*link)->older;
    *link = hook->older;
    // A thread that waited inside a hook could wait for itself, or for one that waits for it.
    if (CodeHookedCall::running() != nullptr) {
      // Its own calls from before a fork are not counted, and may be in this very hook.
      const CodeHookedCall* call = innermost_call;
      while (call != nullptr && call->hook_ != hook) call = call->outer_;
      hook->is_abandoned = call != nullptr || running_in(*hook) != 0;
      if (hook->is_abandoned) return;
    }
  }
  const auto is_running = [hook] {
    const platform::Lock lock(hooks_mutex);
    return running_in(*hook) != 0;
  };
  while (is_running()) platform::sleep_briefly();
  CodeHookedCall::destroy(hook);
}

void CodeHookedCall::destroy(cudaload_hook* hook) {
  const std::unique_ptr<cudaload_hook> owned(hook);
  hook->slots->let_go(hook->slot);
  if (hook->release != nullptr) hook->release(hook->user);
}

Function CodeHookedCall::choose(const dispatch::Slots& slots, Slot slot, Route& route) {
  const CodeHookedCall* earlier = innermost_call;
  while (earlier != nullptr && (earlier->slots_ != &slots || earlier->slot_ != slot))
    earlier = earlier->outer_;
  // A call from a callback, after an earlier one has passed them all, starts at the top again.
  const bool is_passed_on = earlier != nullptr && earlier->hook_ != nullptr;
  if (is_passed_on) route = earlier->route_;
  {
    const platform::Lock lock(hooks_mutex);
    for (hook_ = newest_hook; hook_ != nullptr; hook_ = hook_->older) {
      const bool is_ahead = !is_passed_on || hook_->number < earlier->hook_->number;
      if (is_ahead && hook_->slots == &slots && hook_->slot == slot) break;
    }
    if (hook_ != nullptr) ++running_in(*hook_);
  }
  slots_ = &slots;
  slot_ = slot;
  route_ = route;
  generation_ = platform::fork_generation();
  outer_ = innermost_call;
  innermost_call = this;
  return hook_ != nullptr ? hook_->function : nullptr;
}

void CodeHookedCall::leave() const {
  innermost_call = outer_;
  if (hook_ == nullptr || generation_ != platform::fork_generation()) return;
  const bool is_last = [this] {
    const platform::Lock lock(hooks_mutex);
    return --running_in(*hook_) == 0 && hook_->is_abandoned;
  }();
  if (is_last) destroy(hook_);
}

const CodeHookedCall* CodeHookedCall::running() {
  const CodeHookedCall* call = innermost_call;
  while (call != nullptr && call->hook_ == nullptr) call = call->outer_;
  return call;
}

void* CodeHookedCall::user() const { return hook_->user; }

}  // namespace cudaload::layers
