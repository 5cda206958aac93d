// All that changes while a process is observed.
#pragma once

#include <memory>
#include <mutex>

#include "platform/process.hpp"
#include "trace/kernels.hpp"
#include "trace/leaks.hpp"
#include "trace/plan.hpp"
#include "trace/recorder.hpp"

namespace cudaload::trace {

/// Thread-safe, and never destroyed. A forked child leaves its parent's as it is, with whatever
/// locks were held, and starts another.
class Session {
 public:
  static void end_line() noexcept;

  /// Writes what is due at exit, if this process has a session.
  static void finish() noexcept;

 private:
  friend class Observed;

  Session() = default;
  /// This process's, which its first call starts. Null if there is no memory for it.
  static Session* current() noexcept;
  static Session* start() noexcept;
  /// The same if it has been started, or else null.
  static Session* started() noexcept;
  void open_recorder();

  /// Returns the code that the call is to fail with, or zero.
  int before(const Subject& subject, Call& call) noexcept;
  void after(const Subject& subject, Call& call) noexcept;

  template <typename Act>
  void record(Act act) noexcept;

  const Plan& plan_ = plan();
  const unsigned generation_ = platform::fork_generation();
  Session* parents_ = nullptr;  ///< Keeps that one from looking like a leak.
  std::unique_ptr<Recorder> recorder_;
  Kernels kernels_;
  Leaks leaks_;
  std::mutex faults_mutex_;
  std::vector<FaultRule> faults_ = plan_.faults;
};

}  // namespace cudaload::trace
