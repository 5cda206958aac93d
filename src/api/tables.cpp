#include "api/tables.hpp"

#include <algorithm>

#include "layers/notes.hpp"
#include "platform/lock.hpp"
#include "report/log.hpp"
#include "support/values.hpp"

namespace cudaload::api {
namespace {

platform::Mutex filling;

std::string describe_newer_table(const layers::Note& /*note*/) {
  return "This program was built with a newer cudaload than the library that it runs with, whose "
         "table ends at CUDA " +
         support::version_text(CUDALOAD_CATALOG_VERSION) + ". Update libcudaload.";
}

}  // namespace

int refuse_newer_entry(int code) { return layers::leave_note({code, describe_newer_table}); }

std::size_t count_members(support::Span<loader::Library*> libraries) {
  std::size_t count = 0;
  for (const loader::Library* library : libraries)
    count += library->description.catalog().rows.size();
  return count;
}

const void* PublicTable::fill(support::Span<loader::Library*> libraries, std::size_t size,
                              Refusal refusal) {
  if (size > sizeof members_) {
    refusal();
    return nullptr;
  }
  const std::size_t wanted = std::max<std::size_t>(
      (size + sizeof(dispatch::Function) - 1) / sizeof(dispatch::Function), 1);
  if (filled_ >= wanted) return members_.data();
  const bool is_newer = [&] {
    const platform::Lock lock(filling);
    if (filled_ == 0) {
      for (loader::Library* library : libraries)
        library->description.slots->mirror_in(members_.data());
    }
    const std::size_t known = std::max<std::size_t>(filled_, count_members(libraries));
    for (std::size_t i = known; i < wanted; ++i)
      members_[i] = reinterpret_cast<dispatch::Function>(refusal);
    filled_ = std::max(known, wanted);
    return wanted > known;
  }();
  if (is_newer) report::log_made([] { return describe_newer_table({}); });
  return members_.data();
}

// A cell that is set already has been set by a load, or for another stand-in.
const void* fill_cells(const dispatch::Slots& slots, dispatch::SharedCells& cells,
                       std::size_t count, Refusal refusal) {
  for (dispatch::Slot slot = 0; slot < std::min(count, cells.size()); ++slot) {
    dispatch::Function unset = nullptr;
    cells[slot].compare_exchange_strong(unset, slot < slots.catalog().size()
                                                   ? slots.thunk(slots.route(), slot)
                                                   : reinterpret_cast<dispatch::Function>(refusal));
  }
  return cells.data();
}

}  // namespace cudaload::api
