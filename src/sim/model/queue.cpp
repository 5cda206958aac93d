#include "sim/model/queue.hpp"

#include <algorithm>
#include <thread>

#include "sim/model/faults.hpp"

namespace cudaload::sim::model {
namespace {

// The legacy stream and the blocking streams of one context wait for each other.
bool blocks_with(const Stream& a, const Stream& b) {
  return a.context == b.context && (a.is_legacy || b.is_legacy) &&
         ((a.flags | b.flags) & CU_STREAM_NON_BLOCKING) == 0;
}

template <typename Wanted>
Marks ends_of(const State& state, Wanted wanted) {
  Marks marks;
  for (const Ref<Stream>& stream : state.busy_streams) {
    if (wanted(*stream)) marks.push_back({stream, stream->submitted});
  }
  return marks;
}

// The work is destroyed without the mutex too, since it may hold the last of a test's kernel.
void run(State& state, Lock& lock, const Ref<Stream>& stream, Work& work) {
  const CUresult status = stream->device->sticky;
  lock.unlock();
  this_thread().in_stream = true;
  bool threw = false;
  try {
    work(status);
  } catch (...) {
    threw = true;
  }
  this_thread().in_stream = false;
  work = nullptr;
  lock.lock();
  if (threw) poison(*stream->device, CUDA_ERROR_LAUNCH_FAILED);
  if (++stream->completed == stream->submitted) {
    auto& busy = state.busy_streams;
    busy.erase(std::find(busy.begin(), busy.end(), stream));
  }
  state.progress.notify_all();
}

void serve(const Ref<Stream>& stream) {
  State& all = state();
  Lock lock(all.mutex);
  while (!stream->waiting.empty()) {
    Task& task = stream->waiting.front();
    wait_for(all, lock, task.after);
    run(all, lock, stream, task.work);
    stream->waiting.pop_front();
  }
  stream->has_thread = false;
}

}  // namespace

Marks ahead_of(const State& state, const Ref<Stream>& stream) {
  return ends_of(state, [&](const Stream& other) {
    return &other == stream.get() || blocks_with(other, *stream);
  });
}

Marks pending_in(const State& state, const Context* context) {
  return ends_of(state, [&](const Stream& stream) {
    return context == nullptr || stream.context.get() == context;
  });
}

void wait_for(State& state, Lock& lock, const Marks& marks) {
  for (const Mark& mark : marks) state.progress.wait(lock, [&] { return mark.reached(); });
}

void finish(Call& call, const Context& context, const Marks& marks) {
  wait_for(call.state, call.lock, marks);
  call.check_sticky(context);
}

Mark enqueue(Call& call, const Ref<Stream>& stream, Pace pace, Work work, Marks after) {
  auto& busy = call.state.busy_streams;
  busy.reserve(busy.size() + 1);
  const bool runs_now = after.empty() && pace != Pace::own_thread;
  if (!runs_now) {
    if (!stream->has_thread) std::thread(serve, stream).detach();
    stream->has_thread = true;
    stream->waiting.push_back({std::exchange(work, nullptr), std::move(after)});
  }
  // Nothing below can fail, so a stream never waits for a task that was not added.
  if (stream->submitted == stream->completed) busy.push_back(stream);
  Mark mark{stream, ++stream->submitted};
  if (runs_now) run(call.state, call.lock, stream, work);
  return mark;
}

}  // namespace cudaload::sim::model
