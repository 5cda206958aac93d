#include "support/hardware.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <filesystem>

#include "platform/target.hpp"
#include "support/build_facts.hpp"
#include "support/process.hpp"
#include "support/strings.hpp"
#include "support/switches.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using cudaload::platform::is_windows;

// nvidia0 and its kin. The driver's other nodes, such as nvidiactl, exist without a GPU too.
bool is_gpu_node(const fs::directory_entry& node) {
  const std::string name = node.path().filename().string();
  std::string_view number = name;
  return cudaload::support::take_prefix(number, "nvidia") && !number.empty() &&
         number.find_first_not_of("0123456789") == std::string_view::npos;
}

bool has_gpu_under(const fs::path& root) {
  std::error_code ignored;
  const auto has = [&](const char* file) { return fs::exists(root / file, ignored); };
  if (is_windows) return has("System32/nvcuda.dll");
  const bool on_wsl = has("dev/dxg") && has("usr/lib/wsl/lib/libcuda.so.1");
  const bool on_jetson = has("dev/nvgpu") || has("dev/nvhost-gpu");
  return on_wsl || on_jetson ||
         std::any_of(fs::directory_iterator(root / "dev", ignored), {}, is_gpu_node);
}

bool has_gpu() {
  // The tests of this file describe a machine as a folder.
  if (const char* described = std::getenv("TEST_MACHINE_ROOT")) return has_gpu_under(described);
  // An emulated program sees the host's devices, but cannot load the host's driver.
  const char* root = is_windows ? std::getenv("SystemRoot") : "/";
  return *emulator == '\0' && root != nullptr && has_gpu_under(root);
}

}  // namespace

void cannot_run(const std::string& why) {
  if (gpu_is_required()) FAIL("CUDALOAD_TEST_REQUIRE_GPU is on, but this cannot run. " << why);
  SKIP(why);
  std::abort();  // Both macros throw, which the compiler cannot see.
}

void require_gpu_hardware() {
  if (!has_gpu()) cannot_run("This test needs a GPU, and the machine has none of NVIDIA's.");
}

void require_visible_gpu() {
  require_gpu_hardware();
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) {
    cannot_run("This test needs a GPU, and CUDA_VISIBLE_DEVICES hides them all.");
  }
}

bool machine_has(const std::string& library) {
  // The process that started an isolated one has asked, and without that one's search path.
  if (is_isolated()) return false;
  return has_gpu() || run(program("can_open"), {library}).status == 0;
}

void require_leave_to_fault() {
  if (!gpu_may_fault()) SKIP("This test faults the GPU. Set CUDALOAD_TEST_FAULT_GPU=1 to run it.");
}

}  // namespace test
