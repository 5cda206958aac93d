#include "dispatch/proc_address.hpp"

#include <algorithm>

#include "catalog/results.hpp"
#include "dispatch/load.hpp"

namespace cudaload::dispatch {
namespace {

using namespace results;

constexpr std::uint64_t legacy_stream_flag = 1;
constexpr std::uint64_t per_thread_stream_flag = 2;

// CUdriverProcAddressQueryResult
enum Status : int { found = 0, not_found = 1, version_not_sufficient = 2 };

constexpr int unanswered = -1;

struct Answer {
  void* function = nullptr;
  int result = CUDA_SUCCESS;
  int status = not_found;
};

// Not answered where only the driver can know: a name that is not a base name of the catalog, or
// a later version, which may have another variant.
Answer from_catalog(const Binding& driver, const char* name, int version, std::uint64_t flags) {
  const Slot base = entries::find_symbol(name);
  if (base == Slot::end || row(base).base != base || row(base).library != Library::cuda) {
    return {nullptr, unanswered};
  }
  const int cap = driver.limits.max_version;
  const bool beyond = version > CUDALOAD_CATALOG_VERSION &&
                      (cap == 0 || cap > CUDALOAD_CATALOG_VERSION) &&
                      !driver.limits.hidden[index(base)];
  if (beyond) return {nullptr, unanswered};
  if (flags > (legacy_stream_flag | per_thread_stream_flag)) {
    return {nullptr, CUDA_ERROR_INVALID_VALUE};
  }
  const Slot slot = entries::newest_variant(base, version, (flags & per_thread_stream_flag) != 0);
  if (slot == Slot::end) {
    return {nullptr, CUDA_SUCCESS, driver.serves(base) ? version_not_sufficient : not_found};
  }
  if (!driver.serves(slot)) return {};
  return {reinterpret_cast<void*>(driver.table[index(slot)]), CUDA_SUCCESS, found};
}

int under_cap(const Binding& driver, int version) {
  return driver.limits.max_version != 0 ? std::min(version, driver.version) : version;
}

int ask_first_variant(const Binding& driver, const char* name, void** function, int version,
                      std::uint64_t flags) {
  if (driver.driver_get_proc_address == nullptr) return CUDA_ERROR_NOT_FOUND;
  return driver.driver_get_proc_address(name, function, under_cap(driver, version), flags);
}

}  // namespace

// The first variant has no status, and reports a name that it lacks as an error.
int get_proc_address(const char* name, void** function, int version, std::uint64_t flags) {
  if (name == nullptr || function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const Binding& driver = *published(Library::cuda);
  const Answer answer = from_catalog(driver, name, version, flags);
  if (answer.result == unanswered) return ask_first_variant(driver, name, function, version, flags);
  if (answer.result != CUDA_SUCCESS) return answer.result;
  *function = answer.function;
  return answer.status == found ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

int get_proc_address_v2(const char* name, void** function, int version, std::uint64_t flags,
                        int* status) {
  if (name == nullptr || function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const Binding& driver = *published(Library::cuda);
  Answer answer = from_catalog(driver, name, version, flags);
  if (answer.result == unanswered && driver.driver_get_proc_address_v2 != nullptr) {
    return driver.driver_get_proc_address_v2(name, function, under_cap(driver, version), flags,
                                             status);
  }
  if (answer.result == unanswered) {
    void* address = nullptr;
    const int result = ask_first_variant(driver, name, &address, version, flags);
    answer = result == CUDA_ERROR_NOT_FOUND ? Answer{} : Answer{address, result, found};
  }
  if (answer.result != CUDA_SUCCESS) return answer.result;
  *function = answer.function;
  if (status != nullptr) *status = answer.status;
  return CUDA_SUCCESS;
}

}  // namespace cudaload::dispatch
