// Living with fork, and with the dynamic linker's lock and symbol rules.
#include <atomic>
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>
#include <thread>

#include "loader/fork.hpp"
#include "loader/info.hpp"
#include "support/build_facts.hpp"

using test::says;

TEST_CASE("A child forked after load can initialize CUDA") {
  if (!test::on_fake("small_driver")) return;
  CHECK(cudaload::load());
  CHECK(test::holds_in_child([] { return cudaload::init().usable(); }));
}

TEST_CASE("A child forked after init is told so") {
  if (!test::on_fake("small_driver", {{"FAKE_LATER_INIT_RESULT", "3"}})) return;
  CHECK(cudaload::init());
  CHECK(test::holds_in_child([] { return cudaload::init().reason() == cudaload::Reason::forked; }));
}

TEST_CASE("A fork during another thread's load waits for it") {
  if (!test::on_fake("small_driver", {{"FAKE_LOAD_MS", "200"}})) return;
  // Detached, or ThreadSanitizer would report it in each child as a thread that was never joined.
  static std::atomic<bool> finished{false};
  std::thread([] { finished = cudaload::load().usable(); }).detach();
  for (int child = 0; child < 10; ++child) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    CHECK(test::holds_in_child([] { return cudaload::init().driver_version() == 13000; }));
  }
  while (!finished) std::this_thread::yield();
}

TEST_CASE("A plugin's constructor joins a thread that makes its first calls") {
  for (const char* plugin : {"shared_plugin", "static_plugin"}) {
    if (!test::on_fake("small_driver", {{"PLUGIN_CONSTRUCTOR", "joins"}})) continue;
    void* opened = test::open_library(test::fake(plugin));
    CHECK(test::find_function<int()>(opened, "plugin_version_in_constructor")() == 13000);
  }
}

TEST_CASE("With no driver, a plugin's constructor can join the thread that searches for one") {
  if (test::machine_has_driver()) SKIP("This machine has a driver");
  for (const char* plugin : {"shared_plugin", "static_plugin"}) {
    if (!test::isolated({{"PLUGIN_CONSTRUCTOR", "only joins"}})) continue;
    void* opened = test::open_library(test::fake(plugin));
    CHECK(test::find_function<int()>(opened, "plugin_version_in_constructor")() == 0);
  }
}

TEST_CASE("A driver that calls back while it loads gets an error, and then works") {
  if (!test::on_fake("calling_back_driver")) return;
  CHECK(cudaload::init());
  CHECK(cudaload::table().cuProfilerStart() == CUDA_ERROR_NOT_INITIALIZED);
}

TEST_CASE("A plugin that holds the static library exports none of it") {
  const auto listed =
      test::run_tool(test::symbol_lister, {"-D", "--defined-only", test::fake("static_plugin")});
  CHECK_THAT(listed.out, says("plugin_driver_version") && !says(" cu") && !says("NvEnc"));
  CHECK_THAT(listed.out, !says("cudaload"));
}

TEST_CASE("A program's own shim for one function links beside the static library") {
  CHECK(test::run(test::program("own_shim"), {}, {{"CUDALOAD_DRIVER", "none"}}).status == 0);
}

TEST_CASE("The shared library needs only the C library, and is never unloaded") {
  const auto dynamic = test::run_tool("readelf", {"-d", test::shared_library()});
  CHECK_THAT(dynamic.out, says("NODELETE") && says("[libcudaload.so.1]"));
  if (test::sanitized) return;
  CHECK_THAT(dynamic.out,
             says("libc.so") && !says("libstdc++") && !says("libgcc") && !says("libm."));
}

TEST_CASE(
    "The libraries and the tool have full RELRO, a stack protector, and data apart from code") {
  for (const std::string& file :
       {test::shared_library(), test::program("cudaload-info").string()}) {
    const std::string listed = test::run_tool("readelf", {"-Wdl", "--dyn-syms", file}).out;
    CAPTURE(file);
    CHECK_THAT(listed, says("GNU_RELRO") && says("BIND_NOW") && says("__stack_chk_fail"));
    const auto lines = test::lines(listed);
    const auto mixes = [](const std::string& line) {
      return says(" .text ").match(line) && says(" .rodata ").match(line);
    };
    // On Arm, whose pages are large, the linker mixes them by default.
    CHECK((!says("x86-64").match(test::run_tool("objdump", {"-f", file}).out) ||
           std::none_of(lines.begin(), lines.end(), mixes)));
  }
}

TEST_CASE("Nothing in the library waits for a constructor before it can be used") {
  const auto listed =
      test::run_tool(test::symbol_lister, {test::build_folder() / "lib/libcudaload.a"});
  CHECK_THAT(listed.out, says("cudaload_init") && !says("_GLOBAL__sub_I") &&
                             !says("__cxa_atexit") && !says("__cxa_guard"));
}
