// Hooks that a program adds in its own code.
#include <cuda.h>
#include <cudaload/table.h>

#include <atomic>
#include <cudaload/hooks.hpp>
#include <memory>
#include <random>
#include <thread>

#include "loader/fake_driver.hpp"
#include "trace/support.hpp"

extern "C" cudaload_hook* count_bytes_in_c(size_t* total);

using cudaload::Hook;

namespace {

// Puts a digit on the end of the address.
Hook appending(unsigned digit) {
  return CUDALOAD_HOOK(
      cuMemFree, [digit](auto next, CUdeviceptr memory) { return next(memory * 10 + digit); });
}

}  // namespace

TEST_CASE("A hook in C gets each way of calling, and leaves the driver's own function behind") {
  if (!test::on_fake("recording_driver")) return;
  std::size_t total = 0;
  cudaload_hook* hook = count_bytes_in_c(&total);
  REQUIRE(hook != nullptr);
  test::Recorder driver;
  void* looked_up = nullptr;
  cuGetProcAddress("cuMemAlloc", &looked_up, 12000, 0, nullptr);
  using Allocate = decltype(&cuMemAlloc);
  const auto ways = {&cuMemAlloc, cudaload_get_table()->cuMemAlloc,
                     reinterpret_cast<Allocate>(looked_up),
                     reinterpret_cast<Allocate>(cudaload_symbol("cuMemAlloc_v2"))};
  CUdeviceptr memory = 0;
  for (const Allocate allocate : ways) {
    CHECK(allocate(&memory, 10) == CUDA_SUCCESS);
    driver.expect("cuMemAlloc_v2", &memory, std::size_t{11});
  }
  CHECK(total == 40);

  cudaload_remove_hook(hook);
  for (const Allocate allocate : ways) {
    allocate(&memory, 10);
    driver.expect("cuMemAlloc_v2", &memory, std::size_t{10});
  }
  CHECK(reinterpret_cast<void*>(cudaload_get_table()->cuMemAlloc) ==
        test::find_symbol(test::open_library(test::fake("recording_driver")), "cuMemAlloc_v2"));
}

TEST_CASE("Hooks that come and go in any order run from the newest to the oldest") {
  if (!test::on_fake("recording_driver")) return;
  test::Recorder driver;
  std::mt19937 random(5);
  std::vector<std::pair<unsigned, Hook>> hooks;
  for (int step = 0; step < 300; ++step) {
    if (const std::size_t place = random() % 8; place < hooks.size()) {
      hooks.erase(hooks.begin() + static_cast<std::ptrdiff_t>(place));
    } else {
      const auto digit = static_cast<unsigned>(random() % 10);
      hooks.emplace(hooks.begin(), digit, appending(digit));
    }
    CUdeviceptr expected = 1;
    for (const auto& [digit, hook] : hooks) expected = expected * 10 + digit;
    cuMemFree(1);
    driver.expect("cuMemFree_v2", expected);
  }
}

TEST_CASE("A hook's own calls go past it, and a callback's do not") {
  if (!test::on_fake("recording_driver")) return;
  test::Recorder driver;
  const Hook older = appending(1);
  const Hook twice = CUDALOAD_HOOK(cuMemFree, [](auto next, CUdeviceptr memory) {
    return memory == 5 ? cuMemFree(6) : next(memory * 10 + 2);
  });
  driver.answer = [](const fake::Call& call) { return call.get(0) == 61 ? cuMemFree(7) : 0; };
  cuMemFree(5);
  REQUIRE(driver.calls.size() == 2);
  CHECK(driver.calls[1].get(0) == 721);
}

TEST_CASE("A hook can answer where there is no driver, throw, and remove itself") {
  if (!test::isolated({{"CUDALOAD_DRIVER", "none"}})) return;
  auto state = std::make_shared<int>(0);
  Hook hook;
  hook = CUDALOAD_HOOK(cuInit, [&hook, state](auto next, unsigned flags) {
    if (flags == 1) throw std::runtime_error("from a hook");
    if (flags == 0) return CUDA_SUCCESS;
    hook.remove();
    *state = static_cast<int>(state.use_count());
    return next(0);
  });
  CHECK(cuInit(0) == CUDA_SUCCESS);
  CHECK_THROWS(cuInit(1));
  CHECK(cuInit(2) == CUDA_ERROR_NO_DEVICE);
  CHECK(*state == 2);
  CHECK(state.use_count() == 1);
  CHECK(cuInit(0) == CUDA_ERROR_NO_DEVICE);
}

TEST_CASE("A hook is refused for what is no symbol") {
  const auto state = std::make_shared<int>();
  CHECK(!Hook::add<int()>("cuNothing", [state](auto) { return 0; }));
  CHECK(state.use_count() == 1);
  CHECK(cudaload_add_hook(nullptr, std::abort, nullptr, nullptr) == nullptr);
  CHECK(cudaload_add_hook("cuInit", nullptr, nullptr, nullptr) == nullptr);
  CHECK(cudaload_hook_next() == nullptr);
  cudaload_remove_hook(nullptr);
}

TEST_CASE("Once a hook is removed, no thread is in it or comes to it") {
  if (!test::on_fake("trace_driver")) return;
  std::atomic<bool> is_done{false};
  std::atomic<int> wrong{0};
  std::vector<std::thread> callers(3);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (; !is_done; std::this_thread::yield()) wrong += cuMemFree(1);
    });
  }
  for (int round = 0; round < 50; ++round) {
    std::atomic<int> entered{0};
    std::atomic<int> left{0};
    Hook hook = CUDALOAD_HOOK(cuMemFree, [&](auto next, CUdeviceptr memory) {
      ++entered;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      const CUresult result = next(memory);
      ++left;
      return result;
    });
    while (entered == 0) std::this_thread::yield();
    hook.remove();
    CHECK(entered == left);
  }
  is_done = true;
  for (std::thread& caller : callers) caller.join();
  CHECK(wrong == 0);
}

TEST_CASE("A trace shows what hooks pass on, and a hook sees an injected fault") {
  const test::TemporaryFolder folder;
  if (!test::on_fake("trace_driver",
                     {{"CUDALOAD_TRACE", folder / "calls"}, {"CUDALOAD_FAIL", "cuMemFree@1"}}))
    return;
  const Hook retry = CUDALOAD_HOOK(cuMemFree, [](auto next, CUdeviceptr memory) {
    return next(memory) == CUDA_SUCCESS ? CUDA_ERROR_UNKNOWN : next(memory + 1);
  });
  CHECK(cuMemFree(1) == CUDA_SUCCESS);
  CHECK(test::OwnTrace().take() ==
        std::vector<std::string>{"cuMemFree_v2(dptr=0x1) = CUDA_ERROR_OUT_OF_MEMORY (injected)",
                                 "cuMemFree_v2(dptr=0x2) = CUDA_SUCCESS"});
}
