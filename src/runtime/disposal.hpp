// Destroys one resource in its own context, from any thread, unless that context took it along.
#pragma once

#include <optional>

#include "runtime/state.hpp"

namespace cudaload::runtime {

/// False if it has to wait, as for a capture to end, and nothing was done.
bool dispose(cudaload_resource& resource, cudaload_failure& failure) noexcept;

/// Notes what will later tell whether the context is still the same. False if the driver has no
/// ids for contexts.
bool note_context_id(cudaload_resource& resource) noexcept;

/// Notes whether pooled memory was allocated in a capture.
void note_capture(cudaload_resource& resource) noexcept;

/// The id of the capture that the stream is part of, unless that is spoiled.
std::optional<unsigned long long> active_capture(void* stream) noexcept;

/// A reset keeps a primary context's handle, and before CUDA 12.0 nothing else tells of it. But no
/// buffer's id is ever used again, so a byte of the context's memory can bear witness. This
/// allocates that byte for a resource that names the context.
bool allocate_witness(cudaload_resource& witness) noexcept;
bool witness_is_gone(const cudaload_resource& witness) noexcept;

}  // namespace cudaload::runtime
