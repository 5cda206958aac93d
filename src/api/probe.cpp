// cudaload_probe.
#include "locate/probe.hpp"

#include <cudaload/cudaload.h>

#include "catalogs/results.hpp"
#include "libraries/generated/cuda.hpp"
#include "loader/load.hpp"
#include "locate/search.hpp"
#include "platform/process.hpp"
#include "platform/target.hpp"
#include "support/contains.hpp"

namespace cudaload::api {
namespace {

using catalogs::cuda::cuDeviceGetCount;
using loader::Binding;
using locate::Drivers;
using locate::Presence;
using Kind = loader::Request::Kind;

// An initialized driver knows the answer, and asking does not initialize one.
Presence probe_loaded(const Binding& driver) {
  // A hook might initialize the driver, and so spoil a fork.
  const auto count_devices =
      driver.library.has_hook(cuDeviceGetCount)
          ? reinterpret_cast<int (*)(catalogs::Ptr)>(driver.library.symbols[cuDeviceGetCount].own)
          : driver.table[cuDeviceGetCount];
  int count = 0;
  if (driver.table.serves(cuDeviceGetCount) && count_devices(&count) == catalogs::CUDA_SUCCESS) {
    return count > 0 ? Presence{CUDALOAD_GPU_YES, "The initialized driver has a device."}
                     : Presence{CUDALOAD_GPU_NO, "The initialized driver has no device."};
  }
  if (driver.library.simulated) return {CUDALOAD_GPU_MAYBE, "The driver is simulated."};
  return locate::judge_presence(*driver.library.release != '\0' ? Drivers::nvidia : Drivers::other,
                                platform::read_devices(platform::read_host()));
}

// What a search could end on. A file that an earlier one has opened in vain does not count.
Drivers survey(const loader::Request& request, const platform::Host& host, const Binding* failure) {
  const loader::Description& driver = libraries::cuda::library.description;
  const auto useless =
      failure != nullptr ? failure->useless : support::Span<locate::FileIdentity>();
  // A driver that something else has loaded may have been initialized under other settings.
  for (const platform::LoadedLibrary& loaded : platform::loaded_libraries(driver.file)) {
    const auto file = locate::candidate_at(loaded.path);
    if (!file || !support::contains(useless, file->identity)) return Drivers::other;
  }
  if (request.kind == Kind::path) {
    return locate::classify(locate::candidate_at(locate::exact_path(request.value, driver.file)),
                            useless);
  }
  const Drivers drivers = locate::survey_drivers(host, driver.wanted().places, useless);
  // Only asking for the driver shows whether it is redirected.
  return platform::may_be_redirected() ? Drivers::other : drivers;
}

Presence probe() {
  if (!platform::why_driverless.empty()) return {CUDALOAD_GPU_NO, platform::why_driverless.data()};
  const platform::Uninterrupted uninterrupted;
  const Binding* driver = libraries::cuda::library.binding;
  if (driver != nullptr && driver->loaded()) return probe_loaded(*driver);
  if (driver != nullptr && driver->declined) return {CUDALOAD_GPU_NO, driver->message};
  const loader::Request request = loader::environment_request(libraries::cuda::library.description);
  if (request.kind == Kind::none) return {CUDALOAD_GPU_NO, "CUDALOAD_DRIVER is \"none\"."};
  if (request.kind == Kind::simulator) return {CUDALOAD_GPU_MAYBE, "The driver is simulated."};

  const platform::Host host = platform::read_host();
  const Drivers drivers = survey(request, host, driver);
  return locate::judge_presence(
      drivers, drivers == Drivers::none ? platform::Devices{} : platform::read_devices(host));
}

}  // namespace
}  // namespace cudaload::api

cudaload_presence cudaload_probe(const char** evidence) {
  const cudaload::platform::ErrorNumberRestored restored;
  cudaload::locate::Presence presence{};
  try {
    presence = cudaload::api::probe();
  } catch (const std::bad_alloc&) {
    presence = {CUDALOAD_GPU_MAYBE,
                "There was not enough memory, or no free file descriptor, to look."};
  }
  if (evidence != nullptr) *evidence = presence.evidence;
  return presence.answer;
}
