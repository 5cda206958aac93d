// Failures that pass, failures without end, and what a first call leaves behind.
#include <dlfcn.h>
#include <malloc.h>

#include <atomic>
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>
#include <thread>

#include "loader/fake_driver.hpp"
#include "loader/fork.hpp"

namespace fs = std::filesystem;
using cudaload::Reason;
using test::says;

namespace {

cudaload::Status load_named(const std::string& driver, const char* required = nullptr) {
  cudaload::Options options;
  options.driver = driver.c_str();
  options.required = required;
  return cudaload::load(CUDA_VERSION, options);
}

std::size_t heap_in_use() { return mallinfo2().uordblks; }

}  // namespace

TEST_CASE("init and load find a driver that is installed later, and plain calls then use it") {
  const test::TemporaryFolder folder;
  if (!test::isolated({{"CUDALOAD_DRIVER", folder.path()}})) return;
  const fs::path file = fs::path(std::getenv("CUDALOAD_DRIVER")) / "libcuda.so.1";
  const cudaload::Table& table = cudaload::table();
  const auto before = cudaload::init();
  CHECK(before.reason() == Reason::no_driver);
  CHECK(cudaload::init().get() == before.get());
  CHECK_FALSE(cudaload::probe());

  fs::copy_file(test::fake("stub_driver"), file);
  CHECK(cudaload::load().reason() == Reason::stub_driver);
  CHECK_FALSE(cudaload::probe());

  test::write_file(file, test::read_file(test::fake("small_driver")) + "another size");
  CHECK(cuInit(0) == CUDA_ERROR_NO_DEVICE);
  CHECK(cudaload::probe());
  CHECK(cudaload::init());
  CHECK(cuInit(0) == CUDA_SUCCESS);
  CHECK(table.cuInit(0) == CUDA_SUCCESS);
  CHECK_FALSE(before.has("cuInit"));
}

TEST_CASE("A search that fails as the last one did adds nothing to the log") {
  if (!test::isolated({{"CUDALOAD_DRIVER", "/absent"}})) return;
  static int lines = 0;
  cudaload::set_log([](const char*, void*) { ++lines; });
  for (int i = 0; i < 5; ++i) CHECK_FALSE(cudaload::init());
  CHECK(lines == 1);
}

TEST_CASE("Failures without end take bounded memory, and a driver still loads") {
  if (!test::isolated()) return;
  const auto first = load_named("/absent/first");
  const auto fail = [](int from, int to) {
    int right = 0;
    for (int i = from; i < to; ++i) {
      right += load_named("/absent/" + std::to_string(i)).reason() == Reason::no_driver ? 1 : 0;
      right += load_named("", ("cuNo" + std::to_string(i)).c_str()).reason() == Reason::bad_argument
                   ? 1
                   : 0;
    }
    return right == 2 * (to - from);
  };
  const std::size_t at_start = heap_in_use();
  CHECK(fail(0, 2000));
  const std::size_t at_limit = heap_in_use();
  CHECK(fail(2000, 4000));
  CHECK(at_limit <= at_start + (std::size_t{2} << 20U));
  CHECK(heap_in_use() <= at_limit + 4096);

  static std::string logged;
  cudaload::set_log([](const char* line, void*) { logged = line; });
  CHECK_THAT(load_named("/absent/last").message(), says("too many different failures"));
  CHECK_THAT(logged, says("/absent/last"));
  CHECK(load_named("/absent/first").get() == first.get());
  CHECK_THAT(first.message(), says("/absent/first"));
  CHECK_THAT(load_named(test::fake("small_driver")).message(), says("small_driver"));
  CHECK(cuCtxSynchronize() == CUDA_ERROR_NOT_SUPPORTED);
  CHECK_THAT(cudaload_explain(CUDA_ERROR_NOT_SUPPORTED), says("cuCtxSynchronize"));
}

TEST_CASE("A first call keeps errno, and leaves no error of its own in dlerror") {
  const std::vector<void (*)()> first_calls = {[] { cuCtxSynchronize(); }, [] { cudaload::init(); },
                                               [] { (void)cudaload::probe(); },
                                               [] { (void)cudaload::table(); }};
  for (const std::string& driver :
       {test::fake("small_driver"), test::fake("dependent_driver") + ".absent",
        test::fake("real_lantern")}) {
    for (const auto first_call : first_calls) {
      if (!test::isolated({{"CUDALOAD_DRIVER", driver}})) continue;
      const bool failed = dlopen("/the/programs/own", RTLD_NOW) == nullptr;
      errno = EDOM;
      first_call();
      const int number = errno;
      const char* error = dlerror();
      CHECK((failed && number == EDOM));
      CHECK_THAT(error != nullptr ? error : "/the/programs/own", says("/the/programs/own"));
    }
  }
}

// Counted in probes, not in time: a fork that gave way would let thousands begin.
TEST_CASE("A fork waits for the probes that have begun, and for no others") {
  if (!test::on_fake("small_driver")) return;
  static std::atomic<long> probes{0};
  static std::atomic<int> running{2};
  static std::atomic<bool> stop{false};
  for (int i = 0; i < 2; ++i) {
    // Detached, or ThreadSanitizer would report it in each child as a thread that was never joined.
    std::thread([] {
      while (!stop) probes += cudaload::probe() ? 1 : 0;
      --running;
    }).detach();
  }
  std::vector<long> waits;
  for (int child = 0; child < 11; ++child) {
    for (const long seen = probes; probes < seen + 10;) std::this_thread::yield();
    const long before = probes;
    // The child sees the count as it was at the fork.
    waits.push_back(
        test::holds_in_child([before] { return probes - before <= 4 && cudaload::probe(); }) ? 0
                                                                                             : 1);
  }
  stop = true;
  while (running > 0) std::this_thread::yield();
  // The thread that forks may lose the processor just before it does.
  CHECK(std::count(waits.begin(), waits.end(), 0) >= 6);
}
