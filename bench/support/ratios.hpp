// Every figure is the ratio of two Google Benchmark results from one run. Their repetitions are
// interleaved, and the medians are compared.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace bench {

/// Each program defines this: it registers its benchmarks and the ratios between them.
void set_up();

/// Times `body`, by the clock on the wall. Returns the name, for use in a ratio.
template <typename Body>
std::string add(const std::string& name, Body body) {
  benchmark::RegisterBenchmark(name.c_str(), [body](benchmark::State& state) mutable {
    for ([[maybe_unused]] auto iteration : state) body();
  })->UseRealTime();
  return name;
}

/// For what can happen only once in a process, or needs untimed steps: each repetition calls
/// `seconds` that many times, and takes the mean of what it returns.
std::string add_measured(const std::string& name, int iterations, std::function<double()> seconds);

/// The subject should take at most `limit` times as long as the baseline.
void at_most(double limit, const std::string& subject, const std::string& baseline);

/// The subject should be at least `factor` times as fast as the baseline.
void at_least_faster(double factor, const std::string& subject, const std::string& baseline);

/// Shows the subject's time over the baseline's, with no target.
void compare(const std::string& subject, const std::string& baseline);

/// Says that something could not be measured here, such as "RAII calls: no GPU".
void skip(const std::string& what_and_why);

}  // namespace bench
