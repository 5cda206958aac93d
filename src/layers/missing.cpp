#include "layers/missing.hpp"

#include "support/values.hpp"

namespace cudaload::layers {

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
