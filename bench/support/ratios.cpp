#include "support/ratios.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <map>
#include <vector>

namespace bench {
namespace {

struct Ratio {
  std::string subject;
  std::string baseline;
  double target;  // Zero for none.
  bool is_speedup;
};

std::vector<Ratio>& ratios() {
  static std::vector<Ratio> all;
  return all;
}

std::string duration_text(double seconds) {
  if (seconds < 1e-6) return fmt::format("{:.4g} ns", seconds * 1e9);
  if (seconds < 1e-3) return fmt::format("{:.4g} us", seconds * 1e6);
  return fmt::format("{:.4g} ms", seconds * 1e3);
}

std::string described(const std::string& name, double seconds) {
  return fmt::format("{} ({})", name.substr(0, name.find('#')), duration_text(seconds));
}

class Medians : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.iterations == 0) continue;
      seconds_[run.run_name.function_name].push_back(run.real_accumulated_time /
                                                     static_cast<double>(run.iterations));
    }
  }

  void print(const Ratio& ratio) {
    const double subject = median(ratio.subject);
    const double baseline = median(ratio.baseline);
    if (subject == 0 || baseline == 0) return;
    const double value = ratio.is_speedup ? baseline / subject : subject / baseline;
    const bool met = ratio.is_speedup ? value >= ratio.target : value <= ratio.target;
    const std::string verdict = fmt::format(
        "target {} {:<6g}{}", ratio.is_speedup ? ">=" : "<=", ratio.target, met ? "met" : "MISSED");
    fmt::print("{:8.3f}x {:<7}{:<23}{} against {}\n", value, ratio.is_speedup ? "faster" : "time",
               ratio.target == 0 ? "" : verdict, described(ratio.subject, subject),
               described(ratio.baseline, baseline));
  }

 private:
  double median(const std::string& name) {
    std::vector<double>& all = seconds_[name];
    std::sort(all.begin(), all.end());
    return all.empty() ? 0 : all[all.size() / 2];
  }

  std::map<std::string, std::vector<double>> seconds_;
};

}  // namespace

std::string add_measured(const std::string& name, int iterations, std::function<double()> seconds) {
  benchmark::RegisterBenchmark(name.c_str(),
                               [seconds = std::move(seconds)](benchmark::State& state) {
                                 for ([[maybe_unused]] auto iteration : state)
                                   state.SetIterationTime(seconds());
                               })
      ->UseManualTime()
      ->Iterations(iterations);
  return name;
}

void at_most(double limit, const std::string& subject, const std::string& baseline) {
  ratios().push_back({subject, baseline, limit, false});
}

void at_least_faster(double factor, const std::string& subject, const std::string& baseline) {
  ratios().push_back({subject, baseline, factor, true});
}

void compare(const std::string& subject, const std::string& baseline) {
  at_most(0, subject, baseline);
}

void skip(const std::string& what_and_why) { fmt::print("  skipped  {}\n", what_and_why); }

}  // namespace bench

int main(int argc, char** argv) try {
  // Many short repetitions shrug off a busy machine better than a few long ones. The command line
  // comes after these, and overrides them.
  std::vector<std::string> words = {argv[0], "--benchmark_enable_random_interleaving=true",
                                    "--benchmark_repetitions=21", "--benchmark_min_time=0.005"};
  words.insert(words.end(), argv + 1, argv + argc);
  std::vector<char*> arguments(words.size());
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](auto& word) { return word.data(); });
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

  bench::set_up();
  bench::Medians medians;
  if (!bench::ratios().empty()) benchmark::RunSpecifiedBenchmarks(&medians);
  for (const bench::Ratio& ratio : bench::ratios()) medians.print(ratio);
  benchmark::Shutdown();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
