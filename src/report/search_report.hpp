// The outcome of a search for a library, in words.
#pragma once

#include <string>
#include <vector>

#include "locate/attempt.hpp"
#include "report/diagnosis.hpp"

namespace cudaload::report {

/// Why a file was passed over and what to do about it, or that it is in use.
Diagnosis describe_attempt(const locate::Attempt& attempt, const platform::Host& host);

/// Why a search that came across those files, at least one, found nothing usable.
Diagnosis explain_attempts(const std::vector<locate::Attempt>& attempts,
                           const platform::Host& host);

/// A sentence that says that there is no such file anywhere, followed by a space.
std::string not_found(const std::string& name);

/// The same for a library that comes with the toolkit, whose name may be a pattern.
std::string not_in_toolkits(const std::string& name);

/// That a file serves an older version of an interface than the program needs, with no full stop.
std::string too_old(const std::string& interface_name, int wanted, const std::string& path,
                    int served);

/// Why there is no file of that name, and what to do about it.
std::string explain_no_video(const std::string& name, const platform::Host& host);
std::string explain_no_nvml(const std::string& name, const platform::Host& host);
std::string explain_no_driver(const std::string& name, const platform::Host& host);

}  // namespace cudaload::report
