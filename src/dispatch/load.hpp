// Loads each library once and publishes the result.
//
// No lock is held while a library is opened or bound: a plugin's constructor that uses CUDA holds
// the dynamic linker's lock, and would deadlock against it. Racing threads each search instead,
// and the first to finish publishes.
#pragma once

#include <array>
#include <atomic>

#include "dispatch/binding.hpp"
#include "platform/target.hpp"

namespace cudaload::dispatch {

extern CUDALOAD_INTERNAL std::array<std::atomic<const Binding*>, entries::library_count> bindings;

/// The binding that calls go by, or null before first use.
inline const Binding* published(Library library) {
  return bindings[static_cast<std::size_t>(library)].load(std::memory_order_acquire);
}

/// The same, after loading the library if nothing has tried to. With no CUDA driver, a video
/// library's binding is the driver's.
const Binding& acquire(Library library) noexcept;

/// The driver's binding for a caller that may have asked for a particular one. A loaded driver is
/// returned whatever was asked for; a failure is searched again only for a new request.
const Binding& acquire_driver(const Request& option);

/// Whether a failed binding is the answer for a caller that asks for no driver in particular.
bool failure_stands(const Binding& driver, const Request& from_environment);

constexpr const char* out_of_memory_message = "There was not enough memory to load CUDA.";

/// What CUDALOAD_DRIVER asks for.
Request environment_request();

}  // namespace cudaload::dispatch
