// The C API's explanations and log.
#include <cudaload/cudaload.h>

#include "catalogs/results.hpp"
#include "layers/init_failure.hpp"
#include "layers/module_failure.hpp"
#include "layers/notes.hpp"
#include "libraries/generated/cuda.hpp"
#include "loader/binding.hpp"
#include "report/log.hpp"
#include "report/messages.hpp"

using namespace cudaload;

namespace {

bool follows_from(int failure, int result) {
  return failure != catalogs::CUDA_SUCCESS &&
         (result == failure || result == catalogs::CUDA_ERROR_NOT_INITIALIZED);
}

const char* lasting(const std::string& message) {
  return message.empty() ? nullptr : report::lasting_message(message, report::Purpose::explanation);
}

}  // namespace

const char* cudaload_explain(int result) {
  return cudaload_explain_in(CUDALOAD_LIBRARY_CUDA, result);
}

const char* cudaload_explain_in(cudaload_library library, int result) {
  if (result == catalogs::CUDA_SUCCESS) return nullptr;
  const platform::ErrorNumberRestored restored;
  try {
    if (const auto note = layers::take_note(result)) return lasting(note->describe(*note));
    const loader::Binding* driver = libraries::cuda::library.binding;
    if (driver == nullptr || library > CUDALOAD_LIBRARY_VIDEO_DECODE) return nullptr;
    if (!driver->loaded()) {
      return follows_from(catalogs::CUDA_ERROR_NO_DEVICE, result) ? driver->message : nullptr;
    }
    const int failure = layers::first_init_failure();
    return lasting(follows_from(failure, result) ? layers::diagnose_init(failure).message
                                                 : layers::diagnose_device(result));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void cudaload_set_log(cudaload_log_callback callback, void* user) {
  report::set_log_callback(callback, user);
}

const char* cudaload_reason_name(cudaload_reason reason) {
  switch (reason) {
#define CUDALOAD_CASE(constant, word) \
  case CUDALOAD_REASON_##constant: return #word;
    CUDALOAD_REASONS(CUDALOAD_CASE)
#undef CUDALOAD_CASE
  }
  return "unknown";
}
