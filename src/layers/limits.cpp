#include "layers/limits.hpp"

#include <algorithm>

#include "catalogs/generated/cuda.hpp"
#include "catalogs/results.hpp"
#include "support/contains.hpp"

namespace cudaload::layers {
namespace {

using catalogs::cuda::cuDriverGetVersion;

Table below_cap;
int version_cap = 0;

int capped_version(int* version) {
  const int result = below_cap[cuDriverGetVersion](version);
  if (result == catalogs::CUDA_SUCCESS) *version = std::min(*version, version_cap);
  return result;
}

}  // namespace

Table limits(const Table& below, const Loaded& library) {
  // The simulator exports all that it models, whichever version it is set to.
  const bool capped = library.max_version != 0 || (library.simulated && library.version != 0);
  if (!capped && !support::contains(library.hidden, true)) return below;
  Table above = below.copy();
  for (Slot slot = 0; slot < above.size(); ++slot) {
    if (library.hidden[slot] || (capped && library.catalog().rows[slot].since > library.version)) {
      above.remove(slot);
    }
  }
  return above;
}

Table capped_driver_version(const Table& below, const Loaded& driver) {
  if (driver.max_version == 0) return below;
  below_cap = below;
  version_cap = driver.max_version;
  Table above = below.copy();
  above.wrap(cuDriverGetVersion, dispatch::as_entry(cuDriverGetVersion, capped_version));
  return above;
}

}  // namespace cudaload::layers
