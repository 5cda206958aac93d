// What tracing adds to a call, beside CUPTI's activity records, and the memory that it takes.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <utility>

#include "support/pairs.hpp"

namespace {

namespace fs = std::filesystem;

// One process of traced_calls.cpp, which keeps its recorder from sample to sample.
class Subject {
 public:
  Subject(std::string trace, const char* first, const char* second = nullptr)
      : trace_(std::move(trace)) {
    const std::string program = fs::read_symlink("/proc/self/exe").parent_path() / "traced_calls";
    std::array<int, 2> in{};
    std::array<int, 2> out{};
    if (pipe2(in.data(), O_CLOEXEC) != 0 || pipe2(out.data(), O_CLOEXEC) != 0) std::abort();
    process_ = fork();
    if (process_ == 0) {
      dup2(in[0], STDIN_FILENO);
      dup2(out[1], STDOUT_FILENO);
      dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
      setenv("CUDALOAD_TRACE", trace_.c_str(), 1);
      _exit(execl(program.c_str(), "traced_calls", first, second, nullptr));
    }
    close(in[0]);
    close(out[1]);
    questions_ = in[1];
    answers_ = out[0];
  }
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  ~Subject() {
    if (process_ > 0) kill(process_, SIGKILL);
    wait();
    if (trace_.find('/') != std::string::npos) std::remove(trace_.c_str());
  }

  [[nodiscard]] std::optional<double> added_seconds(int threads) const {
    const std::string question = std::to_string(threads) + "\n";
    std::string answer(64, '\0');
    if (write(questions_, question.data(), question.size()) < 0 ||
        read(answers_, answer.data(), answer.size()) <= 0)
      return std::nullopt;
    return std::stod(answer);
  }

  /// Returns the most memory that it has had, in KiB.
  long wait() {
    rusage usage{};
    if (process_ > 0) wait4(std::exchange(process_, 0), nullptr, 0, &usage);
    return usage.ru_maxrss;
  }

 private:
  std::string trace_;
  pid_t process_ = 0;
  int questions_ = -1;
  int answers_ = -1;
};

std::string scratch(const char* ending) {
  return fs::temp_directory_path() / fmt::format("cudaload-bench-{}{}", getpid(), ending);
}

// To the end of the process, which includes writing the whole trace.
void print_memory(const char* name, const std::string& trace) {
  const long few = Subject(trace, "100000").wait();
  const auto start = std::chrono::steady_clock::now();
  Subject subject(trace, "10000000");
  const long many = subject.wait();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print(
      "  {}: {} KiB at most for 100,000 calls, {} KiB for ten million, which took {:.2f} s\n", name,
      few, many, taken.count());
}

bench::Side side(const char* name, const std::shared_ptr<Subject>& subject, int threads) {
  return {fmt::format("added by {}, {} thread{}", name, threads, threads == 1 ? "" : "s"),
          [=] { return subject->added_seconds(threads).value(); }};
}

}  // namespace

void bench::set_up() {
  std::signal(SIGPIPE, SIG_IGN);
  print_memory("summary", "summary");
  print_memory("timeline", scratch(".json"));

  const auto cupti = std::make_shared<Subject>("", "serve", "cupti");
  if (!cupti->added_seconds(1)) return skip("tracing beside CUPTI: no GPU, or no CUPTI");
  const auto summary = std::make_shared<Subject>("summary", "serve");
  const auto timeline = std::make_shared<Subject>(scratch(".json"), "serve");
  for (const int threads : {1, 8}) {
    at_most(0.5, side("a summary", summary, threads), side("CUPTI", cupti, threads), 1);
    at_most(0.5, side("a timeline", timeline, threads), side("CUPTI", cupti, threads), 1);
  }
  const auto text = std::make_shared<Subject>(scratch(".txt"), "serve");
  compare(side("text", text, 1), side("CUPTI", cupti, 1), 1);
}
