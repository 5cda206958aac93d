// cuInit, and what its failure means.
#pragma once

#include "dispatch/binding.hpp"

namespace cudaload::dispatch {

/// Stands in the slot of cuInit, to remember a failure and log its diagnosis.
int call_init(unsigned flags);

/// Initializes a loaded driver. Returns zero if it has a device, or else the reason as a CUresult.
int initialize(const Binding& driver);

/// What cuInit has failed with since it last succeeded, or zero.
int init_failure();

report::Diagnosis diagnose_init(const Binding& driver, int result);

}  // namespace cudaload::dispatch
