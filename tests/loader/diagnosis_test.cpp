// What the user is told when cuInit fails, given the facts.
#include <catch2/catch_test_macros.hpp>

#include "report/init_report.hpp"
#include "support/output.hpp"

using namespace cudaload;
using platform::Access;
using test::says;

namespace {

struct Healthy {
  report::InitFacts facts{"/usr/lib/libcuda.so.1", "580.95.05", "580.95.05", "", {}};
  platform::Devices& devices = facts.devices;

  Healthy() {
    devices.has_nodes = devices.uvm_module = true;
    devices.control = {"/dev/nvidiactl", Access::granted};
    devices.uvm = {"/dev/nvidia-uvm", Access::granted};
    devices.gpus = {{"/dev/nvidia0", Access::granted}};
  }

  [[nodiscard]] std::string message(int result, cudaload_reason reason) const {
    const report::Diagnosis diagnosis = report::explain_init(result, facts);
    CHECK(diagnosis.reason == reason);
    CHECK_THAT(diagnosis.message, says("cuInit gave " + std::to_string(result)));
    return diagnosis.message;
  }
};

}  // namespace

TEST_CASE_METHOD(Healthy, "A driver upgraded without a reboot gives both releases") {
  facts.kernel_release = "575.57.08";
  for (const int result : {803, 804, 100}) {
    CHECK_THAT(message(result, CUDALOAD_REASON_VERSION_MISMATCH),
               says("580.95.05") && says("575.57.08") && says("reboot"));
  }
}

TEST_CASE_METHOD(Healthy, "Forward compatibility that fails names the matching file") {
  facts.kernel_release = "535.104.05";
  facts.matching_file = "/host/libcuda.so.1";
  for (const int result : {803, 804}) {
    CHECK_THAT(message(result, CUDALOAD_REASON_VERSION_MISMATCH),
               says("580.95.05") && says("535.104.05") && says("/host/libcuda.so.1"));
  }
}

TEST_CASE_METHOD(Healthy, "A missing or forbidden node is named with its fix") {
  devices.uvm.access = Access::absent;
  devices.uvm_module = false;
  CHECK_THAT(message(999, CUDALOAD_REASON_UVM_UNAVAILABLE),
             says("/dev/nvidia-uvm") && says("not loaded") && says("nvidia-modprobe"));
  devices.uvm.access = Access::forbidden;
  CHECK_THAT(message(999, CUDALOAD_REASON_UVM_UNAVAILABLE),
             says("/dev/nvidia-uvm") && says("group"));
  devices.control.access = Access::forbidden;
  CHECK_THAT(message(100, CUDALOAD_REASON_DEVICE_FORBIDDEN),
             says("/dev/nvidiactl") && says("group"));
  devices.gpus[0].access = Access::forbidden;
  CHECK_THAT(message(100, CUDALOAD_REASON_DEVICE_FORBIDDEN), says("/dev/nvidia0"));
}

TEST_CASE_METHOD(Healthy, "No device is explained by the best evidence") {
  const auto why = [this] { return message(100, CUDALOAD_REASON_NO_DEVICE); };
  CHECK_THAT(why(), says("nvidia-smi"));
  devices.visible_devices = "7";
  CHECK_THAT(why(), says("CUDA_VISIBLE_DEVICES is \"7\""));
  devices.gpus.clear();
  CHECK_THAT(why(), says("/dev/nvidia0 is missing"));
  facts.kernel_release.clear();
  CHECK_THAT(why(), says("modprobe nvidia"));
  devices.nouveau_module = true;
  CHECK_THAT(why(), says("nouveau"));
  devices.container = true;
  CHECK_THAT(why(), says("--gpus"));
  devices.pci_gpu = false;
  CHECK_THAT(why(), says("no NVIDIA PCI device"));
  facts.kernel_release = "535.104.05";
  for (const std::string value : {"", "-1"}) {
    devices.visible_devices = value;
    CHECK_THAT(why(), says("CUDA_VISIBLE_DEVICES is \"" + value + "\""));
  }
}

TEST_CASE_METHOD(Healthy, "Services are blamed only where there is evidence") {
  CHECK_THAT(message(802, CUDALOAD_REASON_SYSTEM_NOT_READY), !says("Fabric Manager"));
  devices.nvswitch = true;
  CHECK_THAT(message(802, CUDALOAD_REASON_SYSTEM_NOT_READY), says("Fabric Manager"));
  devices.mps_pipe_folder = "/run/mps";
  CHECK_THAT(message(805, CUDALOAD_REASON_MPS_UNAVAILABLE), says("/run/mps"));
}

TEST_CASE_METHOD(Healthy, "A code with no evidence is passed through") {
  CHECK_THAT(message(999, CUDALOAD_REASON_INIT_FAILED), says("CUDA_ERROR_UNKNOWN"));
  CHECK_THAT(message(4242, CUDALOAD_REASON_INIT_FAILED), says(facts.driver_path));
  CHECK_THAT(message(3, CUDALOAD_REASON_INIT_FAILED), !says("fork"));
  facts.simulated = true;
  CHECK_THAT(message(1, CUDALOAD_REASON_INIT_FAILED), says("CUDALOAD_SIM_REPORT"));
  devices.forked = true;
  CHECK_THAT(message(3, CUDALOAD_REASON_FORKED), says("forked"));
}
