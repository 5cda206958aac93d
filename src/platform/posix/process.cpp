#include "platform/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace cudaload::platform {
namespace {

std::atomic<int> sections{0};
std::atomic<int> forks{0};
std::atomic<unsigned> generation{0};
thread_local bool forking = false;
thread_local int depth = 0;
thread_local int cancel_state = 0;

// A fork from a plugin's constructor holds the lock that a load waits for, so neither side waits
// for ever.
template <typename Done>
void wait_until(Done done) {
  if (done()) return;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  do {
    sleep_briefly();
  } while (!done() && std::chrono::steady_clock::now() < deadline);
}

int own_sections() { return depth > 0 ? 1 : 0; }

// A fork never gives way, so it waits only for the sections that have begun.
void before_fork() {
  ++forks;
  forking = true;
  wait_until([] { return sections == own_sections(); });
}

void after_fork() {
  forking = false;
  --forks;
}

void in_child() {
  forking = false;
  forks = 0;
  sections = own_sections();
  ++generation;
}

// Another library's fork handler may call CUDA, and must not wait for its own fork.
bool try_to_enter() {
  ++sections;
  if (forks == 0 || forking) return true;
  --sections;
  return false;
}

// The priority puts this ahead of the constructors of a program that links statically.
__attribute__((constructor(101))) void watch_forks() {
  pthread_atfork(before_fork, after_fork, in_child);
}

}  // namespace

std::optional<std::string> environment(const char* name) {
#ifdef __linux__
  const char* value = secure_getenv(name);
#else
  const char* value = issetugid() != 0 ? nullptr : std::getenv(name);
#endif
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

void write_to_stderr(std::string_view text) {
  const ErrorNumberRestored restored;
  const Uninterrupted uninterrupted;
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

unsigned fork_generation() { return generation; }

void sleep_briefly() {
  const ErrorNumberRestored restored;
  std::this_thread::sleep_for(std::chrono::microseconds(100));
}

ErrorNumberRestored::ErrorNumberRestored() : saved_{errno, 0} {}
ErrorNumberRestored::~ErrorNumberRestored() { errno = saved_.of_c_library; }

Uninterrupted::Uninterrupted() {
  if (depth++ > 0) return;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  bool entered = false;
  wait_until([&] { return entered = try_to_enter(); });
  if (!entered) ++sections;
}

Uninterrupted::~Uninterrupted() {
  if (--depth > 0) return;
  --sections;
  pthread_setcancelstate(cancel_state, nullptr);
}

}  // namespace cudaload::platform
