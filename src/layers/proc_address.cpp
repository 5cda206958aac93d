#include "layers/proc_address.hpp"

#include <algorithm>

#include "catalogs/generated/cuda.hpp"
#include "catalogs/results.hpp"

namespace cudaload::layers {
namespace {

using namespace catalogs;
using cuda::cuGetProcAddress;
using cuda::cuGetProcAddress_v2;

constexpr std::uint64_t legacy_stream_flag = 1;
constexpr std::uint64_t per_thread_stream_flag = 2;

// CUdriverProcAddressQueryResult
enum Status : int { found = 0, not_found = 1, version_not_sufficient = 2 };

struct ProcAddressLayer {
  Table below;
  Table above;
  const Loaded* driver = nullptr;
} proc_layer;

struct Question {
  const char* name;
  void** function;
  int version;
  std::uint64_t flags;
  int* status;
  Slot through;  ///< The variant of cuGetProcAddress that the program called.
};

struct Answer {
  void* function = nullptr;
  int result = CUDA_SUCCESS;
  int status = not_found;
};

bool is_native(Slot slot) { return proc_layer.below.state(slot) == CUDALOAD_STATE_NATIVE; }

Slot variant_below(const Question& asked) {
  return is_native(asked.through) ? asked.through : cuGetProcAddress;
}

// The first variant has no status, and reports a name that it lacks as an error.
Answer ask_below(const Question& asked) {
  const Loaded& driver = *proc_layer.driver;
  const int version =
      driver.max_version != 0 ? std::min(asked.version, driver.version) : asked.version;
  const Table& below = proc_layer.below;
  if (variant_below(asked) == cuGetProcAddress_v2) {
    const int result =
        below[cuGetProcAddress_v2](asked.name, asked.function, version, asked.flags, asked.status);
    if (result != CUDA_SUCCESS) return {nullptr, result};
    return {*asked.function, result, asked.status != nullptr ? *asked.status : found};
  }
  if (!is_native(cuGetProcAddress)) return {};
  const int result = below[cuGetProcAddress](asked.name, asked.function, version, asked.flags);
  if (result == CUDA_ERROR_NOT_FOUND) return {};
  return {result == CUDA_SUCCESS ? *asked.function : nullptr, result, found};
}

// The slot of a base name, unless only the driver can know: a name that the catalog lacks, or a
// later version, which may have another variant.
Slot base_in_catalog(const Question& asked) {
  const Loaded& driver = *proc_layer.driver;
  const Slot base = cuda::catalog.find_symbol(asked.name);
  if (base == no_slot || cuda::catalog.rows[base].base != base) return no_slot;
  const int cap = driver.max_version;
  const bool beyond = asked.version > CUDALOAD_CATALOG_VERSION &&
                      (cap == 0 || cap > CUDALOAD_CATALOG_VERSION) && !driver.hidden[base];
  return beyond ? no_slot : base;
}

// The driver hands out its own function, and not that of a hook which exports the name.
Function function_of(Slot slot) {
  const Loaded& driver = *proc_layer.driver;
  return driver.has_hook(slot) ? driver.slots->thunk(Route::past_hook, slot)
                               : driver.slots->handed_out(slot, proc_layer.above.function(slot));
}

Slot variant_asked_for(Slot base, const Question& asked) {
  return cuda::catalog.newest_variant(base, asked.version,
                                      (asked.flags & per_thread_stream_flag) != 0);
}

// A version beyond the catalog's mostly means the same function, which is then not to get past a
// trace or a hook in code.
Answer answer_beyond_catalog(const Question& asked) {
  const Answer given = ask_below(asked);
  Question known = asked;
  known.version = CUDALOAD_CATALOG_VERSION;
  const Slot base = given.function != nullptr ? base_in_catalog(known) : no_slot;
  const Slot slot = base != no_slot ? variant_asked_for(base, known) : no_slot;
  const bool is_same = proc_layer.above.serves(slot) && proc_layer.driver->slots->is_held(slot) &&
                       ask_below(known).function == given.function;
  return is_same ? Answer{reinterpret_cast<void*>(function_of(slot)), CUDA_SUCCESS, found} : given;
}

// A hook of cuGetProcAddress sees every question, and what it puts in the place of one of the
// driver's functions stands.
Answer answer(const Question& asked) {
  const Loaded& driver = *proc_layer.driver;
  const Slot base = base_in_catalog(asked);
  if (base == no_slot) return answer_beyond_catalog(asked);
  const bool hooked = driver.has_hook(variant_below(asked));
  const Answer hooks = hooked ? ask_below(asked) : Answer{};
  if (asked.flags > (legacy_stream_flag | per_thread_stream_flag)) {
    return {nullptr, CUDA_ERROR_INVALID_VALUE};
  }
  const Slot slot = variant_asked_for(base, asked);
  if (slot == no_slot) {
    return {nullptr, CUDA_SUCCESS,
            proc_layer.above.serves(base) ? version_not_sufficient : not_found};
  }
  if (!proc_layer.above.serves(slot)) return {};
  if (hooked && is_native(slot) &&
      hooks.function != reinterpret_cast<void*>(driver.symbols[slot].own)) {
    return hooks;
  }
  return {reinterpret_cast<void*>(function_of(slot)), CUDA_SUCCESS, found};
}

}  // namespace

int get_proc_address(const char* name, void** function, int version, std::uint64_t flags) {
  if (name == nullptr || function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const Answer given = answer({name, function, version, flags, nullptr, cuGetProcAddress});
  if (given.result != CUDA_SUCCESS) return given.result;
  *function = given.function;
  return given.status == found ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

int get_proc_address_v2(const char* name, void** function, int version, std::uint64_t flags,
                        int* status) {
  if (name == nullptr || function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const Answer given = answer({name, function, version, flags, status, cuGetProcAddress_v2});
  if (given.result != CUDA_SUCCESS) return given.result;
  *function = given.function;
  if (status != nullptr) *status = given.status;
  return CUDA_SUCCESS;
}

Table proc_address(const Table& below, const Loaded& driver) {
  Table above = below.copy();
  above.wrap(cuGetProcAddress, dispatch::as_entry(cuGetProcAddress, get_proc_address));
  above.wrap(cuGetProcAddress_v2, dispatch::as_entry(cuGetProcAddress_v2, get_proc_address_v2));
  proc_layer = {below, above, &driver};
  return above;
}

}  // namespace cudaload::layers
