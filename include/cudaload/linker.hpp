/** @file
 *  The driver's linker. Use one from one thread at a time. Failures are reported as error.hpp says,
 *  with the linker's log as the note.
 */
#pragma once

#include <cudaload/module.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE
namespace detail {
struct LinkerTraits;
}  // namespace detail

/** A link in progress that someone else owns. It converts to and from `CUlinkState`. */
class LinkerView : public HandleView<CUlinkState> {
 public:
  CUDALOAD_HANDLE_VIEW(LinkerView, CUlinkState);

  /** Adds code from a string, container or C array. `name` stands for it in the log. */
  template <typename Range, typename = detail::IfSized<Range>>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool add(CUjitInputType type, const Range& code,
                                            const detail::Name& name = "input",
                                            Caller caller = Caller::here()) const {
    return add_prepared(type, detail::prepare_code(detail::bytes_of(code), name.c_str(), caller),
                        name, caller);
  }
  /** Adds PTX. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool add_ptx(std::string_view ptx,
                                                const detail::Name& name = "input",
                                                Caller caller = Caller::here()) const {
    return add(CU_JIT_INPUT_PTX, ptx, name, caller);
  }
  /** Adds PTX from an array, which needs no final zero. */
  template <typename Array, typename = std::enable_if_t<std::extent_v<Array> != 0>>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool add_ptx(const Array& ptx,
                                                const detail::Name& name = "input",
                                                Caller caller = Caller::here()) const {
    return add(CU_JIT_INPUT_PTX, ptx, name, caller);
  }
  /** Adds a file. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool add_file(CUjitInputType type, const detail::Name& path,
                                                 Caller caller = Caller::here()) const {
    return add_prepared(type, detail::read_code(path.c_str(), caller), path, caller);
  }

  /** Finishes the link. The cubin, which Module::load() takes, lasts as long as the linker. */
  [[nodiscard]] CUDALOAD_LOCAL HostSpan<const char> complete(
      Caller caller = Caller::here()) const& {
    void* cubin = nullptr;
    std::size_t bytes = 0;
    const CUresult result = cuLinkComplete(get(), &cubin, &bytes);
    if (result == CUDA_SUCCESS) return {static_cast<const char*>(cubin), bytes};
    CUDALOAD_REFUSE(result, "cuLinkComplete", log());
    return {};
  }
  /** Finishes the link, and loads the result into the current context. */
  [[nodiscard]] CUDALOAD_LOCAL Module load(Caller caller = Caller::here()) const {
    const HostSpan<const char> cubin = complete(caller);
    if (!cubin) return {};
    Module loaded = Module::load(cubin, {}, caller);
    if (!loaded || !detail::note_kernels(loaded.get(), nullptr, 0, get(), caller)) return {};
    return loaded;
  }

 private:
  friend class Linker;
  friend struct detail::LinkerTraits;

  [[nodiscard]] CUDALOAD_LOCAL const char* log() const noexcept {
    return jit_ != nullptr ? jit_->log() : "";
  }

  [[nodiscard]] CUDALOAD_LOCAL bool add_prepared(CUjitInputType type, const std::string& code,
                                                 const detail::Name& name, Caller caller) const {
    if (code.empty()) return false;
    const std::size_t bytes = code.size() + (type == CU_JIT_INPUT_PTX ? 1 : 0);
    const CUresult result = cuLinkAddData(get(), type, const_cast<char*>(code.c_str()), bytes,
                                          name.c_str(), 0, nullptr, nullptr);
    if (result != CUDA_SUCCESS)
      return CUDALOAD_REFUSE(result, "cuLinkAddData", name.c_str(), ": ", log());
    return detail::note_kernels(get(), code.data(), code.size(), nullptr, caller);
  }

  detail::Jit* jit_ = nullptr;
};

namespace detail {

struct LinkerTraits : OwnerTraits<LinkerView> {
  static constexpr const char* call = "cuLinkDestroy";
  CUDALOAD_LOCAL static ResourceKey key(const View& linker) noexcept { return {linker.get()}; }
  CUDALOAD_LOCAL static CUresult destroy(const View& linker) noexcept {
    const CUresult result = cuLinkDestroy(linker);
    delete linker.jit_;
    return result;
  }
  // A link lives in the host's memory, which a reset of the context leaves alone.
  CUDALOAD_LOCAL static CUresult destroy_orphan(const View& linker) noexcept {
    return destroy(linker);
  }
};

}  // namespace detail

/** Owns a link. The view that release() gives carries the log's buffer; adopt() it to free both. */
class Linker : public Owner<Linker, detail::LinkerTraits> {
 public:
  CUDALOAD_OWNER(Linker);

  /** Starts a link for the current context's device. */
  CUDALOAD_LOCAL Linker(Caller caller = Caller::here()) : Linker(JitOptions{}, caller) {}
  /** The same, with options for its PTX. */
  CUDALOAD_LOCAL explicit Linker(const JitOptions& options, Caller caller = Caller::here()) {
    auto* jit = new (std::nothrow) detail::Jit(options);
    CUlinkState state = nullptr;
    const CUresult result = jit != nullptr
                                ? cuLinkCreate(jit->count(), jit->keys(), jit->values(), &state)
                                : CUDA_ERROR_OUT_OF_MEMORY;
    if (result != CUDA_SUCCESS) {
      delete jit;
      CUDALOAD_REFUSE(result, "cuLinkCreate", "");
      return;
    }
    LinkerView linker(state);
    linker.jit_ = jit;
    own(caller, linker);
  }

  using LinkerView::complete;
  /** The cubin of a temporary would end with it. */
  [[nodiscard]] HostSpan<const char> complete(Caller caller = Caller::here()) const&& = delete;
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
