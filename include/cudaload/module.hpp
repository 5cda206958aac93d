/** @file
 *  Modules of device code, loaded into the current context. Names and paths are C strings or
 *  `std::string`s. Failures are reported as error.hpp says, with the compiler's log as the note;
 *  owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/jit.hpp>
#include <cudaload/kernel.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** A module that someone else owns. It converts to and from `CUmodule`. */
class ModuleView : public HandleView<CUmodule> {
 public:
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(ModuleView);
  ModuleView() = default;

  /** The kernel with that name, which is mangled unless it is `extern "C"`. */
  [[nodiscard]] Kernel kernel(const detail::Name& name) const& {
    CUfunction function = nullptr;
    const bool found = CUDALOAD_CHECK(cuModuleGetFunction(&function, get(), name.c_str()),
                                      {"The kernel \"", name.c_str(), "\"."});
    return found ? Kernel(function) : Kernel();
  }

  /** A `__device__` or `__constant__` variable, for copy(), read_value() and write_value(). It is
   *  an error if its size is no multiple of `T`'s.
   */
  template <typename T>
  [[nodiscard]] DeviceSpan<T> global(const detail::Name& name) const& {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (!CUDALOAD_CHECK(cuModuleGetGlobal(&address, &bytes, get(), name.c_str()),
                        {"The global \"", name.c_str(), "\"."}))
      return {};
    if (bytes % sizeof(T) == 0) return {address, bytes / sizeof(T)};
    CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "global", "\"", name.c_str(), "\" has ", bytes,
                    " bytes, which are not whole elements of ", sizeof(T), ".");
    return {};
  }
};

namespace detail {

struct ModuleTraits : OwnerTraits<ModuleView> {
  static constexpr const char* call = "cuModuleUnload";
  static CUresult destroy(const View& loaded) noexcept { return cuModuleUnload(loaded); }
};

}  // namespace detail

/** Owns a module. */
class Module : public Owner<Module, detail::ModuleTraits> {
 public:
  using Owner::Owner;

  /** Loads zero-terminated PTX, or a whole cubin or fatbin. */
  [[nodiscard]] static Module load(const void* code, const JitOptions& options = {}) {
    return compile(code, options, "");
  }
  /** Loads PTX, a cubin or a fatbin from a string or container. One that is cut off is an error. */
  template <typename Range, typename = decltype(std::declval<const Range&>().size())>
  [[nodiscard]] static Module load(const Range& code, const JitOptions& options = {}) {
    const std::string copy = detail::prepare_code(detail::bytes_of(code), "The code");
    return copy.empty() ? Module() : load(copy.c_str(), options);
  }
  /** The same from a file. */
  [[nodiscard]] static Module load_file(const detail::Name& path, const JitOptions& options = {}) {
    const std::string code = detail::read_code(path.c_str());
    return code.empty() ? Module() : compile(code.c_str(), options, path.c_str());
  }

  using ModuleView::global;
  using ModuleView::kernel;
  /** The kernels and globals of a temporary would end with it. */
  [[nodiscard]] Kernel kernel(const detail::Name& name) const&& = delete;
  template <typename T>
  DeviceSpan<T> global(const detail::Name& name) const&& = delete;

 private:
  static Module compile(const void* code, const JitOptions& options, const char* path) {
    detail::Jit jit(options);
    CUmodule loaded = nullptr;
    const CUresult result =
        cuModuleLoadDataEx(&loaded, code, jit.count(), jit.keys(), jit.values());
    if (result == CUDA_SUCCESS) return adopt(loaded);
    CUDALOAD_REJECT(result, "cuModuleLoadDataEx", path, *path != '\0' ? ": " : "", jit.log());
    return {};
  }
};

CUDALOAD_END_NAMESPACE
