// cudaload_probe.
#include "locate/probe.hpp"

#include <cudaload/cudaload.h>

#include "catalog/results.hpp"
#include "dispatch/load.hpp"
#include "dispatch/slots.hpp"
#include "locate/search.hpp"
#include "platform/process.hpp"

namespace cudaload::api {
namespace {

using dispatch::Binding;
using locate::Drivers;
using locate::Presence;
using Kind = dispatch::Request::Kind;

// An initialized driver knows the answer, and asking does not initialize one.
Presence probe_loaded(const Binding& driver) {
  int count = 0;
  if (driver.serves(entries::Slot::cuDeviceGetCount) &&
      dispatch::slots.cuDeviceGetCount(&count) == results::CUDA_SUCCESS) {
    return count > 0 ? Presence{CUDALOAD_GPU_YES, "The initialized driver has a device."}
                     : Presence{CUDALOAD_GPU_NO, "The initialized driver has no device."};
  }
  if (driver.simulated) return {CUDALOAD_GPU_MAYBE, "The driver is simulated."};
  return locate::judge_presence(*driver.release != '\0' ? Drivers::nvidia : Drivers::other,
                                platform::read_devices(platform::read_host()));
}

Presence probe() {
  const platform::Uninterrupted uninterrupted;
  const Binding* driver = dispatch::published(entries::Library::cuda);
  if (driver != nullptr && driver->loaded()) return probe_loaded(*driver);
  const dispatch::Request request = dispatch::environment_request();
  if (driver != nullptr && dispatch::failure_stands(*driver, request)) {
    return {CUDALOAD_GPU_NO, driver->message};
  }
  if (request.kind == Kind::none) return {CUDALOAD_GPU_NO, "CUDALOAD_DRIVER is \"none\"."};
  if (request.kind == Kind::simulator) return {CUDALOAD_GPU_MAYBE, "The driver is simulated."};

  const platform::Host host = platform::read_host();
  // A driver that something else has loaded may have been initialized under other settings.
  Drivers drivers = Drivers::other;
  if (platform::loaded_libraries(platform::driver_file).empty()) {
    drivers = request.kind == Kind::path ? locate::classify(locate::candidate_at(locate::exact_path(
                                               request.value, platform::driver_file)))
                                         : locate::survey_drivers(host, platform::driver_file);
  }
  return locate::judge_presence(
      drivers, drivers == Drivers::none ? platform::Devices{} : platform::read_devices(host));
}

}  // namespace
}  // namespace cudaload::api

cudaload_presence cudaload_probe(const char** evidence) {
  cudaload::locate::Presence presence{};
  try {
    presence = cudaload::api::probe();
  } catch (const std::bad_alloc&) {
    presence = {CUDALOAD_GPU_MAYBE, "There was not enough memory to look."};
  }
  if (evidence != nullptr) *evidence = presence.evidence;
  return presence.answer;
}
