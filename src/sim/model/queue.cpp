#include "sim/model/queue.hpp"

#include <algorithm>
#include <thread>

#include "sim/model/capture.hpp"
#include "sim/model/deliveries.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/lifetime.hpp"
#include "sim/model/perform.hpp"

namespace cudaload::sim::model {
namespace {

// Tasks move between lists by splicing, so nothing that has been submitted is lost to a shortage.
using Tasks = std::list<Task>;

// Parks the first task behind work that it waits for, if there is any.
bool park(Tasks& tasks) {
  auto& awaited = tasks.front().awaited;
  while (!awaited.empty() && awaited.back()->is_done) awaited.pop_back();
  if (awaited.empty()) return false;
  Tasks& blocked = awaited.back()->blocked;
  blocked.splice(blocked.end(), tasks, tasks.begin());
  return true;
}

void count_done(State& state) {
  if (--state.pending_tasks == 0) state.idle.notify_all();
}

// Runs the first task, and moves those that were parked behind it to `woken`.
void run(State& state, Lock& lock, Tasks& line, Tasks& woken) {
  Task& task = line.front();
  try {
    perform(state, lock, task);
  } catch (...) {
    poison(*task.origin.stream->device, CUDA_ERROR_LAUNCH_FAILED);
  }
  Progress& progress = *task.mark.progress;
  progress.is_done = true;
  progress.done.notify_all();
  woken.splice(woken.end(), progress.blocked);
  line.pop_front();
  count_done(state);
}

void serve(State& state, Lock& lock, Tasks& tasks);

// Gives the tasks to a new thread. They stay if there is none to be had.
void hand_over(State& state, Tasks& tasks) noexcept {
  if (tasks.empty()) return;
  try {
    const auto theirs = std::make_shared<Tasks>();
    std::thread([&state, theirs] {
      Lock lock(state.mutex);
      serve(state, lock, *theirs);
    }).detach();
    theirs->swap(tasks);
  } catch (const std::exception&) {
    return;
  }
}

void serve(State& state, Lock& lock, Tasks& tasks) {
  while (!tasks.empty()) {
    if (park(tasks)) continue;
    Tasks first;
    first.splice(first.end(), tasks, tasks.begin());
    // The program's own code may wait for any of the others.
    if (calls_program(first.front().work)) hand_over(state, tasks);
    run(state, lock, first, tasks);
  }
}

}  // namespace

bool are_reached(const Marks& marks) { return std::all_of(marks.begin(), marks.end(), is_reached); }

void Batch::add(Mark& last, const Marks& others, Origin origin, Work work) {
  Tasks added;
  Task& task = added.emplace_back(Task{std::move(work), std::move(origin), {}});
  for (const Mark& other : others) {
    if (!is_reached(other)) task.awaited.push_back(other.progress);
  }
  if (!is_reached(last)) task.awaited.push_back(last.progress);
  auto progress = std::make_shared<Progress>();
  call_.state.order.advance(last, others);
  last.progress = std::move(progress);
  task.mark = last;
  ++call_.state.pending_tasks;
  tasks_.splice(tasks_.end(), added);
}

// The calling thread does only work of its own, and no callback, since those may wait for it.
Batch::~Batch() {
  Tasks others;
  while (!tasks_.empty()) {
    if (park(tasks_)) continue;
    const Work& work = tasks_.front().work;
    if (std::holds_alternative<HostCall>(work) || std::holds_alternative<Callback>(work)) {
      others.splice(others.end(), tasks_, tasks_.begin());
    } else {
      run(call_.state, call_.lock, tasks_, others);
    }
  }
  hand_over(call_.state, others);
  serve(call_.state, call_.lock, others);
}

void call_later(State& state, CUhostFn function, void* user) noexcept {
  try {
    std::thread([&state, function, user] {
      Lock lock(state.mutex);
      {
        const Unlocked unlocked(lock);
        function(user);
      }
      count_done(state);
    }).detach();
    ++state.pending_tasks;
  } catch (const std::exception&) {
    return;  // The object leaks, which is safe.
  }
}

void settle(State& state, const Mark& mark) {
  state.order.settle(mark.ticket, is_reached(mark),
                     [&](Track track) { deliver_settled(state, track); });
}

void wait_for(State& state, Lock& lock, const Marks& marks) {
  for (const Mark& mark : marks) {
    if (mark.progress) mark.progress->done.wait(lock, [&] { return is_reached(mark); });
  }
  for (const Mark& mark : marks) settle(state, mark);
}

void finish(Call& call, const Context& context, const Marks& marks) {
  wait_for(call.state, call.lock, marks);
  call.check_sticky(context);
}

void query(Call& call, const Marks& marks) {
  if (are_reached(marks)) return wait_for(call.state, call.lock, marks);
  call.result = CUDA_ERROR_NOT_READY;
}

Marks pending_in(const State& state, const std::set<Context*>& contexts) {
  Marks pending;
  for (Context* context : contexts) {
    for (Mark& mark : unsettled(state, context->unsettled)) pending.push_back(std::move(mark));
  }
  return pending;
}

void end_when_idle(Call& call, const std::function<Ref<Object>()>& get) {
  const Ref<Context> context = get()->context;
  forbid_unless_relaxed(call);
  wait_for(call.state, call.lock, pending_in(call.state, {context.get()}));
  end(call.state, get(), call.site.name);
}

Marks unsettled(const State& state, std::map<Track, Mark>& marks) {
  Marks left;
  for (auto each = marks.begin(); each != marks.end();) {
    const bool is_settled = state.order.is_settled(each->second.ticket);
    if (!is_settled) left.push_back(each->second);
    each = is_settled ? marks.erase(each) : std::next(each);
  }
  return left;
}

}  // namespace cudaload::sim::model
