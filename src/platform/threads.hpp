// Threads and processes, as a trace names and follows them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace cudaload::platform {

/// The numbers that the system's own tools show.
std::uint32_t process_id();
std::uint32_t thread_id();

std::string program_name();
/// Empty if it has none.
std::string thread_name();

/// Names the oldest ancestor of this process, or itself, from which on all were started with this
/// variable as it is now. The processes of one run then get one name, which no other run has.
std::string run_name(const char* variable);

/// Runs `work` on a thread that nothing waits for, and that takes none of the program's signals.
void start_in_background(std::function<void()> work);

/// Whether the main thread has ended, and only that many others are left.
bool has_only_threads(unsigned count);

struct Farewell {
  void (*say)(Farewell& self);
};

/// Calls it when this thread ends, in the place of any earlier one. The main thread, whose calls
/// may go on during `exit`, does not end before the process does.
void at_thread_end(Farewell& farewell);

}  // namespace cudaload::platform
