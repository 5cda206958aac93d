// What turns calls into a trace. Each form is one recorder.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "trace/call.hpp"

namespace cudaload::trace {

class Kernels;

/// Thread-safe, and never destroyed. A function that throws ends the trace.
class Recorder {
 public:
  Recorder() = default;
  virtual ~Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// Only for text, and not if only failures are traced.
  virtual void begin(Call& /*call*/) {}
  virtual void end(const Call& call) = 0;
  /// Before another line goes to standard error.
  virtual void end_line() {}
  /// At exit. Other threads may still be making calls.
  virtual void finish() {}

  [[nodiscard]] bool has_stopped() const { return stopped_.load(std::memory_order_relaxed); }

  /// Says why, the first time.
  void stop(const char* cause) noexcept;

 private:
  std::atomic<bool> stopped_{false};
};

/// An empty path is standard error.
std::unique_ptr<Recorder> make_text_recorder(const std::string& path);
std::unique_ptr<Recorder> make_summary_recorder(const Kernels& kernels);
std::unique_ptr<Recorder> make_timeline_recorder(const std::string& path);

}  // namespace cudaload::trace
