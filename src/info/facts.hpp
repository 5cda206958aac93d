// What cudaload-info reports, as the object that --json prints. The text form is made from it.
#pragma once

#include <cudaload/cudaload.hpp>
#include <nlohmann/json.hpp>
#include <string>

namespace cudaload::info {

using Json = nlohmann::ordered_json;

/// Whether a library is usable, the file in use, and each file that was tried.
Json describe_status(const Status& status);

/// The statuses of NVML, NVRTC and nvJitLink.
Json describe_libraries(Options options);

/// The devices of a driver that is usable.
Json describe_devices();

/// The entry points whose state is `filter`, or whose symbol contains it in any letter case.
Json describe_entry_points(const Status& status, const std::string& filter);

}  // namespace cudaload::info
