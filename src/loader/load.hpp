// Decides when to search for a library.
//
// No lock is held while a library is opened or its symbols are found: a plugin's constructor that
// uses CUDA holds the dynamic linker's lock, and would deadlock against it. Racing threads each
// search instead, and the first to succeed publishes.
#pragma once

#include "loader/binding.hpp"
#include "loader/settings.hpp"

namespace cudaload::loader {

/// Searches, unless the library is loaded or the program has said "none". A request that names
/// nothing is taken from the environment. If a library that this one needs does not load, the
/// result is that one's binding.
const Binding& load(Library& library, const Request& request = {}) noexcept;

/// What acquire() does for a library that is not loaded.
const Binding& acquire_unloaded(Library& library, dispatch::Slot slot) noexcept;

/// The binding for a plain call, which searches only if nothing has yet. The slot that is called
/// may tell which release the program is built for.
inline const Binding& acquire(Library& library, dispatch::Slot slot = catalogs::no_slot) noexcept {
  const Binding* binding = library.binding.load(std::memory_order_acquire);
  if (binding != nullptr && binding->loaded()) return *binding;
  return acquire_unloaded(library, slot);
}

/// For the start of the shared library. A hook that exports a name gets the first call before we
/// do, and may expect the library to be in the process, as it is in a program that links it.
void prepare_for_hooks(Library& library) noexcept;

inline constexpr Binding no_memory{nullptr, CUDALOAD_REASON_OUT_OF_MEMORY,
                                   "There was not enough memory or address space to load CUDA."};
inline constexpr Binding no_descriptor{nullptr, CUDALOAD_REASON_OUT_OF_DESCRIPTORS,
                                       "There was no free file descriptor to load CUDA with. Close "
                                       "some files, or raise the limit (ulimit -n)."};

/// One of those two.
const Binding& shortage_of(const std::bad_alloc& shortage) noexcept;

}  // namespace cudaload::loader
