// Whether there is a GPU, from files alone.
#pragma once

#include <cudaload/cudaload.h>

#include <optional>

#include "locate/candidates.hpp"
#include "support/span.hpp"

namespace cudaload::locate {

struct Presence {
  cudaload_presence answer;
  const char* evidence;
};

/// The drivers that a search could end on, judged without opening any.
enum class Drivers {
  none,
  nvidia,  ///< Only NVIDIA's own, which need its kernel module and obey CUDA_VISIBLE_DEVICES.
  other,   ///< Perhaps a replacement, a hook or a remote GPU, for which anything is possible.
};

/// Both leave out the files that have been opened and found useless.
Drivers classify(const std::optional<Candidate>& candidate,
                 support::Span<FileIdentity> useless = {});
Drivers survey_drivers(const platform::Host& host, const Places& places,
                       support::Span<FileIdentity> useless = {});

/// Whether that value of CUDA_VISIBLE_DEVICES leaves no device, whatever the machine has.
bool hides_every_device(const std::optional<std::string>& visible_devices);

Presence judge_presence(Drivers drivers, const platform::Devices& devices);

}  // namespace cudaload::locate
