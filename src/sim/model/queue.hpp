// The order of work. Work runs in the call that submits it if nothing is ahead of it. Otherwise it
// goes to a thread that lasts while the stream has work, as host callbacks always do.
#pragma once

#include "sim/model/call.hpp"

namespace cudaload::sim::model {

enum class Pace {
  brief,      ///< Short enough to run with the mutex held, which it must not take itself.
  lengthy,    ///< Runs without the mutex.
  own_thread  ///< May wait for the thread that submits it.
};

inline Pace pace_for(std::size_t bytes) { return bytes <= 65536 ? Pace::brief : Pace::lengthy; }

/// What new work in the stream must wait for: its own, and that of the streams it blocks with.
Marks ahead_of(const State& state, const Ref<Stream>& stream);

/// The work so far of a context, or of all for null.
Marks pending_in(const State& state, const Context* context);

void wait_for(State& state, Lock& lock, const Marks& marks);

/// Waits for the marks, and then ends the call if the context has a sticky error.
void finish(Call& call, const Context& context, const Marks& marks);

Mark enqueue(Call& call, const Ref<Stream>& stream, Pace pace, Work work, Marks after);

/// Adds work to a stream, and returns the point just after it.
template <typename Function>
Mark submit(Call& call, const Ref<Stream>& stream, Pace pace, Function work) {
  Marks after = ahead_of(call.state, stream);
  if (pace != Pace::brief || !after.empty()) {
    return enqueue(call, stream, pace, std::move(work), std::move(after));
  }
  work(CUDA_SUCCESS);
  return {};
}

}  // namespace cudaload::sim::model
