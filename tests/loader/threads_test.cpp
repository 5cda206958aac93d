// First calls at awkward moments.
#include <atomic>
#include <cudaload/cudaload.hpp>
#include <thread>

#include "loader/fake_driver.hpp"

// When racing threads open and close a stub, the dynamic linker frees in one what it allocated in
// another. It holds a lock, which ThreadSanitizer cannot see.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __tsan_default_suppressions() { return "race:_dl_close_worker\n"; }

namespace {

int driver_version() {
  int version = -1;
  cuDriverGetVersion(&version);
  return version;
}

int call(void* plugin, const char* function) {
  return test::find_function<int()>(plugin, function)();
}

}  // namespace

TEST_CASE("Sixty-four racing first calls on a slow driver all get the one driver") {
  for (const char* name : {"small_driver", "stub_driver"}) {
    if (!test::on_fake(name, {{"FAKE_LOAD_MS", "20"}})) continue;
    const int expected = name == std::string("stub_driver") ? 0 : 13000;
    std::atomic<bool> go{false};
    std::atomic<int> right{0};
    std::vector<const cudaload_attempt*> results(64);
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      threads.emplace_back([&, i] {
        while (!go) std::this_thread::yield();
        const int version = i % 2 == 0 ? driver_version() : cudaload::init().driver_version();
        right += version == expected ? 1 : 0;
        results[i] = cudaload::load().get()->attempts;
      });
    }
    go = true;
    for (std::thread& thread : threads) thread.join();
    CHECK(right == 64);
    CHECK(std::count(results.begin(), results.end(), results[0]) == 64);
  }
}

TEST_CASE("A plugin's constructor uses CUDA during another thread's first call") {
  for (const char* plugin : {"shared_plugin", "static_plugin"}) {
    if (!test::on_fake("small_driver", {{"PLUGIN_CONSTRUCTOR", "calls"}})) continue;
    int in_thread = 0;
    std::thread other([&in_thread] {
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      in_thread = driver_version();
    });
    void* opened = test::open_library(test::fake(plugin));
    other.join();
    CHECK(call(opened, "plugin_version_in_constructor") == 13000);
    CHECK(in_thread == 13000);
  }
}

TEST_CASE("Two plugins each have their own copy, and closing one harms nothing") {
  if (!test::on_fake("small_driver")) return;
  const test::TemporaryFolder folder;
  const std::string copy = folder / std::filesystem::path(test::fake("copy")).filename().string();
  std::filesystem::copy_file(test::fake("static_plugin"), copy);
  void* second = test::open_library(test::fake("static_plugin"));
  for (int round = 0; round < 3; ++round) {
    void* first = test::open_library(copy);
    CHECK(call(first, "plugin_driver_version") == 13000);
    CHECK(call(second, "plugin_driver_version") == 13000);
    test::close_library(first);
    CHECK_FALSE(test::is_loaded(copy));
  }
  CHECK(call(second, "plugin_driver_version") == 13000);
  CHECK(driver_version() == 13000);
}

TEST_CASE("Calls work before and after main, with a driver and without") {
  for (const char* program : {"outside_main_shared", "outside_main_static"}) {
    for (const auto& [driver, results] : std::map<std::string, std::string>{
             {test::fake("small_driver"), " 13000 801 ok"}, {"none", " 0 3 no_driver"}}) {
      const auto outcome = test::run(test::program(program), {}, {{"CUDALOAD_DRIVER", driver}});
      CHECK(outcome.status == 0);
      CHECK(outcome.err.empty());
      CHECK(test::lines(outcome.out) == std::vector{"static" + results, "thread" + results,
                                                    "thread" + results, "atexit" + results,
                                                    "static" + results});
    }
  }
}
