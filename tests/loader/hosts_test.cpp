// Machines that a test cannot be run on, as trees of files: the search and the probe on each.
#include "libraries/generated/cuda.hpp"
#include "loader/companions.hpp"
#include "loader/fake_driver.hpp"
#include "locate/probe.hpp"
#include "locate/release.hpp"
#include "locate/search.hpp"
#include "report/search_report.hpp"

using namespace cudaload;
using platform::Access;
using test::says;

namespace {

locate::Wanted driver_wanted() { return libraries::cuda::library.description.wanted(); }

#ifdef __aarch64__
constexpr const char* flatpak_extension = "/usr/lib/aarch64-linux-gnu/GL/nvidia-580-95-05/lib";
#else
constexpr const char* flatpak_extension = "/usr/lib/x86_64-linux-gnu/GL/nvidia-580-95-05/lib";
#endif

class Machine {
 public:
  void kernel_module(const std::string& release) const {
    file("/proc/driver/nvidia/version",
         "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  " + release +
             "  Release Build\nGCC version:  gcc version 12.2.0\n");
  }

  void file(const std::string& path, const std::string& contents = {}) const {
    test::write_file(at(path), contents);
  }

  /// Installs a driver whose real file has that ending, and returns the path of its libcuda.so.1.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string driver(const std::string& folder, const std::string& ending) const {
    file(folder + "/libcuda.so." + ending, test::read_file(test::fake("small_driver")));
    if (ending != "1") test::link_file(at(folder + "/libcuda.so.1"), "libcuda.so." + ending);
    return at(folder + "/libcuda.so.1");
  }

  /// With LD_LIBRARY_PATH=/A:/B, and /usr/lib as the system's folder.
  [[nodiscard]] platform::Host host() const {
    platform::Host host = platform::read_host(root_.path());
    host.program_folders = {at("/A"), at("/B")};
    host.other_folders.clear();
    host.system_folders = {at("/usr/lib")};
    host.common_folders = {at("/A"), at("/B"), at("/usr/lib")};
    return host;
  }

  [[nodiscard]] locate::Found search() const { return locate::search(driver_wanted(), host()); }

  [[nodiscard]] std::string chosen() const {
    const locate::Found found = search();
    return found.library ? found.attempts.back().file.path : "";
  }

  [[nodiscard]] platform::Devices devices() const {
    platform::Devices devices = platform::read_devices(host());
    devices.visible_devices.reset();
    devices.preloaded_libraries = false;
    return devices;
  }

  [[nodiscard]] cudaload_presence probe(const std::optional<std::string>& visible = {}) const {
    platform::Devices facts = devices();
    facts.visible_devices = visible;
    return judge_presence(locate::survey_drivers(host(), driver_wanted().places), facts).answer;
  }

  [[nodiscard]] std::string at(const std::string& path) const { return root_.path() + path; }

 private:
  test::TemporaryFolder root_;
};

}  // namespace

TEST_CASE("A driver in a vendor's folder is found, after any on the search path") {
  for (const char* folder :
       {"/usr/local/nvidia/lib64", "/run/opengl-driver/lib", "/usr/lib/aarch64-linux-gnu/tegra",
        "/usr/lib/aarch64-linux-gnu/nvidia", "/run/nvidia/driver/usr/lib64", flatpak_extension}) {
    const Machine machine;
    machine.kernel_module("580.95.05");
    CHECK(machine.chosen().empty());
    const std::string vendors = machine.driver(folder, "580.95.05");
    CHECK(machine.chosen() == vendors);
    CHECK(machine.search().needs_companions);
    const std::string systems = machine.driver("/usr/lib", "580.95.05");
    CHECK(machine.chosen() == systems);
    CHECK_FALSE(machine.search().needs_companions);
  }
}

TEST_CASE("Jetson's .so.1.1, and a hook with no release, are never skipped for their version") {
  for (const char* ending : {"1.1", "1"}) {
    const Machine machine;
    machine.kernel_module("540.4.0");
    machine.driver("/B", "540.4.0");
    const std::string first = machine.driver("/A", ending);
    CHECK(machine.chosen() == first);
    CHECK(machine.search().attempts.back().file.release.empty());
  }
}

