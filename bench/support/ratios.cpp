#include "support/ratios.hpp"

#include <algorithm>
#include <cstdio>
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
  const bool nano = seconds < 1e-6;
  const bool micro = seconds < 1e-3;
  std::string text(32, '\0');
  const double value = seconds * (micro ? 1e6 : 1e3) * (nano ? 1e3 : 1);
  const char* unit = micro ? "us" : "ms";
  text.resize(static_cast<std::size_t>(
      std::snprintf(text.data(), text.size(), "%.4g %s", value, nano ? "ns" : unit)));
  return text;
}

std::string described(const std::string& name, double seconds) {
  return name.substr(0, name.find('#')) + " (" + duration_text(seconds) + ")";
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
    std::printf("%8.3fx %-7s", value, ratio.is_speedup ? "faster" : "time");
    if (ratio.target == 0) {
      std::printf("%-23s", "");
    } else {
      std::printf("target %s %-6g%-7s", ratio.is_speedup ? ">=" : "<=", ratio.target,
                  met ? "met" : "MISSED");
    }
    std::printf("%s against %s\n", described(ratio.subject, subject).c_str(),
                described(ratio.baseline, baseline).c_str());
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

void skip(const std::string& what_and_why) { std::printf("  skipped  %s\n", what_and_why.c_str()); }

}  // namespace bench

int main(int argc, char** argv) {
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
}
