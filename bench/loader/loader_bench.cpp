// The loader beside the raw driver. With no driver installed, it uses a downloaded real one.
#include <cudaload/cudaload.hpp>
#include <filesystem>

#include "support/processes.hpp"

namespace {

namespace fs = std::filesystem;

using bench::built;
using bench::reported;
using bench::spawn;
using bench::whole_process;

bool works(const char* what, const std::string& path) {
  return spawn({built("bin/first_use_shared"), what}, path).has_value();
}

void add_calls(const std::string& path) {
  constexpr std::size_t turns = 5;
  const auto loop = [&](const char* name, const std::string& kind, const char* what) {
    return reported(name, "calls_" + kind, what, path);
  };
  const auto direct = loop("call, libcuda", "direct", "call");
  bench::at_most(1.03, loop("call, static", "static", "call"), direct, turns);
  bench::at_most(1.03, loop("call, table", "shared", "table"), direct, turns);
  bench::at_most(1.15, loop("call, shared", "shared", "call"), direct, turns);
  bench::compare(loop("failed call, no driver", "shared", "no-driver"), direct, 1);

  const auto theirs = loop("cuGetProcAddress, libcuda", "direct", "look-up");
  bench::at_most(1, loop("cuGetProcAddress, shared", "shared", "look-up"), theirs, 1);
  bench::at_most(1, loop("cudaload_has", "shared", "has"), theirs, 1);
}

// Each program finds its library in the one folder of its LD_LIBRARY_PATH.
void add_start_up(const std::string& path) {
  for (const std::string kind : {"shared", "static"}) {
    const std::string program = "first_use_" + kind;
    bench::at_most(1.3, reported("load, " + kind, program, "load", path),
                   reported("dlopen", program, "dlopen", path));
  }
  bench::at_least_faster(2,
                         whole_process("start, shared", {built("bin/idle_shared")}, built("lib")),
                         whole_process("start, libcuda", {built("bin/idle_direct")}, path));
}

void add_initialization(const std::string& path) {
  if (!works("init", path)) return bench::skip("init, probe and the tool: no GPU");
  const auto once = [&](const char* name, const char* what) {
    return reported(name, "first_use_shared", what, path);
  };
  bench::at_most(1.02, once("init", "init"), once("dlopen and cuInit", "cuInit"), 1);
  bench::compare(
      whole_process("cudaload-info --no-codecs", {built("bin/cudaload-info"), "--no-codecs"}, path),
      whole_process("a program that calls cuInit", {built("bin/idle_direct"), "init"}, path), 1);
  if (!works("nvml", path)) return bench::skip("probe: no NVML to compare with");
  bench::at_least_faster(10, once("probe", "probe"), once("NVML's init and count", "nvml"), 1);
}

}  // namespace

void bench::set_up() {
  cudaload::Status cuda = cudaload::load();
  if (cuda) {
    skip("init with no driver: this machine has one");
  } else {
    at_most(1, reported("init, no driver", "first_use_shared", "no-driver", ""),
            Side{"the limit", [] { return 0.5e-3; }});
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
