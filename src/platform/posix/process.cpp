#include "platform/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace cudaload::platform {
namespace {

std::atomic<int> sections{0};
std::atomic<int> forks{0};
std::atomic<unsigned> generation{0};
thread_local int depth = 0;
thread_local int cancel_state = 0;

// Raises `mine` at a moment when `theirs` counts no other thread. A fork from a plugin's
// constructor holds the lock that a load waits for, so neither side waits for ever.
void enter(std::atomic<int>& mine, const std::atomic<int>& theirs, int own_share) {
  ++mine;
  if (theirs == own_share) return;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  do {
    --mine;
    sleep_briefly();
    ++mine;
  } while (theirs != own_share && std::chrono::steady_clock::now() < deadline);
}

int own_sections() { return depth > 0 ? 1 : 0; }

// The priority puts this ahead of the constructors of a program that links statically.
__attribute__((constructor(101))) void watch_forks() {
  pthread_atfork([] { enter(forks, sections, own_sections()); }, [] { --forks; },
                 [] {
                   sections = own_sections();
                   forks = 0;
                   ++generation;
                 });
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

void write_to_stderr(std::string_view text) {
  const Uninterrupted uninterrupted;
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

unsigned fork_generation() { return generation; }

void sleep_briefly() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

Uninterrupted::Uninterrupted() {
  if (depth++ > 0) return;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  enter(sections, forks, 0);
}

Uninterrupted::~Uninterrupted() {
  if (--depth > 0) return;
  --sections;
  pthread_setcancelstate(cancel_state, nullptr);
}

}  // namespace cudaload::platform
