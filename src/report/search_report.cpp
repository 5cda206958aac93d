#include "report/search_report.hpp"

#include <algorithm>

#include "locate/release.hpp"
#include "platform/target.hpp"
#include "support/patterns.hpp"
#include "support/values.hpp"

namespace cudaload::report {
namespace {

std::string describe_fault(const locate::Attempt& attempt, const platform::Host& host) {
  const locate::Candidate& file = attempt.file;
  const std::string& detail = file.fault.detail;
  const bool is_older = locate::compare_releases(file.release, host.kernel_release) < 0;
  const std::string package = attempt.package;
  switch (file.fault.reason) {
    case CUDALOAD_REASON_OK:
      return attempt.was_loaded ? "is in use; it was already in the process." : "is in use.";
    case CUDALOAD_REASON_NO_DRIVER:
    case CUDALOAD_REASON_NO_LIBRARY: return "does not exist.";
    case CUDALOAD_REASON_UNSUITABLE_RELEASE: return "is " + detail + ".";
    case CUDALOAD_REASON_STUB_DRIVER:
      return std::string(
                 "is a link-time stub from the CUDA toolkit or an SDK, not the real library. ") +
             (attempt.was_loaded ? "The program or one of its libraries has loaded it. " : "") +
             "Remove its folder from LD_LIBRARY_PATH and from the program's RPATH.";
    case CUDALOAD_REASON_PLACEHOLDER_DRIVER:
      if (package != locate::driver_package) return "is empty. Reinstall " + package + ".";
      return "is an empty placeholder, which means that the container has no GPU access. Start "
             "the container with it, for example with --gpus all.";
    case CUDALOAD_REASON_DAMAGED_DRIVER:
      return "is damaged: " + detail + ". Reinstall " + package + ", or remove the file.";
    case CUDALOAD_REASON_WRONG_ARCHITECTURE:
      return "is built for " + detail + ". Install " + package +
             " for this program's architecture.";
    case CUDALOAD_REASON_MISSING_DEPENDENCY:
      return "needs " + detail + ", which was not found. Install all of " + package + ".";
    case CUDALOAD_REASON_NOT_A_DRIVER:
      return "is not NVIDIA's library: " + detail + ". Remove or rename the file.";
    case CUDALOAD_REASON_DRIVER_CONFLICT:
      if (package != locate::driver_package)
        return "is already in use. Choose the file of " + package + " before its first call.";
      return "is already loaded in this process, and a process can have only one driver. Choose "
             "the driver before anything else uses CUDA.";
    case CUDALOAD_REASON_VERSION_MISMATCH:
      if (!host.wsl_folder.empty()) {
        return "is a Linux driver, which cannot work under WSL2. Uninstall it: Windows provides "
               "the driver in " +
               host.wsl_folder + ".";
      }
      return "is release " + file.release + (is_older ? ", older" : ", newer") +
             " than the kernel module's " + host.kernel_release +
             ". Take its folder off the library search path.";
    case CUDALOAD_REASON_INIT_FAILED: return "cannot be used: " + detail + ".";
    default:
      return "cannot be loaded: " + detail + ". Check the file, or reinstall " + package + ".";
  }
}

}  // namespace

// The first failure in search order. Systems keep files for other architectures on purpose, so
// those are blamed last.
Diagnosis explain_attempts(const std::vector<locate::Attempt>& attempts,
                           const platform::Host& host) {
  const auto native = std::find_if(attempts.begin(), attempts.end(), [](const auto& attempt) {
    return attempt.file.fault.reason != CUDALOAD_REASON_WRONG_ARCHITECTURE;
  });
  return describe_attempt(native != attempts.end() ? *native : attempts.front(), host);
}

std::string not_found(const std::string& name) {
  return name + (platform::is_windows ? " is not in System32. "
                                      : " is not on the library search path, or in a folder "
                                        "where drivers are known to be. ");
}

Diagnosis describe_attempt(const locate::Attempt& attempt, const platform::Host& host) {
  return {attempt.file.fault.reason, attempt.file.path + " " + describe_fault(attempt, host)};
}

std::string too_old(const std::string& interface_name, int wanted, const std::string& path,
                    int served) {
  return "This program needs a driver for " + interface_name + " " + support::version_text(wanted) +
         ", but " + path + " serves " + support::version_text(served);
}

std::string explain_no_video(const std::string& name, const platform::Host& /*host*/) {
  return not_found(name) +
         "Install the driver's video libraries; in a container, add \"video\" to "
         "NVIDIA_DRIVER_CAPABILITIES.";
}

std::string explain_no_nvml(const std::string& name, const platform::Host& /*host*/) {
  return not_found(name) +
         "NVML comes with NVIDIA's driver; in a container, add \"utility\" to "
         "NVIDIA_DRIVER_CAPABILITIES.";
}

std::string not_in_toolkits(const std::string& name) {
  return support::readable(name) +
         " is not on the library search path, in NVIDIA's wheels, in a conda environment, under "
         "CUDA_HOME or CUDA_PATH, or in a toolkit's usual folder. ";
}

std::string explain_no_driver(const std::string& name, const platform::Host& host) {
  std::string message = "No NVIDIA driver was found: " + not_found(name);
  if (!host.wsl_folder.empty()) {
    message += "This is WSL2: install NVIDIA's driver in Windows, not in Linux.";
  } else if (platform::in_container(host)) {
    message += "This is a container: start it with GPU access, for example with --gpus all.";
  } else if (!host.kernel_release.empty()) {
    message += "Kernel module " + host.kernel_release +
               " is loaded: install that release's CUDA library, or set CUDALOAD_DRIVER to it.";
  } else {
    message += "If this machine has an NVIDIA GPU, install its driver.";
  }
  return message;
}

}  // namespace cudaload::report
