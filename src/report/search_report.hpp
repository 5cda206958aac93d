// The outcome of a search for a library, in words.
#pragma once

#include <string>
#include <vector>

#include "locate/search.hpp"
#include "report/diagnosis.hpp"

namespace cudaload::report {

/// Why a file was passed over and what to do about it, or that it is in use.
Diagnosis describe_attempt(const locate::Attempt& attempt, const platform::Host& host);

/// Why a search for the CUDA driver found nothing.
Diagnosis explain_no_driver(const std::vector<locate::Attempt>& attempts,
                            const platform::Host& host);

/// Why a search for a video library found nothing.
Diagnosis explain_no_video(const std::string& name, const std::vector<locate::Attempt>& attempts,
                           const platform::Host& host);

}  // namespace cudaload::report
