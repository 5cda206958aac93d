#include "report/device_report.hpp"

#include <set>

#include "catalogs/results.hpp"
#include "platform/target.hpp"
#include "support/values.hpp"

namespace cudaload::report {
namespace {

using namespace catalogs;

// The GPUs' architectures, as "sm_90" or "sm_80 and sm_90".
std::string architectures(const DeviceFacts& facts) {
  std::set<int> all;
  for (const Gpu& gpu : facts.gpus) all.insert(gpu.architecture);
  std::string text;
  for (const int each : all) text += (text.empty() ? "sm_" : " and sm_") + std::to_string(each);
  return text.empty() ? "an unknown architecture" : text;
}

std::string holding(const DeviceFacts& facts) {
  return facts.image.empty() ? "" : " It holds " + facts.image + ".";
}

std::string no_code(const DeviceFacts& facts) {
  const std::string wanted = architectures(facts);
  return "The module has no code that this GPU can run, which is " + wanted + "." + holding(facts) +
         " Compile it for " + wanted + ", or add PTX for that or an older architecture.";
}

std::string no_compiler(const DeviceFacts& facts) {
  const std::string file =
      platform::file_name("libnvidia-ptxjitcompiler.so.1", "nvptxJitCompiler64.dll");
  return facts.driver_path + " cannot load its PTX compiler, " + file +
         (facts.driver_release.empty() ? "" : " of release " + facts.driver_release) +
         ". Install the whole driver, or give the container that file too; or compile the module "
         "for " +
         architectures(facts) + ", which needs no compiler.";
}

std::string newer_ptx(const DeviceFacts& facts) {
  const std::string version = support::version_text(facts.driver_version);
  return "The module's PTX is from a newer toolkit than the driver, which serves CUDA " + version +
         "." + holding(facts) + " Update the driver, build with CUDA " + version +
         " or older, or compile the module for " + architectures(facts) + ".";
}

std::string taken(const DeviceFacts& facts) {
  constexpr int prohibited = 2;
  constexpr int exclusive_process = 3;
  std::string text;
  for (const Gpu& gpu : facts.gpus) {
    const std::string device = "Device " + std::to_string(gpu.ordinal);
    if (gpu.compute_mode == prohibited) {
      text += device + " is in the compute mode Prohibited, so no process may use it. ";
    } else if (gpu.compute_mode == exclusive_process) {
      text +=
          device + " is in the compute mode Exclusive_Process, so one process at a time has it. ";
    }
  }
  if (text.empty()) return {};
  return text +
         "Use another device, end the process that nvidia-smi lists, or run "
         "`nvidia-smi -c DEFAULT` as root.";
}

using Explain = std::string (*)(const DeviceFacts&);

Explain explainer_of(int result) {
  switch (result) {
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return no_code;
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND: return no_compiler;
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION: return newer_ptx;
    case CUDA_ERROR_DEVICE_UNAVAILABLE: return taken;
    default: return nullptr;
  }
}

}  // namespace

bool concerns_device(int result) { return explainer_of(result) != nullptr; }

std::string explain_device(int result, const DeviceFacts& facts) {
  return concerns_device(result) ? explainer_of(result)(facts) : std::string();
}

}  // namespace cudaload::report
