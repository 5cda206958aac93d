// The video part of cudaload-info's report.
#pragma once

#include "info/facts.hpp"

namespace cudaload::info {

/// The status of both video libraries, and what each model among `devices` can decode.
Json describe_video(const Options& options, const Json& devices);

}  // namespace cudaload::info
