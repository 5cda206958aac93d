#include "layers/observer.hpp"

#include "locate/candidates.hpp"
#include "platform/process.hpp"
#include "platform/unwinder.hpp"
#include "report/log.hpp"
#include "support/lasting.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::layers {
namespace {

std::atomic<bool> has_read_variables{false};

// One library's entry points, as the observer knows them.
struct Watched : Source {
  const dispatch::Slots* slots;
  Observer observer;    ///< Null if it could not be opened.
  Interest* interests;  ///< For each slot.
  const Watched* next;
};
std::atomic<const Watched*> first_watched{nullptr};
std::atomic<bool> has_complained{false};

bool is_on(const char* variable) {
  return support::parse_switch(platform::environment(variable).value_or("")).value_or(true);
}

// It is installed beside libcudaload, which is in ../lib for a program that links statically.
Observer open_observer() {
  const std::string name = platform::file_name("libcudaload_trace.so.1", "cudaload_trace.dll");
  const std::string folder = platform::folder_of(platform::own_module());
  const std::string prefix = platform::folder_of(folder);
  const platform::Host host = platform::read_host();
  locate::Candidates candidates(
      host,
      {name, nullptr, {folder, platform::join(prefix, "lib"), platform::join(prefix, "lib64")}});
  std::string problem = " is not in " + folder + " or on the library search path. Put it there.";
  while (auto file = candidates.next()) {
    platform::Library library =
        file->fault ? nullptr : platform::open_library(file->path, file->fault);
    const Function get =
        library ? platform::Symbols(library.get(), name.c_str()).own(observer_symbol) : nullptr;
    if (get != nullptr) {
      report::before_stderr(platform::Symbols(library.get(), name.c_str()).own(end_line_symbol));
      static_cast<void>(library.release());
      return reinterpret_cast<Observer>(get);
    }
    problem = " cannot be used from " + file->path + ": " +
              (library ? "it is of another release" : file->fault.detail) + ".";
  }
  if (!has_complained.exchange(true)) {
    platform::write_to_stderr(
        "cudaload: CUDALOAD_TRACE, CUDALOAD_FAIL and CUDALOAD_LEAKS have no effect, because " +
        support::printable(name + problem) + "\n");
  }
  return nullptr;
}

Function find_in(const Source& source, const char* symbol) {
  const dispatch::Slots& slots = *static_cast<const Watched&>(source).slots;
  const Table table = slots.published();
  const Slot slot = slots.catalog().find_symbol(symbol);
  return table.serves(slot) ? table.function(slot) : nullptr;
}

// No lock may be held while a library is opened, so racing threads each add an equal record.
[[gnu::noinline]] const Watched* watch(const dispatch::Slots& slots) noexcept {
  const catalogs::Catalog& catalog = slots.catalog();
  const platform::ErrorNumberRestored restored;
  const platform::Uninterrupted uninterrupted;
  try {
    const Watched* others = first_watched;
    const Observer observer = others != nullptr ? others->observer : open_observer();
    platform::clear_library_error();
    Watched& made = *support::lasting_array<Watched>(1);
    made = {{find_in}, &slots, observer, support::lasting_array<Interest>(catalog.size()), others};
    for (Slot slot = 0; observer != nullptr && slot < catalog.size(); ++slot)
      observer(catalog.symbol(slot), &made.interests[slot]);
    while (!first_watched.compare_exchange_weak(made.next, &made)) continue;
    return &made;
  } catch (const std::bad_alloc&) {
    return nullptr;  // The next call tries again.
  }
}

}  // namespace

void read_observer_variables() noexcept {
  if (has_read_variables) return;
  const platform::ErrorNumberRestored restored;
  try {
    if (is_on("CUDALOAD_TRACE") || is_on("CUDALOAD_FAIL") || is_on("CUDALOAD_LEAKS")) {
      platform::prepare_unwinder();
      dispatch::Slots::hold_all();
    }
    has_read_variables = true;
  } catch (const std::bad_alloc&) {
    return;  // The next search tries again.
  }
}

Function observe(const dispatch::Slots& slots, Slot slot, Passage& passage) noexcept {
  const Watched* watched = first_watched.load(std::memory_order_acquire);
  while (watched != nullptr && watched->slots != &slots) watched = watched->next;
  if (watched == nullptr) watched = watch(slots);
  if (watched == nullptr) return nullptr;
  passage.subject = watched->interests[slot].subject;
  passage.source = watched;
  return watched->interests[slot].wrapper;
}

}  // namespace cudaload::layers
