// What lets owners end in any order. Resources that others may need are listed under their handles,
// because those others are made from raw handles and the current context.
#pragma once

#include "runtime/state.hpp"

namespace cudaload::runtime {

/// These are as <cudaload/detail/runtime.h> says.
cudaload_resource* make_resource(const cudaload_resource_info& info,
                                 cudaload_failure& failure) noexcept;
cudaload_resource* enable_peer(cudaload_resource_info& info, cudaload_failure& failure) noexcept;
void close_resource(cudaload_resource& resource, cudaload_failure* failure) noexcept;
void disown(cudaload_resource& resource) noexcept;
void set_stream(cudaload_resource& resource, void* stream) noexcept;
void note_reset(void* context) noexcept;
std::size_t disown_captured(void* stream) noexcept;
void catch_up() noexcept;

/// Counts one more user of the resource. Null if no owner has it.
cudaload_resource* hold(const Key& key) noexcept;
/// Ends one use of the resource, which may be null.
void drop(cudaload_resource* resource, cudaload_failure& failure) noexcept;

}  // namespace cudaload::runtime
