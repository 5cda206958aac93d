// Notes why nvmlInit fails.
#pragma once

#include "layers/layer.hpp"
#include "locate/attempt.hpp"
#include "report/diagnosis.hpp"

namespace cudaload::layers {

/// `wanted` says where to look for a file that matches the kernel module.
Table nvml_init(const Table& below, const Loaded& nvml, locate::Wanted (*wanted)());

/// Gathers the evidence, once NVML is loaded.
report::Diagnosis diagnose_nvml_init(int result);

}  // namespace cudaload::layers
