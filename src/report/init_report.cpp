#include "report/init_report.hpp"

#include <algorithm>
#include <initializer_list>

#include "catalogs/other_results.hpp"
#include "catalogs/results.hpp"
#include "locate/probe.hpp"
#include "locate/release.hpp"
#include "support/strings.hpp"

namespace cudaload::report {
namespace {

using platform::Access;
using Rule = Diagnosis (*)(const InitFacts&);

Diagnosis forked(const InitFacts& facts) {
  if (!facts.devices.forked) return {};
  return {CUDALOAD_REASON_FORKED,
          "This process was forked after its parent initialized CUDA, and cannot use it. Fork "
          "before cuInit (cudaload's load and probe are safe), or exec in the child."};
}

Diagnosis visible_devices(const InitFacts& facts) {
  const auto& value = facts.devices.visible_devices;
  if (!value) return {};
  return {CUDALOAD_REASON_NO_DEVICE,
          "CUDA_VISIBLE_DEVICES is " + support::quoted(*value) +
              ", which selects no GPU of this machine. Unset it, or list devices such as 0,1."};
}

Diagnosis all_hidden(const InitFacts& facts) {
  if (!locate::hides_every_device(facts.devices.visible_devices)) return {};
  return visible_devices(facts);
}

bool may_have_gpu(const platform::Devices& devices) {
  return !devices.has_nodes || devices.other_gpu_node || !devices.gpus.empty();
}

Diagnosis others_hidden(const InitFacts& facts) {
  return may_have_gpu(facts.devices) ? visible_devices(facts) : Diagnosis{};
}

Diagnosis forbidden(const platform::DeviceNode& node, cudaload_reason reason) {
  if (node.access != Access::forbidden) return {};
  return {reason, "This user may not open " + node.path +
                      ". Add the user to the group that owns it, or in a container allow the "
                      "device."};
}

Diagnosis device_forbidden(const InitFacts& facts) {
  const auto& gpus = facts.devices.gpus;
  const bool all_forbidden =
      !gpus.empty() && std::all_of(gpus.begin(), gpus.end(), [](const auto& node) {
        return node.access == Access::forbidden;
      });
  return forbidden(all_forbidden ? gpus.front() : facts.devices.control,
                   CUDALOAD_REASON_DEVICE_FORBIDDEN);
}

Diagnosis uvm(const InitFacts& facts) {
  const platform::Devices& devices = facts.devices;
  if (devices.gpus.empty()) return {};
  if (devices.uvm.access != Access::absent) {
    return forbidden(devices.uvm, CUDALOAD_REASON_UVM_UNAVAILABLE);
  }
  return {CUDALOAD_REASON_UVM_UNAVAILABLE,
          devices.uvm.path + " is missing" +
              (devices.uvm_module ? "" : " and the nvidia-uvm module is not loaded") +
              ". Run `nvidia-modprobe -u -c 0` as root" +
              (devices.container ? " on the host, and pass the device to the container." : ".")};
}

Diagnosis releases_differ(const InitFacts& facts) {
  if (locate::compare_releases(facts.driver_release, facts.kernel_release) == 0) return {};
  return {CUDALOAD_REASON_VERSION_MISMATCH,
          facts.driver_path + " is release " + facts.driver_release +
              ", but the kernel module is " + facts.kernel_release + ". " +
              (facts.matching_file.empty()
                   ? "If the driver was upgraded, reboot or reload the nvidia modules."
                   : facts.matching_file +
                         " matches the module: take the other's folder off the "
                         "library search path, or set " +
                         facts.variable + ".")};
}

Diagnosis mismatch(const InitFacts& facts) {
  const std::string& module = facts.kernel_release;
  return {CUDALOAD_REASON_VERSION_MISMATCH,
          facts.driver_path + " does not work with the kernel module" +
              (module.empty() ? "" : " " + module) +
              ". Reboot if the driver was upgraded, and take any CUDA compat folder off the "
              "library search path."};
}

Diagnosis no_device(const InitFacts& facts) {
  const platform::Devices& devices = facts.devices;
  std::string message = "The driver found no GPU.";
  if (may_have_gpu(devices)) {
    message += " Check that nvidia-smi lists one.";
  } else if (devices.pci_gpu == false) {
    message += " This machine has no NVIDIA PCI device.";
  } else if (devices.container) {
    message += " This container has no /dev/nvidia0: start it with GPU access (--gpus all).";
  } else if (devices.nouveau_module) {
    message += " The nouveau module is loaded in place of NVIDIA's: blacklist it and reboot.";
  } else if (facts.kernel_release.empty()) {
    message += " NVIDIA's kernel module is not loaded: run `modprobe nvidia` as root.";
  } else {
    message += " /dev/nvidia0 is missing: run `nvidia-modprobe -c 0` as root.";
  }
  return {CUDALOAD_REASON_NO_DEVICE, message};
}

Diagnosis not_ready(const InitFacts& facts) {
  return {CUDALOAD_REASON_SYSTEM_NOT_READY,
          facts.devices.nvswitch
              ? "This machine has NVSwitch, which needs Fabric Manager. Start "
                "nvidia-fabricmanager, in the same release as the driver."
              : "A service that the GPUs need is not ready. Check NVIDIA's daemons and the "
                "kernel log."};
}

Diagnosis mps(const InitFacts& facts) {
  const auto& folder = facts.devices.mps_pipe_folder;
  return {CUDALOAD_REASON_MPS_UNAVAILABLE,
          "The Multi-Process Service did not accept this process" +
              (folder ? " (CUDA_MPS_PIPE_DIRECTORY is " + support::quoted(*folder) + ")" : "") +
              ". Restart nvidia-cuda-mps-control, or stop it and remove its pipe folder."};
}

Diagnosis address_space(const InitFacts& facts) {
  const platform::Confinement& process = facts.confinement;
  if (process.shadow_gap_protected) {
    return {CUDALOAD_REASON_INIT_FAILED,
            "This program runs under AddressSanitizer, which forbids addresses that the driver "
            "has to map. Set ASAN_OPTIONS=protect_shadow_gap=0."};
  }
  if (!process.address_space_limit) return {};
  return {CUDALOAD_REASON_INIT_FAILED,
          "This process's address space is limited to " +
              std::to_string(*process.address_space_limit >> 20U) +
              " MiB, and the driver reserves far more than it uses. Lift the limit: ulimit -v "
              "unlimited."};
}

Diagnosis confined(const InitFacts& facts) {
  const platform::Confinement& process = facts.confinement;
  if (process.linked_statically) {
    return {CUDALOAD_REASON_INIT_FAILED,
            "This program is linked with -static, and the driver needs the shared C library for "
            "its threads. Link the C library dynamically; cudaload itself can stay static."};
  }
  if (process.has_no_proc) {
    return {CUDALOAD_REASON_INIT_FAILED,
            "/proc is not mounted, and the driver reads it. Mount it."};
  }
  if (!process.system_call_filter) return {};
  return {CUDALOAD_REASON_INIT_FAILED,
          "This process runs under a seccomp filter, which has probably refused one of the "
          "driver's system calls. Call cuInit before the filter is installed, or find the call "
          "with strace and allow it."};
}

Diagnosis first_of(std::initializer_list<Rule> rules, const InitFacts& facts) {
  for (const Rule rule : rules) {
    if (Diagnosis diagnosis = rule(facts)) return diagnosis;
  }
  return {};
}

Diagnosis find_cause(int result, const InitFacts& facts) {
  using namespace catalogs;
  switch (result) {
    case CUDA_ERROR_NOT_INITIALIZED: return forked(facts);
    case CUDA_ERROR_NO_DEVICE:
      return first_of({all_hidden, device_forbidden, releases_differ, others_hidden, no_device},
                      facts);
    case CUDA_ERROR_INVALID_DEVICE: return visible_devices(facts);
    case CUDA_ERROR_OUT_OF_MEMORY: return address_space(facts);
    case CUDA_ERROR_OPERATING_SYSTEM: return first_of({device_forbidden, uvm, confined}, facts);
    case CUDA_ERROR_NOT_PERMITTED:
    case CUDA_ERROR_UNKNOWN: return first_of({device_forbidden, uvm}, facts);
    case CUDA_ERROR_SYSTEM_NOT_READY: return not_ready(facts);
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return first_of({releases_differ, mismatch}, facts);
    case CUDA_ERROR_MPS_CONNECTION_FAILED:
    case CUDA_ERROR_MPS_RPC_FAILURE:
    case CUDA_ERROR_MPS_SERVER_NOT_READY: return mps(facts);
    default: return {};
  }
}

std::string outcome(const char* call, int result, const char* name) {
  return call + (" gave " + std::to_string(result)) +
         (name != nullptr ? std::string(", ") + name : "");
}

Diagnosis find_nvml_cause(int result, const InitFacts& facts) {
  using namespace catalogs;
  switch (facts.simulated ? NVML_SUCCESS : result) {
    case NVML_ERROR_DRIVER_NOT_LOADED:
      return first_of({device_forbidden, releases_differ, no_device}, facts);
    case NVML_ERROR_LIB_RM_VERSION_MISMATCH: return first_of({releases_differ, mismatch}, facts);
    case NVML_ERROR_NO_PERMISSION:
    case NVML_ERROR_OPERATING_SYSTEM:
    case NVML_ERROR_UNKNOWN: return first_of({device_forbidden, confined}, facts);
    default: return {};
  }
}

}  // namespace

Diagnosis explain_nvml_init(int result, const char* name, const InitFacts& facts) {
  const std::string code = outcome("nvmlInit", result, name);
  Diagnosis cause = find_nvml_cause(result, facts);
  if (cause) return {cause.reason, cause.message + " (" + code + ")"};
  return {
      CUDALOAD_REASON_INIT_FAILED,
      code + ". NVML is " + facts.driver_path +
          (facts.simulated
               ? ", which is simulated: CUDALOAD_SIM_REPORT=1 names any setting that it refused."
               : "; check nvidia-smi and the system log.")};
}

Diagnosis explain_init(int result, const InitFacts& facts) {
  const std::string code = outcome("cuInit", result, catalogs::result_name(result));
  if (Diagnosis cause = find_cause(result, facts)) {
    cause.message += " (" + code + ")";
    return cause;
  }
  const char* text = catalogs::result_text(result);
  const std::string advice =
      facts.simulated
          ? "The driver is simulated: CUDALOAD_SIM_REPORT=1 names any setting that it refused."
          : "The driver is " + facts.driver_path + "; check nvidia-smi and the system log.";
  return {CUDALOAD_REASON_INIT_FAILED,
          code + ": " + (text != nullptr ? text : "an error that is newer than cudaload") + ". " +
              advice};
}

}  // namespace cudaload::report
