// The functions of <cudaload/detail/runtime.h>, except the stager's.
#include <cudaload/detail/runtime.h>

#include <cstdio>

#include "runtime/capture_gate.hpp"
#include "runtime/declarations.hpp"
#include "runtime/driver.hpp"
#include "runtime/errors.hpp"
#include "runtime/resources.hpp"
#include "runtime/signatures.hpp"

using namespace cudaload;

const cudaload_error* cudaload_error_make(const cudaload_error* parts, int has_note) {
  return runtime::make_error(*parts, has_note != 0);
}

void cudaload_error_retain(const cudaload_error* error) { runtime::retain(error); }

void cudaload_error_release(const cudaload_error* error) { runtime::release(error); }

void cudaload_error_keep(const cudaload_error* error) { runtime::keep(error); }

const cudaload_error* cudaload_error_kept(int forget) { return runtime::kept_error(forget != 0); }

cudaload_handler cudaload_error_handler(const cudaload_handler* next) {
  runtime::State& shared = runtime::state();
  const platform::Lock lock(shared.mutex);
  return next != nullptr ? std::exchange(shared.handler, *next) : shared.handler;
}

cudaload_resource* cudaload_resource_make(const cudaload_resource_info* info,
                                          cudaload_failure* failure) {
  return runtime::make_resource(*info, *failure);
}

cudaload_resource* cudaload_resource_enable_peer(cudaload_resource_info* info,
                                                 cudaload_failure* failure) {
  return runtime::enable_peer(*info, *failure);
}

void cudaload_resource_close(cudaload_resource* resource, cudaload_failure* failure) {
  runtime::close_resource(*resource, failure);
}

void cudaload_resource_disown(cudaload_resource* resource) { runtime::disown(*resource); }

void* cudaload_resource_context(const cudaload_resource* resource) {
  return resource->info.context;
}

void cudaload_resource_set_stream(cudaload_resource* resource, void* stream) {
  runtime::set_stream(*resource, stream);
}

cudaload_resource* cudaload_context_hold(void* context) {
  return runtime::hold(runtime::key_of(context));
}

void cudaload_context_drop(cudaload_resource* held, cudaload_failure* failure) {
  runtime::drop(held, *failure);
}

void cudaload_context_was_reset(void* context) { runtime::note_reset(context); }

int cudaload_capture_begin(void* stream, unsigned mode, unsigned* ticket) {
  return runtime::begin_capture(stream, mode, *ticket);
}

int cudaload_capture_end(void* stream, void* graph, unsigned ticket) {
  return runtime::end_capture(stream, graph, ticket);
}

unsigned cudaload_blocking_enter() { return runtime::enter_legacy_call(); }

void cudaload_blocking_leave(unsigned ticket) { runtime::leave_legacy_call(ticket); }

void cudaload_capture_catch_up() { runtime::catch_up(); }

size_t cudaload_capture_disown(void* stream) { return runtime::disown_captured(stream); }

int cudaload_kernels_note(const void* key, const void* image, size_t size, const void* from) try {
  const auto* bytes = static_cast<const char*>(image);
  if (image == nullptr) {
    runtime::copy_kernels(key, from);
  } else {
    runtime::note_kernels(key,
                          size != 0 ? std::string_view(bytes, size) : runtime::whole_image(bytes));
  }
  return catalogs::CUDA_SUCCESS;
} catch (const std::bad_alloc&) {
  return catalogs::CUDA_ERROR_OUT_OF_MEMORY;
}

const char* cudaload_kernel_name(void* function) { return runtime::name_of(function); }

int cudaload_kernel_signature(const cudaload_signature** signature, void* function, void* in_module,
                              const char* name) try {
  *signature = runtime::signature_of(function, in_module, name);
  return catalogs::CUDA_SUCCESS;
} catch (const std::bad_alloc&) {
  return catalogs::CUDA_ERROR_OUT_OF_MEMORY;
}

int cudaload_kernel_accepts(const cudaload_signature* signature, const cudaload_parameter* given,
                            size_t count) {
  return signature == nullptr || runtime::accepts(signature->parameters, {given, count}) ? 1 : 0;
}

void cudaload_kernel_objection(const cudaload_signature* signature, const cudaload_parameter* given,
                               size_t count, char* text, size_t size) try {
  std::snprintf(text, size, "%s",
                runtime::objection(signature->parameters, {given, count}).c_str());
} catch (const std::bad_alloc&) {
  std::snprintf(text, size, "%s", "has other parameters.");
}
