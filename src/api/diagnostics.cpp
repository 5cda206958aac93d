// The C API's explanations and log.
#include <cudaload/cudaload.h>

#include "catalog/results.hpp"
#include "dispatch/initialize.hpp"
#include "dispatch/keep.hpp"
#include "dispatch/load.hpp"
#include "dispatch/unavailable.hpp"
#include "report/log.hpp"
#include "support/strings.hpp"

using namespace cudaload;

const char* cudaload_explain(int result) {
  const dispatch::Binding* driver = dispatch::published(entries::Library::cuda);
  if (driver == nullptr || result == results::CUDA_SUCCESS) return nullptr;
  try {
    if (const char* refusal = dispatch::take_last_refusal(result)) return refusal;
    const int failure = driver->loaded() ? dispatch::init_failure() : results::CUDA_ERROR_NO_DEVICE;
    const bool follows = result == failure || result == results::CUDA_ERROR_NOT_INITIALIZED;
    if (failure == results::CUDA_SUCCESS || !follows) return nullptr;
    if (!driver->loaded()) return driver->message;
    return dispatch::keep_text(
        support::printable(dispatch::diagnose_init(*driver, failure).message));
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
