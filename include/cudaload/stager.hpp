/** @file
 *  Fast copies of large pageable memory, such as a `std::vector`'s. Failures are reported as
 *  error.hpp says; owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/copy.hpp>
#include <cudaload/pointer.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

struct StagerTraits : OwnerTraits<HandleView<cudaload_stager*>> {
  static constexpr const char* call = "ending a Stager";
  CUDALOAD_LOCAL static CUresult destroy(const View& stager) noexcept {
    return static_cast<CUresult>(cudaload_stager_destroy(stager, 1));
  }
  CUDALOAD_LOCAL static CUresult destroy_orphan(const View& stager) noexcept {
    return static_cast<CUresult>(cudaload_stager_destroy(stager, 0));
  }
};

// Below these, threads cost more than they save. The driver is better at small uploads.
constexpr std::size_t smallest_staged_upload = std::size_t{8} << 20U;
constexpr std::size_t smallest_staged_download = std::size_t{1} << 20U;

}  // namespace detail

/** Owns threads, with 4 MiB of pinned memory for each, that copy() can share its work among. They
 *  sleep between copies. Copies through one Stager from several threads take turns.
 */
class Stager : public Owner<Stager, detail::StagerTraits> {
 public:
  CUDALOAD_OWNER(Stager);

  /** For the current context, with a thread for each processor, up to 8. */
  CUDALOAD_LOCAL Stager(Caller caller = Caller::here()) : Stager(0, caller) {}
  /** With that many threads, of which the one that calls copy() is one. Zero is the default. */
  CUDALOAD_LOCAL explicit Stager(unsigned threads, Caller caller = Caller::here()) {
    constexpr unsigned most = 256;
    cudaload_failure failure{};
    if (threads > most) {
      CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "Stager", threads, " threads are more than ", most,
                      ".");
    } else if (own(caller, cudaload_stager_make(threads, &failure))) {
      detail::check(failure, caller);
    }
  }
};

/** As copy(to, from), between linear host and device memory in either direction: it follows the
 *  default stream's work, and waits. The stager's context must be current. Small copies and pinned
 *  memory need no help, and go straight to the driver.
 */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool copy(To&& to, const From& from, const Stager& stager,
                                           Caller caller = Caller::here()) {
  const auto target = detail::as_span(to);
  const auto source = detail::as_span(from);
  constexpr bool upload = decltype(target)::memory_type == CU_MEMORYTYPE_DEVICE;
  static_assert(
      decltype(source)::memory_type == (upload ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE) &&
          decltype(target)::memory_type != CU_MEMORYTYPE_UNIFIED,
      "A Stager copies between host and device memory.");
  CUcontext current = nullptr;
  if (!CUDALOAD_CALL(cuCtxGetCurrent(&current))) return false;
  if (!stager || current != stager.owning_context()) {
    return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "copy", "The Stager ",
                           stager ? "belongs to another context." : "is empty.");
  }
  constexpr std::size_t smallest =
      upload ? detail::smallest_staged_upload : detail::smallest_staged_download;
  const CUdeviceptr host = upload ? source.get() : target.get();
  if (target.size() != source.size() || target.size_bytes() < smallest ||
      pointer_attributes(host, caller).kind != MemoryKind::unknown)
    return detail::copy_views<PerThread>(target, source, {}, caller);
  const detail::StreamUse<PerThread> use(nullptr, detail::Waits::yes, "copy", caller);
  if (!use) return false;
  cudaload_failure failure{};
  cudaload_stager_copy(stager, upload ? target.get() : source.get(), detail::to_pointer<void>(host),
                       target.size_bytes(), upload ? 1 : 0, detail::named<PerThread>(nullptr),
                       &failure);
  return detail::check(failure, caller);
}

CUDALOAD_END_NAMESPACE
