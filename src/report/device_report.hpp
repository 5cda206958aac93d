// Why a GPU would not take a module or a context, in words.
#pragma once

#include <string>
#include <vector>

namespace cudaload::report {

struct Gpu {
  int ordinal = 0;
  int architecture = 0;  ///< 90 for sm_90.
  int compute_mode = 0;  ///< A CUcomputemode.
};

struct DeviceFacts {
  std::string driver_path;
  std::string driver_release;
  int driver_version = 0;
  std::vector<Gpu> gpus;  ///< The current context's, if that is what matters; otherwise all.
  std::string image;      ///< What the module holds, as describe_image() words it; may be empty.
};

/// Whether explain_device() has anything to say of that result.
bool concerns_device(int result);

/// The evidence and the fix; empty if the facts show no cause.
std::string explain_device(int result, const DeviceFacts& facts);

}  // namespace cudaload::report
