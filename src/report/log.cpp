#include "report/log.hpp"

#include <atomic>

#include "platform/lock.hpp"
#include "support/strings.hpp"

namespace cudaload::report {
namespace {

std::atomic<Weight> to_stderr{Weight::none};
std::atomic<bool> to_callback{false};
std::atomic<void (*)()> prepare_stderr{nullptr};

// No lock is held while a callback runs: it may use CUDA, open libraries or replace itself.
struct Sink {
  cudaload_log_callback callback = nullptr;
  void* user = nullptr;
  int running = 0;
  unsigned generation = 0;
};
platform::Mutex sink_mutex;
Sink shared_sink;
thread_local int running_here = 0;

template <typename Change>
Sink update_sink(Change change) {
  const platform::Lock lock(sink_mutex);
  // The threads that were in a callback at a fork do not exist in the child.
  if (shared_sink.generation != platform::fork_generation()) {
    shared_sink.generation = platform::fork_generation();
    shared_sink.running = running_here;
  }
  change(shared_sink);
  return shared_sink;
}

void count_running(Sink& sink, int step) {
  sink.running += step;
  running_here += step;
}

struct Running {
  Sink sink = update_sink([](Sink& shared) { count_running(shared, 1); });

  Running() = default;
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    update_sink([](Sink& shared) { count_running(shared, -1); });
  }
};

}  // namespace

void log_to_stderr(Weight least) { to_stderr = least; }

void before_stderr(void (*prepare)()) { prepare_stderr = prepare; }

void set_log_callback(cudaload_log_callback callback, void* user) {
  // Callbacks on this thread are not counted meanwhile, or two that each replace the callback
  // would wait for one another.
  const int suspended = running_here;
  update_sink([&](Sink& sink) {
    sink.callback = callback;
    sink.user = user;
    to_callback = callback != nullptr;
    count_running(sink, -suspended);
  });
  while (update_sink([](Sink&) {}).running > 0) platform::sleep_briefly();
  update_sink([&](Sink& sink) { count_running(sink, suspended); });
}

bool is_logging() { return to_stderr != Weight::none || to_callback; }

void log(std::string_view line, Weight weight) {
  if (!is_logging()) return;
  const std::string text = support::printable(line);
  const Running running;
  if (running.sink.callback != nullptr) {
    running.sink.callback(text.c_str(), running.sink.user);
  } else if (weight >= to_stderr) {
    if (const auto prepare = prepare_stderr.load()) prepare();
    platform::write_to_stderr("cudaload: " + text + "\n");
  }
}

}  // namespace cudaload::report
