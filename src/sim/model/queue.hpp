// When work runs. It runs in the call that submits it if nothing that it waits for is pending.
// Otherwise, and for a host callback always, it runs on a thread that lasts while work is ready.
#pragma once

#include "sim/model/call.hpp"
#include "sim/model/work.hpp"

namespace cudaload::sim::model {

struct Progress {
  bool is_done = false;
  std::list<Task> blocked;
  std::condition_variable done;
};

inline bool is_reached(const Mark& mark) { return !mark.progress || mark.progress->is_done; }
bool are_reached(const Marks& marks);

/// The work of one call. None of it starts before this ends, which may let go of the mutex.
class Batch {
 public:
  explicit Batch(Call& call) : call_(call) {}
  ~Batch();
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  /// Puts work on the track of `last` and after `others`. `last` becomes the point behind it.
  void add(Mark& last, const Marks& others, Origin origin, Work work);

 private:
  Call& call_;
  std::list<Task> tasks_;
};

/// Calls the program soon, on another thread and in no stream. The mutex is held.
void call_later(State& state, CUhostFn function, void* user) noexcept;

/// Notes that the host knows all before a mark to be done, and its own work if that is. Copies
/// among all that arrive.
void settle(State& state, const Mark& mark);

/// Waits for the marks, and settles them.
void wait_for(State& state, Lock& lock, const Marks& marks);

/// The same, and then ends the call if the context has a sticky error.
void finish(Call& call, const Context& context, const Marks& marks);

/// Settles the marks if they have been reached, and otherwise makes the call say "not ready".
void query(Call& call, const Marks& marks);

/// The marks that are not settled. It drops the others.
Marks unsettled(const State& state, std::map<Track, Mark>& marks);

/// The work of those contexts that the host has not waited for.
Marks pending_in(const State& state, const std::set<Context*>& contexts);

/// Ends an object that a handle names once its context is idle, which a capture may forbid. Another
/// thread may end it meanwhile, so `get` is asked again.
void end_when_idle(Call& call, const std::function<Ref<Object>()>& get);

}  // namespace cudaload::sim::model
