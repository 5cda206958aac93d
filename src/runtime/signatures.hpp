// What is known of a kernel's parameters, from all sources, and whether arguments suit them.
#pragma once

#include <string_view>

#include "runtime/state.hpp"
#include "support/span.hpp"

namespace cudaload::runtime {

using Arguments = support::Span<cudaload_parameter>;

/// These three throw std::bad_alloc, and are otherwise as <cudaload/detail/runtime.h> says.
void note_kernels(const void* key, std::string_view image);
void copy_kernels(const void* key, const void* from);
const cudaload_signature* signature_of(void* function, void* module, const char* name);

/// Null if the driver cannot tell.
const char* name_of(void* function) noexcept;

bool accepts(const Parameters& declared, Arguments given) noexcept;
std::string objection(const Parameters& declared, Arguments given);

}  // namespace cudaload::runtime
