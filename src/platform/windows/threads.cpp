#include "platform/threads.hpp"

#include <thread>

#include "platform/windows/win32.hpp"
#include "support/patterns.hpp"

namespace cudaload::platform {
namespace {

void WINAPI say(void* it) { static_cast<Farewell*>(it)->say(*static_cast<Farewell*>(it)); }

}  // namespace

std::uint32_t process_id() { return GetCurrentProcessId(); }
std::uint32_t thread_id() { return GetCurrentThreadId(); }

std::string program_name() { return std::string(support::last_part(file_of(nullptr))); }

std::string thread_name() { return {}; }

// Windows does not tell one process the environment of another.
std::string run_name(const char* /*variable*/) { return std::to_string(process_id()); }

void start_in_background(std::function<void()> work) { std::thread(std::move(work)).detach(); }

// The C runtime ends the process when `main` returns, which is how programs end there.
bool has_only_threads(unsigned /*count*/) { return false; }

void at_thread_end(Farewell& farewell) {
  static const DWORD key = FlsAlloc(say);
  if (key != FLS_OUT_OF_INDEXES) FlsSetValue(key, &farewell);
}

}  // namespace cudaload::platform
