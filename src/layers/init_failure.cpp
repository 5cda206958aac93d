#include "layers/init_failure.hpp"

#include "catalogs/generated/cuda.hpp"
#include "catalogs/results.hpp"
#include "locate/release.hpp"
#include "platform/process.hpp"
#include "report/init_report.hpp"
#include "report/log.hpp"

namespace cudaload::layers {
namespace {

using catalogs::CUDA_SUCCESS;
using catalogs::cuda::cuInit;

struct InitLayer {
  Table below;
  const Loaded* driver = nullptr;
  locate::Wanted (*wanted)() = nullptr;
  std::atomic<int> first_failure{CUDA_SUCCESS};
} init_layer;

int watched_init(unsigned flags) {
  std::atomic<int>& first = init_layer.first_failure;
  const int result = init_layer.below[cuInit](flags);
  if (flags != 0 || result == first) return result;
  int none = CUDA_SUCCESS;
  if (result == CUDA_SUCCESS) {
    first = CUDA_SUCCESS;
  } else if (first.compare_exchange_strong(none, result)) {
    report::log_made([&] { return diagnose_init(result).message; });
  }
  return result;
}

}  // namespace

Table init_failure(const Table& below, const Loaded& driver, locate::Wanted (*wanted)()) {
  init_layer.below = below;
  init_layer.driver = &driver;
  init_layer.wanted = wanted;
  Table above = below.copy();
  above.wrap(cuInit, dispatch::as_entry(cuInit, watched_init));
  return above;
}

int first_init_failure() { return init_layer.first_failure; }

report::InitFacts gather_init_facts(const Loaded& driver, const locate::Wanted& wanted) {
  report::InitFacts facts{driver.path, driver.release, {}, {}, {}, driver.simulated};
  // The real machine's state says nothing about a simulated failure.
  if (!driver.simulated) {
    const platform::Uninterrupted uninterrupted;
    const platform::Host host = platform::read_host();
    facts.kernel_release = host.kernel_release;
    facts.devices = platform::read_devices(host);
    facts.confinement = platform::read_confinement(host);
    if (facts.driver_release.empty() && !host.kernel_release.empty()) {
      facts.driver_release = locate::release_in_file(driver.path, wanted.traits.release_marker);
    }
    if (locate::compare_releases(facts.driver_release, host.kernel_release) != 0) {
      facts.matching_file = locate::file_matching_kernel(host, wanted.places);
    }
  }
  return facts;
}

report::Diagnosis diagnose_init(int result) {
  return report::explain_init(result, gather_init_facts(*init_layer.driver, init_layer.wanted()));
}

}  // namespace cudaload::layers
