#include "layers/limits.hpp"

#include <algorithm>

#include "catalogs/generated/cuda.hpp"
#include "catalogs/results.hpp"
#include "support/contains.hpp"
#include "support/values.hpp"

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

std::string explain_missing(const Loaded& library, Slot slot) {
  const std::string symbol = library.catalog().symbol(slot);
  const int since = library.catalog().rows[slot].since;
  if (library.hidden[slot]) return symbol + " is hidden by CUDALOAD_HIDE.";
  if (library.toolkit_title != nullptr) {
    const std::string title = library.toolkit_title;
    const std::string loaded =
        library.path + (" is " + title) + " " + support::version_text(library.version);
    if (since <= library.version) return loaded + ", which does not export " + symbol + ".";
    return symbol + " needs " + title + " " + support::version_text(since) + ", but " + loaded +
           ". Install a newer one.";
  }
  if (library.version != 0 && since > library.version) {
    return symbol + " needs CUDA " + support::version_text(since) + ", but the driver serves " +
           support::version_text(library.version) +
           (library.version == library.max_version ? " under CUDALOAD_MAX_VERSION."
                                                   : ". Update the driver.");
  }
  if (library.simulated) return symbol + " is not modelled by the simulated driver.";
  return symbol +
         (library.version == 0 && since != 0
              ? " came with CUDA " + support::version_text(since) + ", and"
              : "") +
         " is not exported by " + library.path + ". Update the driver.";
}

void tell_simulator(const Loaded& library, Slot slot) {
  const auto& row = library.catalog().rows[slot];
  const bool is_too_new = library.version != 0 && row.since > library.version;
  if (library.tell_missing == nullptr || library.hidden[slot] || is_too_new) return;
  library.tell_missing(library.catalog().symbol(row.base));
}

std::string describe_missing(const Note& note) { return explain_missing(*note.library, note.slot); }

}  // namespace cudaload::layers