TEST_CASE("Under WSL2 the copy from Windows is used, whatever Linux driver is installed") {
  for (const char* folder : {"/usr/lib", "/A"}) {
    const Machine machine;
    machine.file("/dev/dxg");
    CHECK_THAT(report::explain_no_driver("libcuda.so.1", machine.host()), says("in Windows"));
    machine.driver(folder, "535.104.05");
    const std::string windows = machine.driver("/usr/lib/wsl/lib", "1");
    CHECK(machine.chosen() == windows);
    CHECK(machine.probe() == CUDALOAD_GPU_MAYBE);
  }
}

TEST_CASE("An older compat library is stepped over without being opened") {
  const Machine machine;
  machine.kernel_module("580.178.04");
  machine.driver("/A", "580.95.05");
  const std::string hosts = machine.driver("/B", "580.178.04");
  const locate::Found found = machine.search();
  REQUIRE(found.attempts.size() == 2);
  CHECK(found.attempts[1].file.path == hosts);
  CHECK(found.needs_companions);
  const auto said = report::describe_attempt(found.attempts[0], machine.host());
  CHECK(said.reason == CUDALOAD_REASON_VERSION_MISMATCH);
  CHECK_THAT(said.message, says("580.95.05") && says("580.178.04"));
}

TEST_CASE("Of NVIDIA's real drivers, the one that matches the kernel module is used") {
  const Machine machine;
  machine.kernel_module("590.48.01");
  test::link_file(machine.at("/A"), test::real_driver_folder(12090));
  test::link_file(machine.at("/B"), test::real_driver_folder(13010));
  CHECK(machine.search().verdict.version == 13010);
}

TEST_CASE("A bundle's copy of an old driver is stepped over, though its name has no release") {
  const Machine machine;
  machine.kernel_module("590.48.01");
  std::filesystem::create_directory(machine.at("/A"));
  std::filesystem::copy_file(test::real_driver_folder(12090) + "/libcuda.so.1",
                             machine.at("/A/libcuda.so.1"));
  CHECK(machine.search().verdict.version == 12090);

  test::link_file(machine.at("/usr/lib"), test::real_driver_folder(13010));
  const locate::Found found = machine.search();
  CHECK(found.verdict.version == 13010);
  CHECK_THAT(report::describe_attempt(found.attempts.at(0), machine.host()).message,
             says("575.57.08") && says("590.48.01"));
}

TEST_CASE("A release is read from any place in a file") {
  const Machine machine;
  const char* marker = driver_wanted().traits.release_marker;
  const std::string named = std::string(marker) + "rc:" + marker + "580.95.05-rc";
  for (std::size_t before = 65536 - named.size() - 2; before < 65536 + 2; ++before) {
    machine.file("/file", std::string(before, 'x') + named + std::string(before % 3 * 40000, '7'));
    CHECK(locate::release_in_file(machine.at("/file"), marker) == "580.95.05");
  }
  CHECK(locate::release_in_file(test::fake("small_driver"), marker).empty());
}

TEST_CASE("The companions are the libraries that NVIDIA's drivers open by name") {
  for (const int version : {12090, 13010, 13020}) {
    test::check_companions(test::real_driver_folder(version) + "/libcuda.so.1");
  }
}

TEST_CASE("A newer library is used for forward compatibility, and the matching one is known") {
  const Machine machine;
  machine.kernel_module("535.104.05");
  const std::string newer = machine.driver("/A", "580.95.05");
  CHECK(locate::file_matching_kernel(machine.host(), driver_wanted().places).empty());
  const std::string matching = machine.driver("/usr/lib", "535.104.05");
  CHECK(machine.chosen() == newer);
  CHECK(locate::file_matching_kernel(machine.host(), driver_wanted().places) == matching);

  std::filesystem::remove(matching);
  CHECK(locate::file_matching_kernel(machine.host(), driver_wanted().places) ==
        machine.at("/usr/lib/libcuda.so.535.104.05"));
}

TEST_CASE("An outdated library is used when it is the only one, so that cuInit can explain") {
  const Machine machine;
  machine.kernel_module("580.178.04");
  const std::string only = machine.driver("/A", "580.95.05");
  CHECK(machine.chosen() == only);
  CHECK(machine.search().attempts.size() == 1);
}

