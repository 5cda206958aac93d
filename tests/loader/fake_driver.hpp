// Runs tests on the fake drivers.
#pragma once

#include <cudaload/cudaload.h>

#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <utility>

#include "fakes/recording.hpp"
#include "support/files.hpp"
#include "support/libraries.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

namespace test {

/// As isolated(), with the fake of that name as the driver.
inline bool on_fake(const std::string& name, Environment environment = {}) {
  environment["CUDALOAD_DRIVER"] = fake(name);
  return isolated(environment);
}

inline bool on_real_driver(int version, Environment environment = {}) {
  environment["LD_LIBRARY_PATH"] = real_driver_folder(version);
  return isolated(environment);
}

/// Collects the calls that reach the recording driver while it exists.
class Recorder {
 public:
  Recorder() {
    REQUIRE(cudaload_load(0, nullptr)->usable != 0);
    active() = this;
    set_hook_([](const fake::Call& call) {
      active()->calls.push_back(call);
      return active()->answer(call);
    });
  }
  ~Recorder() { set_hook_(nullptr); }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// The calls since the last time this was asked.
  std::vector<fake::Call> take() { return std::exchange(calls, {}); }

  /// Checks that there was just one call since then, to that symbol with those arguments.
  template <typename... Values>
  void expect(const std::string& symbol, const Values&... values) {
    const auto made = take();
    REQUIRE(made.size() == 1);
    CHECK(made[0].symbol == symbol);
    CHECK(made[0].arguments == std::vector<std::string>{fake::bytes_of(values)...});
  }

  std::vector<fake::Call> calls;
  std::function<int(const fake::Call&)> answer = [](const fake::Call&) { return 0; };

 private:
  static Recorder*& active() {
    static Recorder* recorder = nullptr;
    return recorder;
  }

  void (*set_hook_)(fake::Hook) =
      find_function<void(fake::Hook)>(open_library(fake("recording_driver")), "fake_set_hook");
};

}  // namespace test
