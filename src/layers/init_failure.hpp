// cuInit, and what its failure means.
#pragma once

#include "layers/layer.hpp"
#include "locate/attempt.hpp"
#include "report/init_report.hpp"

namespace cudaload::layers {

/// Remembers what cuInit fails with, and logs its diagnosis. `wanted` describes the driver's file.
Table init_failure(const Table& below, const Loaded& driver, locate::Wanted (*wanted)());

/// What cuInit has failed with since it last succeeded, or zero. A driver that has failed once may
/// give a less telling code the next time.
int first_init_failure();

/// For a driver that has this layer.
report::Diagnosis diagnose_init(int result);

/// What could explain why a part of the driver does not start.
report::InitFacts gather_init_facts(const Loaded& driver, const locate::Wanted& wanted);

}  // namespace cudaload::layers
