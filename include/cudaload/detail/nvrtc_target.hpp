// What to ask NVRTC for, so that a driver can load the result on a device.
#pragma once

#include <algorithm>
#include <cudaload/cudaload.hpp>
#include <string>
#include <vector>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

struct TargetFacts {
  int device = 0;  // Its compute capability, such as 90.
  int driver = 0;  // Zero if the code is for any driver.
  int compiler = 0;
  std::vector<int> architectures;  // Those that the compiler knows.
  bool needs_ptx = false;
};

// "sm_90" or "compute_90"; empty if nothing would load. A cubin runs on later devices of its major
// version, with any driver of the compiler's major version. PTX runs on all later devices, but only
// with a driver that is as new as the compiler.
CUDALOAD_LOCAL inline std::string choose_target(const TargetFacts& facts) {
  int nearest = 0;
  for (const int known : facts.architectures) {
    if (known <= facts.device) nearest = (std::max)(nearest, known);
  }
  const bool any_driver = facts.driver == 0;
  const bool takes_ptx = nearest != 0 && (any_driver || facts.compiler <= facts.driver);
  const bool takes_cubin = nearest / 10 == facts.device / 10 && nearest != 0 && !facts.needs_ptx &&
                           (any_driver || facts.compiler / 1000 <= facts.driver / 1000);
  if (takes_cubin && (nearest == facts.device || !takes_ptx))
    return "sm_" + std::to_string(nearest);
  return takes_ptx ? "compute_" + std::to_string(nearest) : std::string();
}

CUDALOAD_LOCAL inline std::string why_no_target(const TargetFacts& facts) {
  const auto text = [](int version) {
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
  };
  const bool is_too_old = std::none_of(facts.architectures.begin(), facts.architectures.end(),
                                       [&](int known) { return known <= facts.device; });
  return "NVRTC " + text(facts.compiler) +
         (is_too_old ? " no longer compiles for sm_" + std::to_string(facts.device) + ". Use"
                     : " writes no code for sm_" + std::to_string(facts.device) +
                           " that a driver for CUDA " + text(facts.driver) +
                           " can load. Update the driver, or use") +
         " an older NVRTC; CUDALOAD_NVRTC names one.";
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
