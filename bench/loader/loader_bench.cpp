// The loader beside the raw driver. With no driver installed, it uses a downloaded real one.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <cudaload/cudaload.hpp>
#include <filesystem>
#include <optional>
#include <vector>

#include "support/ratios.hpp"

namespace {

namespace fs = std::filesystem;

std::string built(const std::string& path) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / path;
}

struct Run {
  double seconds;
  std::string output;
};

// Nothing if the program fails.
std::optional<Run> spawn(std::vector<std::string> words, const std::string& library_path) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  std::string variable = "LD_LIBRARY_PATH=" + library_path;
  std::array<char*, 2> environment{library_path.empty() ? nullptr : variable.data(), nullptr};
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return std::nullopt;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);

  pid_t child = 0;
  int status = -1;
  const auto start = std::chrono::steady_clock::now();
  if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data()) ==
      0) {
    waitpid(child, &status, 0);
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output(64, '\0');
  const bool read_it = read(ends[0], output.data(), output.size()) >= 0;
  close(ends[0]);
  return status == 0 && read_it ? std::optional<Run>({taken.count(), output}) : std::nullopt;
}

std::string whole_process(const std::string& name, int times, const std::vector<std::string>& words,
                          const std::string& path) {
  return bench::add_measured(name, times, [=] { return spawn(words, path).value().seconds; });
}

// Times what a program says that it measured. A fresh process for each sample also averages out
// where the code happens to lie in memory.
std::string reported(const std::string& name, int times, const std::string& program,
                     const char* what, const std::string& path) {
  const std::vector<std::string> words = {built("bin/" + program), what};
  return bench::add_measured(name, times,
                             [=] { return std::stod(spawn(words, path).value().output); });
}

bool works(const char* what, const std::string& path) {
  return spawn({built("bin/first_use_shared"), what}, path).has_value();
}

void add_calls(const std::string& path) {
  const auto loop = [&](const char* name, const std::string& kind, const char* what) {
    return reported(name, 2, "calls_" + kind, what, path);
  };
  const auto direct = loop("call, libcuda", "direct", "call");
  bench::at_most(1.03, loop("call, static", "static", "call"), direct);
  bench::at_most(1.03, loop("call, table", "shared", "table"), direct);
  bench::at_most(1.15, loop("call, shared", "shared", "call"), direct);
  bench::at_most(1, loop("failed call, no driver", "shared", "no-driver"), direct);

  const auto theirs = loop("cuGetProcAddress, libcuda", "direct", "look-up");
  bench::at_most(1, loop("cuGetProcAddress, shared", "shared", "look-up"), theirs);
  bench::at_most(1, loop("cudaload_has", "shared", "has"), theirs);
}

// Each program finds its library in the one folder of its LD_LIBRARY_PATH.
void add_start_up(const std::string& path) {
  const auto bare = reported("dlopen", 10, "first_use_shared", "dlopen", path);
  bench::at_most(1.15, reported("load, shared", 10, "first_use_shared", "load", path), bare);
  bench::at_most(1.15, reported("load, static", 10, "first_use_static", "load", path),
                 reported("dlopen, static", 10, "first_use_static", "dlopen", path));
  bench::at_least_faster(
      2.5, whole_process("start, shared", 10, {built("bin/idle_shared")}, built("lib")),
      whole_process("start, libcuda", 10, {built("bin/idle_direct")}, path));
}

void add_initialization(const std::string& path) {
  if (!works("init", path)) return bench::skip("init, probe and the tool: no GPU");
  bench::at_most(1.02, reported("init", 1, "first_use_shared", "init", path),
                 reported("dlopen and cuInit", 1, "first_use_shared", "cuInit", path));
  bench::compare(
      whole_process("cudaload-info", 1, {built("bin/cudaload-info")}, path),
      whole_process("a program that calls cuInit", 1, {built("bin/idle_direct"), "init"}, path));
  if (!works("nvml", path)) return bench::skip("probe: no NVML to compare with");
  bench::at_least_faster(10, reported("probe", 5, "first_use_shared", "probe", path),
                         reported("NVML's init and count", 1, "first_use_shared", "nvml", path));
}

}  // namespace

void bench::set_up() {
  cudaload::Status cuda = cudaload::load();
  if (cuda) {
    skip("init with no driver: this machine has one");
  } else {
    at_most(1, reported("init, no driver", 10, "first_use_shared", "no-driver", ""),
            add_measured("the limit", 1, [] { return 0.5e-3; }));
    cudaload::Options options;
    options.driver = DOWNLOADED_DRIVER;
    cuda = cudaload::load(CUDA_VERSION, options);
  }
  if (!cuda || cuda.simulated()) return skip("the loader: no driver library");
  const std::string path = fs::path(cuda.driver_path()).parent_path();
  add_calls(path);
  add_start_up(path);
  add_initialization(path);
}