TEST_CASE("With no driver, the advice fits the machine") {
  const Machine machine;
  machine.kernel_module("580.95.05");
  machine.file("/.dockerenv");
  CHECK_THAT(report::explain_no_driver("libcuda.so.1", machine.host()), says("--gpus"));
  if (std::getenv("KUBERNETES_SERVICE_HOST") != nullptr) return;
  std::filesystem::remove(machine.at("/.dockerenv"));
  CHECK_THAT(report::explain_no_driver("libcuda.so.1", machine.host()), says("580.95.05"));
}

TEST_CASE("Device nodes and modules are read from the machine") {
  const Machine machine;
  CHECK(machine.devices().control.access == Access::absent);
  for (const char* path : {"/dev/nvidiactl", "/dev/nvidia1", "/dev/nvidia-modeset",
                           "/dev/nvidia-nvswitchctl", "/sys/module/nvidia_uvm/refcnt"}) {
    machine.file(path);
  }
  const platform::Devices devices = machine.devices();
  CHECK(devices.control.access == Access::granted);
  CHECK(devices.uvm.access == Access::absent);
  REQUIRE(devices.gpus.size() == 1);
  CHECK(devices.gpus[0].path == "/dev/nvidia1");
  CHECK((devices.uvm_module && devices.nvswitch && !devices.nouveau_module));
}

TEST_CASE("The probe says no only on certain evidence") {
  const Machine machine;
  CHECK(machine.probe() == CUDALOAD_GPU_NO);
  machine.file("/A/libcuda.so.1");
  CHECK(machine.probe() == CUDALOAD_GPU_NO);

  machine.driver("/usr/lib", "580.95.05");
  CHECK(machine.probe() == CUDALOAD_GPU_MAYBE);
  machine.file("/sys/bus/pci/devices/0000:00:01.0/vendor", "0x8086\n");
  CHECK(machine.probe() == CUDALOAD_GPU_NO);

  SECTION("the control node that a failed cuInit left") {
    machine.file("/dev/nvidiactl");
    CHECK(machine.probe() == CUDALOAD_GPU_NO);
  }
  SECTION("a card whose module cuInit may load") {
    machine.file("/sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n");
    CHECK(machine.probe() == CUDALOAD_GPU_MAYBE);
  }
  SECTION("Jetson's GPU, which is not on PCI") {
    machine.file("/dev/nvhost-gpu");
    CHECK(machine.probe() == CUDALOAD_GPU_MAYBE);
  }
  SECTION("a replacement driver") {
    machine.driver("/B", "1");
    CHECK(machine.probe() == CUDALOAD_GPU_MAYBE);
    CHECK(machine.probe("") == CUDALOAD_GPU_MAYBE);
  }
  SECTION("a preloaded hook") {
    platform::Devices devices = machine.devices();
    devices.preloaded_libraries = true;
    CHECK(judge_presence(locate::Drivers::nvidia, devices).answer == CUDALOAD_GPU_MAYBE);
  }
  SECTION("a working GPU") {
    machine.file("/dev/nvidiactl");
    machine.file("/dev/nvidia0");
    CHECK(machine.probe() == CUDALOAD_GPU_YES);
    CHECK(machine.probe("0,-1") == CUDALOAD_GPU_YES);
    CHECK(machine.probe("") == CUDALOAD_GPU_NO);
    CHECK(machine.probe("-1") == CUDALOAD_GPU_NO);
  }
}

TEST_CASE("The probe loads nothing, and agrees with init afterwards") {
  for (const std::string count : {"0", "1"}) {
    if (!test::on_fake("small_driver", {{"FAKE_DEVICES", count}})) continue;
    CHECK(cudaload_probe(nullptr) != CUDALOAD_GPU_NO);
    CHECK_FALSE(test::is_loaded(test::fake("small_driver")));
    const bool usable = cudaload_init(0, nullptr)->usable != 0;
    CHECK(usable == (count == "1"));
    CHECK(cudaload_probe(nullptr) == (usable ? CUDALOAD_GPU_YES : CUDALOAD_GPU_NO));
  }
}
