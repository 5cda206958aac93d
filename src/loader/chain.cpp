#include "loader/chain.hpp"

#include <algorithm>

#include "layers/hooks.hpp"
#include "layers/limits.hpp"
#include "report/messages.hpp"
#include "support/lasting.hpp"

namespace cudaload::loader {

layers::Loaded describe_loaded(const Description& description, const Opened& opened) {
  const locate::Candidate& file = opened.found.attempts.back().file;
  const std::size_t size = description.catalog().rows.size();
  layers::Loaded library;
  library.slots = description.slots;
  library.path = report::lasting_text(file.path, report::Purpose::success);
  library.release = report::lasting_text(file.release, report::Purpose::success);
  library.version = opened.version;
  library.max_version = opened.max_version;
  library.toolkit_title = description.is_of_toolkit() ? description.title : nullptr;
  library.simulated = opened.found.verdict.simulated;
  library.tell_missing = opened.found.verdict.tell_missing;
  bool* hidden = support::lasting_array<bool>(size);
  std::copy(opened.hidden.begin(), opened.hidden.end(), hidden);
  library.hidden = {hidden, size};
  library.symbols = support::lasting_copy<platform::Symbol>(opened.functions.hooked);
  library.logged = support::lasting_array<std::atomic<bool>>(size);
  return library;
}

dispatch::Table apply_layers(const Description& description, const layers::Loaded& library,
                             support::Span<platform::Function> own) {
  dispatch::Table table = library.slots->make_table();
  for (dispatch::Slot slot = 0; slot < table.size(); ++slot) {
    if (own[slot] != nullptr) table.set(slot, own[slot], CUDALOAD_STATE_NATIVE);
  }
  table = layers::limits(layers::hooks(table, library), library);
  for (const layers::Layer layer : description.layers) table = layer(table, library);
  return table;
}

}  // namespace cudaload::loader
