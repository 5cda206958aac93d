#include "sim/model/exit_report.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "platform/target.hpp"
#include "sim/model/findings.hpp"

namespace cudaload::sim::model {
namespace {

std::atomic<bool> reports_at_exit{false};
std::atomic<bool> is_strict{false};

// Few programs and no test framework use this one.
constexpr int strict_status = 86;

// This must run after the program's static destructors, which may still free things. On ELF, those
// of a library that was opened later would run before them.
#ifdef __GNUC__
[[gnu::destructor]]
#endif
void report_at_exit() {
  if (!reports_at_exit) return;
  Lock lock(state().mutex, std::try_to_lock);
  // Windows has ended the other threads by now, and one of them may have held the mutex.
  if (!lock && platform::is_windows) return;
  if (!lock) lock.lock();
  const std::vector<Finding> leaks = list_leaks(state());
  for (const Finding& leak : leaks) print(leak);
  if (!is_strict || (leaks.empty() && state().findings.empty() && !state().has_dropped_findings))
    return;
  std::fprintf(stderr,
               "cudaload sim: there were findings, so CUDALOAD_SIM_STRICT fails the process.\n");
  std::fflush(nullptr);
  std::_Exit(strict_status);
}

#ifndef __GNUC__
const struct AtUnload {
  ~AtUnload() { report_at_exit(); }
} at_unload;
#endif

}  // namespace

void ask_for_exit_report(bool fails_process) {
  is_strict = fails_process;
  reports_at_exit = true;
}

}  // namespace cudaload::sim::model
