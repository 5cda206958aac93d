#include "dispatch/initialize.hpp"

#include "catalog/results.hpp"
#include "dispatch/load.hpp"
#include "dispatch/slots.hpp"
#include "locate/candidates.hpp"
#include "locate/release.hpp"
#include "platform/process.hpp"
#include "report/init_report.hpp"
#include "report/log.hpp"

namespace cudaload::dispatch {
namespace {

using namespace results;

// A driver that has failed once may give a less telling code the next time.
std::atomic<int> first_failure{CUDA_SUCCESS};

}  // namespace

int call_init(unsigned flags) {
  const Binding& driver = *published(Library::cuda);
  const int result = driver.driver_init(flags);
  if (flags != 0 || result == first_failure) return result;
  int none = CUDA_SUCCESS;
  if (result == CUDA_SUCCESS) {
    first_failure = CUDA_SUCCESS;
  } else if (first_failure.compare_exchange_strong(none, result) && report::is_logging()) {
    report::log_made([&] { return diagnose_init(driver, result).message; });
  }
  return result;
}

int initialize(const Binding& driver) {
  if (!driver.serves(Slot::cuInit)) return CUDA_ERROR_NOT_SUPPORTED;
  if (const int result = call_init(0); result != CUDA_SUCCESS) {
    const int first = first_failure;
    return first != CUDA_SUCCESS ? first : result;
  }
  int devices = 0;
  const bool counted =
      driver.serves(Slot::cuDeviceGetCount) && slots.cuDeviceGetCount(&devices) == CUDA_SUCCESS;
  return counted && devices == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

int init_failure() { return first_failure; }

report::Diagnosis diagnose_init(const Binding& driver, int result) {
  report::InitFacts facts{driver.path, driver.release, {}, {}, {}, driver.simulated};
  // The real machine's state says nothing about a simulated failure.
  if (!driver.simulated) {
    const platform::Uninterrupted uninterrupted;
    const platform::Host host = platform::read_host();
    facts.kernel_release = host.kernel_release;
    facts.devices = platform::read_devices(host);
    if (locate::compare_releases(driver.release, host.kernel_release) != 0) {
      facts.matching_file = locate::file_matching_kernel(host, platform::driver_file);
    }
  }
  return report::explain_init(result, facts);
}

}  // namespace cudaload::dispatch
