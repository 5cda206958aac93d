// Why cuInit or nvmlInit failed, in words.
#pragma once

#include <string>

#include "platform/host.hpp"
#include "report/diagnosis.hpp"

namespace cudaload::report {

struct InitFacts {
  std::string driver_path;
  std::string driver_release;
  std::string kernel_release;
  std::string matching_file;  ///< A driver of the kernel module's release, if there is one.
  platform::Devices devices;
  bool simulated = false;
  platform::Confinement confinement{};
  const char* variable = "CUDALOAD_DRIVER";  ///< The one that names the library's file.
};

/// The cause of a failure as far as there is evidence, and always the code itself.
Diagnosis explain_init(int result, const InitFacts& facts);

/// The same for NVML, whose file is then the "driver" of the facts. `name` is the result's, or
/// null.
Diagnosis explain_nvml_init(int result, const char* name, const InitFacts& facts);

}  // namespace cudaload::report
