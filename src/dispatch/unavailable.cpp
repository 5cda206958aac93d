#include "dispatch/unavailable.hpp"

#include <utility>

#include "catalog/results.hpp"
#include "dispatch/keep.hpp"
#include "dispatch/load.hpp"
#include "report/log.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::dispatch {
namespace {

using namespace results;

// NVENCSTATUS and cudaVideoState have codes of their own.
constexpr int nvenc_no_encode_device = 1;
constexpr int nvenc_unimplemented = 22;
constexpr int video_state_error = -1;

struct Refusal {
  Slot slot = Slot::end;
  int result = 0;
  const char* what = nullptr;  ///< Null if the whole entry point is missing.
};
thread_local Refusal last_refusal;
std::array<std::atomic<bool>, entries::slot_count> logged;

int no_version(int* version) {
  if (version == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *version = 0;
  return CUDA_SUCCESS;
}

template <const char* (*describe)(int)>
int describe_result(int code, const char** text) {
  if (text == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *text = describe(code);
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// With no driver, answer as a real one does on a machine with no GPU.
Target without_driver(Slot slot) {
  switch (slot) {
    case Slot::cuInit: return {nullptr, CUDA_ERROR_NO_DEVICE};
    case Slot::cuDriverGetVersion: return {reinterpret_cast<Function>(&no_version), 0};
    case Slot::cuGetErrorName: return {reinterpret_cast<Function>(&describe_result<name>), 0};
    case Slot::cuGetErrorString: return {reinterpret_cast<Function>(&describe_result<text>), 0};
    default: return {nullptr, CUDA_ERROR_NOT_INITIALIZED};
  }
}

int failure_code(Slot slot, bool loaded) {
  if (slot == Slot::cuvidGetVideoSourceState) return video_state_error;
  if (entries::row(slot).library == Library::video_encode) {
    return loaded ? nvenc_unimplemented : nvenc_no_encode_device;
  }
  return loaded ? CUDA_ERROR_NOT_SUPPORTED : CUDA_ERROR_NOT_INITIALIZED;
}

std::string describe(const Refusal& refusal) {
  const entries::Row& row = entries::row(refusal.slot);
  const Binding& binding = acquire(row.library);
  if (!binding.loaded()) return binding.message;
  if (refusal.what == nullptr) return explain_missing(binding, refusal.slot);
  return std::string(entries::symbol(refusal.slot)) + " is adapted for this driver, and " +
         refusal.what + " needs the driver's own (CUDA " + support::version_text(row.since) +
         "). Update the driver.";
}

int note(const Refusal& refusal, bool worth_logging) noexcept {
  last_refusal = refusal;
  if (worth_logging && report::is_logging() && !logged[index(refusal.slot)].exchange(true)) {
    report::log_made([&] { return describe(refusal); });
  }
  return refusal.result;
}

}  // namespace

Target resolve(Slot slot) noexcept {
  const Library library = entries::row(slot).library;
  const Binding& binding = acquire(library);
  if (binding.serves(slot)) return {binding.table[index(slot)], 0};
  if (library == Library::cuda && !binding.loaded()) return without_driver(slot);
  return {nullptr, note({slot, failure_code(slot, binding.loaded())}, binding.loaded())};
}

int refuse(Slot slot, const char* what) noexcept {
  return note({slot, CUDA_ERROR_NOT_SUPPORTED, what}, true);
}

std::string explain_missing(const Binding& binding, Slot slot) {
  const std::string symbol = entries::symbol(slot);
  const int since = entries::row(slot).since;
  if (binding.limits.hidden[index(slot)]) return symbol + " is hidden by CUDALOAD_HIDE.";
  if (since > binding.version) {
    const bool capped = binding.version == binding.limits.max_version;
    return symbol + " needs CUDA " + support::version_text(since) + ", but the driver serves " +
           support::version_text(binding.version) +
           (capped ? " under CUDALOAD_MAX_VERSION." : ". Update the driver.");
  }
  if (binding.simulated) return symbol + " is not modelled by the simulated driver.";
  return symbol + " is not exported by " + binding.path + ". Update the driver.";
}

const char* take_last_refusal(int result) {
  const Refusal refusal = std::exchange(last_refusal, {});
  if (refusal.slot == Slot::end || refusal.result != result) return nullptr;
  return keep_text(support::printable(describe(refusal)));
}

}  // namespace cudaload::dispatch
