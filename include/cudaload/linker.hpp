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
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(LinkerView);
  LinkerView() = default;

  /** Adds code from a string or container. `name` stands for it in the log. */
  template <typename Range, typename = decltype(std::declval<const Range&>().size())>
  bool add(CUjitInputType type, const Range& code, const detail::Name& name = "input") const {
    return add_prepared(type, detail::prepare_code(detail::bytes_of(code), name.c_str()), name);
  }
  /** Adds PTX. */
  bool add_ptx(std::string_view ptx, const detail::Name& name = "input") const {
    return add(CU_JIT_INPUT_PTX, ptx, name);
  }
  /** Adds a file. */
  bool add_file(CUjitInputType type, const detail::Name& path) const {
    return add_prepared(type, detail::read_code(path.c_str()), path);
  }

  /** Finishes the link. The cubin, which Module::load() takes, lasts as long as the linker. */
  [[nodiscard]] HostSpan<const char> complete() const& {
    void* cubin = nullptr;
    std::size_t bytes = 0;
    const CUresult result = cuLinkComplete(get(), &cubin, &bytes);
    if (result == CUDA_SUCCESS) return {static_cast<const char*>(cubin), bytes};
    CUDALOAD_REJECT(result, "cuLinkComplete", log());
    return {};
  }
  /** Finishes the link, and loads the result into the current context. */
  [[nodiscard]] Module load() const {
    const HostSpan<const char> cubin = complete();
    return cubin ? Module::load(cubin) : Module();
  }

 private:
  friend class Linker;
  friend struct detail::LinkerTraits;

  [[nodiscard]] const char* log() const noexcept { return jit_ != nullptr ? jit_->log() : ""; }

  [[nodiscard]] bool add_prepared(CUjitInputType type, const std::string& code,
                                  const detail::Name& name) const {
    if (code.empty()) return false;
    const std::size_t bytes = code.size() + (type == CU_JIT_INPUT_PTX ? 1 : 0);
    const CUresult result = cuLinkAddData(get(), type, const_cast<char*>(code.c_str()), bytes,
                                          name.c_str(), 0, nullptr, nullptr);
    return result == CUDA_SUCCESS ||
           CUDALOAD_REJECT(result, "cuLinkAddData", name.c_str(), ": ", log());
  }

  detail::Jit* jit_ = nullptr;
};

namespace detail {

struct LinkerTraits : OwnerTraits<LinkerView> {
  static constexpr const char* call = "cuLinkDestroy";
  static CUresult destroy(const View& linker) noexcept {
    const CUresult result = cuLinkDestroy(linker);
    delete linker.jit_;
    return result;
  }
  // A link lives in the host's memory, which a reset of the context leaves alone.
  static CUresult destroy_orphan(const View& linker) noexcept { return destroy(linker); }
};

}  // namespace detail

/** Owns a link. The view that release() gives carries the log's buffer; adopt() it to free both. */
class Linker : public Owner<Linker, detail::LinkerTraits> {
 public:
  using Owner::Owner;

  /** Starts a link for the current context's device. */
  Linker() : Linker(JitOptions()) {}
  /** The same, with options for its PTX. */
  explicit Linker(const JitOptions& options) {
    auto* jit = new (std::nothrow) detail::Jit(options);
    CUlinkState state = nullptr;
    const CUresult result = jit != nullptr
                                ? cuLinkCreate(jit->count(), jit->keys(), jit->values(), &state)
                                : CUDA_ERROR_OUT_OF_MEMORY;
    if (result != CUDA_SUCCESS) {
      delete jit;
      CUDALOAD_REJECT(result, "cuLinkCreate", "");
      return;
    }
    LinkerView linker(state);
    linker.jit_ = jit;
    own(linker);
  }

  using LinkerView::complete;
  /** The cubin of a temporary would end with it. */
  [[nodiscard]] HostSpan<const char> complete() const&& = delete;
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
