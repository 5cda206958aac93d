// What work does: once as it is submitted, and once as it runs.
#pragma once

#include "sim/model/call.hpp"
#include "sim/model/work.hpp"

namespace cudaload::sim::model {

/// Takes hold of what the work will use. What a graph has outlived ends the call.
void prepare(Call& call, Work& work);

/// Does the work. It lets go of the mutex for any that takes long or calls the program.
void perform(State& state, Lock& lock, const Task& task);

/// Whether the work runs code of the program's, which may wait for anything.
bool calls_program(const Work& work);

/// While this lives, the thread runs a stream's work without the mutex.
class Unlocked {
 public:
  explicit Unlocked(Lock& lock) : lock_(lock) {
    lock_.unlock();
    this_thread().in_stream = true;
  }
  ~Unlocked() {
    this_thread().in_stream = false;
    lock_.lock();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  Lock& lock_;
};

/// One run of a kernel: its PTX, or the host function that stands for it. As on a GPU, the launch
/// has succeeded by then, so an error that stops it becomes the device's sticky one.
class Run {
 public:
  virtual ~Run() = default;
  virtual void perform(State& state, Lock& lock, const Task& task) = 0;
  [[nodiscard]] virtual bool calls_program() const = 0;
};

}  // namespace cudaload::sim::model
