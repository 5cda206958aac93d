#include "dispatch/proc_address.hpp"

#include <algorithm>
#include <cstring>

#include "catalog/results.hpp"
#include "dispatch/load.hpp"

namespace cudaload::dispatch {
namespace {

using namespace results;

constexpr std::uint64_t legacy_stream_flag = 1;
constexpr std::uint64_t per_thread_stream_flag = 2;

// CUdriverProcAddressQueryResult
enum Status : int { found = 0, not_found = 1, version_not_sufficient = 2 };

struct Answer {
  int result = CUDA_SUCCESS;
  void* function = nullptr;
  int status = not_found;
};

// As the driver does, this takes only a base name, and only in its exact spelling.
std::optional<Slot> base_slot(const char* name) {
  const auto slot = entries::find_symbol(name);
  const bool exact = slot && entries::row(*slot).base == *slot &&
                     entries::row(*slot).library == Library::cuda &&
                     std::strcmp(entries::symbol(*slot), name) == 0;
  return exact ? slot : std::nullopt;
}

// Nothing where only the driver can know: a name that the catalog lacks, or a later version, which
// may have another variant.
std::optional<Answer> from_catalog(const Binding& driver, const char* name, int version,
                                   std::uint64_t flags) {
  const auto base = base_slot(name);
  if (!base) return std::nullopt;
  const int cap = driver.limits.max_version;
  const bool beyond = version > CUDALOAD_CATALOG_VERSION &&
                      (cap == 0 || cap > CUDALOAD_CATALOG_VERSION) &&
                      !driver.limits.hidden[index(*base)];
  if (beyond) return std::nullopt;
  if (flags > (legacy_stream_flag | per_thread_stream_flag)) {
    return Answer{CUDA_ERROR_INVALID_VALUE};
  }
  const auto slot = entries::newest_variant(*base, version, (flags & per_thread_stream_flag) != 0);
  if (!slot) {
    return Answer{CUDA_SUCCESS, nullptr, driver.serves(*base) ? version_not_sufficient : not_found};
  }
  if (!driver.serves(*slot)) return Answer{};
  return Answer{CUDA_SUCCESS, reinterpret_cast<void*>(driver.table[index(*slot)]), found};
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
  const auto answer = from_catalog(driver, name, version, flags);
  if (!answer) return ask_first_variant(driver, name, function, version, flags);
  if (answer->result != CUDA_SUCCESS) return answer->result;
  *function = answer->function;
  return answer->status == found ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

int get_proc_address_v2(const char* name, void** function, int version, std::uint64_t flags,
                        int* status) {
  if (name == nullptr || function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const Binding& driver = *published(Library::cuda);
  auto answer = from_catalog(driver, name, version, flags);
  if (!answer && driver.driver_get_proc_address_v2 != nullptr) {
    return driver.driver_get_proc_address_v2(name, function, under_cap(driver, version), flags,
                                             status);
  }
  if (!answer) {
    void* address = nullptr;
    const int result = ask_first_variant(driver, name, &address, version, flags);
    answer = result == CUDA_ERROR_NOT_FOUND ? Answer{} : Answer{result, address, found};
  }
  if (answer->result != CUDA_SUCCESS) return answer->result;
  *function = answer->function;
  if (status != nullptr) *status = answer->status;
  return CUDA_SUCCESS;
}

}  // namespace cudaload::dispatch
