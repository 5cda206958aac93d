// The video part of cudaload-info's report.
#pragma once

#include "info/facts.hpp"

namespace cudaload::info {

/// The status of both video libraries, and what each model among `devices` can decode. The
/// encoder has to serve `encode_api`, unless that is 0.
Json describe_video(const Options& options, int encode_api, const Json& devices);

}  // namespace cudaload::info
