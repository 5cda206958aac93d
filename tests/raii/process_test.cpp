// The layer in a process with plugins, forks and other people's headers.
#include <atomic>
#include <cudaload/sim.hpp>
#include <thread>

#include "support.hpp"
#include "support/build_facts.hpp"
#include "support/files.hpp"
#include "support/libraries.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

using namespace cudaload;
using test::says;

namespace {

constexpr std::array plugins{"raii_shared_plugin", "raii_static_plugin"};

std::string path_of(const std::string& plugin) {
  return (test::build_folder() / "fakes" / (plugin + test::module_suffix)).string();
}

// A static copy of cudaload chooses its driver for itself.
bool on_simulator_everywhere() {
  if (!test::isolated({{"CUDALOAD_DRIVER", "sim"}})) return false;
  test::start_simulator();
  return true;
}

}  // namespace

TEST_CASE("A plugin has the host's handler, and its errors outlast it") {
  if (!on_simulator_everywhere()) return;
  const CurrentContext context(Device::at(0));
  for (const char* name : plugins) {
    CAPTURE(name);
    static Error handled;
    handled = {};
    set_error_handler([](const Error& error) { handled = error; });
    void* plugin = test::open_library(path_of(name));
    const auto make_buffer = test::find_function<void()>(plugin, "make_buffer");
    sim::fail("cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY);
    make_buffer();
    sim::fail("cuMemFree", CUDA_ERROR_UNKNOWN);
    make_buffer();
    test::find_function<void()>(plugin, "borrow_handler")();
    test::close_library(plugin);
    CHECK_FALSE(test::is_loaded(path_of(name)));

    CHECK(handled == CUDA_ERROR_OUT_OF_MEMORY);
    CHECK_THAT(handled.file(), says("plugin.cpp"));
    const Error kept = take_error();
    CHECK(kept.name() == std::string("CUDA_ERROR_UNKNOWN"));
    CHECK(kept.expression() == std::string("cuMemFree"));
    CHECK_THAT(kept.file(), says("plugin.cpp"));
    CHECK_THAT(kept.what(), says(kept.text()) && says(kept.file()));
    CHECK_FALSE(CUDALOAD_CHECK(CUDA_ERROR_NOT_FOUND));
    CHECK(handled == CUDA_ERROR_NOT_FOUND);
  }
}

TEST_CASE("The host's buffer keeps alive the context of a plugin that is unloaded") {
  if (!on_simulator_everywhere()) return;
  for (const char* name : plugins) {
    CAPTURE(name);
    void* plugin = test::open_library(path_of(name));
    const CurrentContext scope(
        static_cast<CUcontext>(test::find_function<void*()>(plugin, "make_context")()));
    const DeviceBuffer<int> number(1);
    test::close_library(plugin);
    CHECK_FALSE(test::is_loaded(path_of(name)));
    write_value(number, 4);
    CHECK(read_value(number) == 4);
  }
  CHECK_FALSE(take_error());
  test::check_simulator_is_clean();
}

TEST_CASE("No error of the layer can name one of its headers") {
  // Debugging information and sanitizers name every file.
  const std::string binary = test::read_file(path_of(plugins[0]));
  CHECK(binary.find("plugin.cpp") != std::string::npos);
  if (test::sanitized || binary.find(".debug_line") != std::string::npos) return;
  const std::size_t at = binary.find("include/cudaload/");
  CHECK(binary.substr(std::min(at, binary.size()), 40).empty());
}

SIMULATOR_CASE("Peer access lasts while any thread's owner of it does") {
  const ContextView accessor = ContextView::current();
  const Context peer = Context::primary(Device::at(1));
  std::atomic<int> lost{0};
  const auto work = [&] {
    const CurrentContext scope(accessor);
    for (int i = 0; i < (test::sanitized ? 2000 : 40'000); ++i) {
      const PeerAccess access(accessor, peer);
      if (cuCtxEnablePeerAccess(peer, 0) != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) ++lost;
    }
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(lost == 0);
}

#ifndef _WIN32
namespace {

test::Outcome compile(const std::string& source, const std::string& option) {
  return test::run_tool(test::cxx_compiler,
                        {"-std=c++17", "-fsyntax-only", option, "-x", "c++", "-",
                         "-I" + std::string(test::source_folder) + "/include", "-I", CUDA_HEADERS},
                        source);
}

struct Nothing : OwnerTraits<HandleView<const int*>> {
  static constexpr bool in_context = false;
  static constexpr const char* call = "";
  static ResourceKey key(const View& view) noexcept { return {view.get()}; }
  static CUresult destroy(const View& /*view*/) noexcept { return CUDA_SUCCESS; }
};
struct Listed : Owner<Listed, Nothing> {
  using Owner::Owner;
};

}  // namespace

TEST_CASE("A plugin exports nothing of the layer but what catching an Error needs") {
  for (const char* name : plugins) {
    const test::Outcome symbols =
        test::run_tool(test::symbol_lister, {"-D", "--defined-only", path_of(name)});
    REQUIRE_THAT(symbols.out, says("use_everything"));
    for (const std::string& line : test::lines(symbols.out)) {
      const bool is_type = line.find(" _ZT") != std::string::npos;
      // The standard library's templates are the program's, whatever their arguments.
      const bool is_standard = line.find(" _ZSt") != std::string::npos ||
                               line.find(" _ZNSt") != std::string::npos ||
                               line.find(" _ZNKSt") != std::string::npos;
      CAPTURE(name, line);
      CHECK(line.find(" u ") == std::string::npos);
      if (line.find("cudaload") == std::string::npos || is_standard) continue;
      CHECK((is_type && line.find("5Error") != std::string::npos));
    }
  }
}

TEST_CASE("A static plugin's error outlasts it in plugins that have made no call yet") {
  const test::TemporaryFolder folder;
  for (const char* name : {"a", "b", "c"})
    std::filesystem::copy_file(path_of(plugins[1]), folder / name);
  for (const char* second_is_loaded : {"early", "late"}) {
    const test::Outcome outcome =
        test::run(test::program("raii_plugin_host"),
                  {second_is_loaded, folder / "a", folder / "b", folder / "c"},
                  {{"CUDALOAD_DRIVER", "none"}});
    CHECK(outcome.status == 0);
    CHECK(outcome.out == std::to_string(CUDA_ERROR_NOT_FOUND));
  }
}

TEST_CASE("A child that is forked while another thread makes owners can make its own") {
  static const int handle = 0;
  std::atomic<bool> stop{false};
  std::thread busy([&] {
    while (!stop) static_cast<void>(Listed::adopt(&handle));
  });
  // A sanitizer's own allocator is not safe across a fork.
  for (int i = 0; i < (test::sanitized ? 20 : 200); ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(10);
      _exit((test::sanitized || Listed::adopt(&handle)) && !peek_error() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    if (status != 0) break;
  }
  stop = true;
  busy.join();
}

TEST_CASE("Without exceptions, ignoring the result of an action gives a warning") {
  const test::Outcome outcome = compile(R"(#include <cudaload/fill.hpp>
    void f(cudaload::DeviceSpan<int> memory) { cudaload::fill(memory, 1); })",
                                        "-fno-exceptions");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, says("<stdin>:2") && says("nodiscard"));
}
#endif
