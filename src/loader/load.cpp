#include "loader/load.hpp"

#include <algorithm>

#include "loader/publish.hpp"
#include "platform/process.hpp"
#include "platform/shortage.hpp"
#include "report/log.hpp"
#include "report/messages.hpp"
#include "support/values.hpp"

namespace cudaload::loader {
namespace {

constexpr Binding transient(Binding failure) {
  failure.transient = true;
  return failure;
}

constexpr Binding no_memory_just_now = transient(no_memory);
constexpr Binding no_descriptor_just_now = transient(no_descriptor);
constexpr Binding called_back{nullptr, CUDALOAD_REASON_NO_DRIVER,
                              "The driver called cudaload while it was loading."};

// Marks this thread as loading a library. A hook that calls CUDA from its constructor comes back
// into cudaload meanwhile, and must not start a second load.
class Loading {
 public:
  explicit Loading(const Library& library) : library_(library) { innermost = this; }
  ~Loading() {
    innermost = outer_;
    platform::clear_library_error();
  }
  Loading(const Loading&) = delete;
  Loading& operator=(const Loading&) = delete;

  static bool includes(const Library& library) {
    const Loading* each = innermost;
    while (each != nullptr && &each->library_ != &library) each = each->outer_;
    return each != nullptr;
  }

 private:
  static inline thread_local const Loading* innermost = nullptr;

  const Library& library_;
  const Loading* outer_ = innermost;
  platform::Uninterrupted uninterrupted_;
};

// A driver that has been loaded since a search failed may bring the library with it.
bool has_new_driver(const Binding& binding) {
  if (binding.owner == nullptr || binding.loaded()) return false;
  const Description& library = binding.owner->description;
  return library.simulator_file != nullptr && binding.followed != loaded_binding(library.follows);
}

const Binding& search(Library& library, const Request& request, const Binding* needed) {
  configure_log();
  Opened opened;
  const Published published = [&] {
    const Loading loading(library);
    opened = open(library.description, request, needed);
    const Published result = publish(library, request, opened);
    // Another thread may have been first.
    opened.found.library.reset();
    return result;
  }();
  const bool worth_logging =
      published.is_news || published.binding.message == report::message_not_stored;
  if (worth_logging) log_search(opened);
  return published.binding;
}

}  // namespace

void prepare_for_hooks(Library& library) noexcept {
  if (!platform::has_preloaded_libraries()) return;
  const platform::ErrorNumberRestored restored;
  const Loading loading(library);
  try {
    open_for_hooks(library.description, environment_request(library.description));
  } catch (const std::bad_alloc&) {
    return;  // The first call meets the shortage too, and reports it.
  }
}

const Binding& shortage_of(const std::bad_alloc& shortage) noexcept {
  return shortage.what() == platform::NoDescriptor::text ? no_descriptor : no_memory;
}

const Binding& acquire_unloaded(Library& library, dispatch::Slot slot) noexcept {
  const Description& description = library.description;
  const Binding* binding = library.binding;
  if (binding != nullptr && !binding->transient && !has_new_driver(*binding)) return *binding;
  if (description.needs != nullptr) {
    if (const Binding& needed = acquire(*description.needs); !needed.loaded()) return needed;
  }
  Request request;
  const int adopted = slot != catalogs::no_slot ? description.catalog().rows[slot].adopted : 0;
  if (support::is_version(adopted)) request.program_version = adopted;
  return load(library, request);
}

const Binding& load(Library& library, const Request& request) noexcept {
  // Once a program has said "none", a library of its that asks for nothing gets none too.
  const bool names_nothing = request.kind == Request::Kind::search;
  const Binding* current = library.binding;
  if (current != nullptr && (current->loaded() || (current->declined && names_nothing)))
    return *current;
  if (Loading::includes(library)) return called_back;

  const Description& description = library.description;
  const Binding* needed = description.needs != nullptr ? &load(*description.needs) : nullptr;
  if (needed != nullptr && !needed->loaded()) return *needed;
  const platform::ErrorNumberRestored restored;
  try {
    Request chosen = names_nothing ? environment_request(description) : request;
    chosen.program_version = std::max<int>(request.program_version, declared_version());
    chosen.minimum_version = request.minimum_version;
    return search(library, chosen, needed);
  } catch (const std::bad_alloc& shortage) {
    // A plain call would search for another file than the one that was named.
    const Binding& failure = shortage_of(shortage);
    const Binding& for_now = &failure == &no_memory ? no_memory_just_now : no_descriptor_just_now;
    const Published published = publish_failure(library, names_nothing ? for_now : failure);
    if (published.is_news) report::log_made([&] { return published.binding.message; });
    return published.binding;
  }
}

}  // namespace cudaload::loader
