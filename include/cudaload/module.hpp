/** @file
 *  Modules of device code, loaded into the current context. Names and paths are C strings or
 *  `std::string`s. Failures are reported as error.hpp says, with the compiler's log as the note;
 *  owner.hpp has the rules for threads.
 */
#pragma once

#include <cudaload/detail/code.hpp>
#include <cudaload/kernel.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** A module that someone else owns. It converts to and from `CUmodule`. */
class ModuleView : public HandleView<CUmodule> {
 public:
  CUDALOAD_HANDLE_VIEW(ModuleView, CUmodule);

  /** The kernel with that name, which is mangled unless it is `extern "C"`, and those parameters:
   *  `kernel<void(float*, float, std::size_t)>("scale")`. It is an error if it is known to have
   *  others.
   */
  template <typename Signature>
  [[nodiscard]] CUDALOAD_LOCAL TypedKernel<Signature> kernel(
      const detail::Name& name, Caller caller = Caller::here()) const& {
    return {kernel(name, caller), name.c_str(), caller};
  }
  /** The same without the types. */
  [[nodiscard]] CUDALOAD_LOCAL Kernel kernel(const detail::Name& name,
                                             Caller caller = Caller::here()) const& {
    CUfunction function = nullptr;
    const bool found = CUDALOAD_CALL(cuModuleGetFunction(&function, get(), name.c_str()),
                                     {"The kernel \"", name.c_str(), "\"."});
    return found ? Kernel(function, get(), name.c_str(), caller) : Kernel();
  }

  /** A `__device__` or `__constant__` variable, for copy(), read_value() and write_value(). It is
   *  an error if its size is no multiple of `T`'s.
   */
  template <typename T>
  [[nodiscard]] CUDALOAD_LOCAL DeviceSpan<T> global(const detail::Name& name,
                                                    Caller caller = Caller::here()) const& {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (!CUDALOAD_CALL(cuModuleGetGlobal(&address, &bytes, get(), name.c_str()),
                       {"The global \"", name.c_str(), "\"."}))
      return detail::failed<DeviceSpan<T>>();
    if (bytes % sizeof(T) == 0) return {address, bytes / sizeof(T)};
    CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "global", "\"", name.c_str(), "\" has ", bytes,
                    " bytes, which are not whole elements of ", sizeof(T), ".");
    return detail::failed<DeviceSpan<T>>();
  }
};

namespace detail {

struct ModuleTraits : OwnerTraits<ModuleView> {
  static constexpr const char* call = "cuModuleUnload";
  CUDALOAD_LOCAL static ResourceKey key(const View& loaded) noexcept { return {loaded.get()}; }
  CUDALOAD_LOCAL static CUresult destroy(const View& loaded) noexcept {
    return cuModuleUnload(loaded);
  }
};

}  // namespace detail

/** Owns a module. */
class Module : public Owner<Module, detail::ModuleTraits> {
 public:
  CUDALOAD_OWNER(Module);
  /** Owns nothing. */
  CUDALOAD_LOCAL Module() = default;

  /** Loads zero-terminated PTX, or a whole cubin or fatbin. */
  [[nodiscard]] CUDALOAD_LOCAL static Module load(const void* code, const JitOptions& options = {},
                                                  Caller caller = Caller::here()) {
    return compile(code, 0, options, "", caller);
  }
  /** Loads PTX, a cubin or a fatbin from a string, container or C array. One that is cut off is an
   *  error.
   */
  template <typename Range, typename = detail::IfSized<Range>>
  [[nodiscard]] CUDALOAD_LOCAL static Module load(const Range& code, const JitOptions& options = {},
                                                  Caller caller = Caller::here()) {
    const std::string copy = detail::prepare_code(detail::bytes_of(code), "The code", caller);
    return copy.empty() ? Module() : compile(copy.c_str(), copy.size(), options, "", caller);
  }
  /** The same from a file. */
  [[nodiscard]] CUDALOAD_LOCAL static Module load_file(const detail::Name& path,
                                                       const JitOptions& options = {},
                                                       Caller caller = Caller::here()) {
    const std::string code = detail::read_code(path.c_str(), caller);
    return code.empty() ? Module()
                        : compile(code.c_str(), code.size(), options, path.c_str(), caller);
  }

  using ModuleView::global;
  using ModuleView::kernel;
  /** The kernels and globals of a temporary would end with it. */
  [[nodiscard]] Kernel kernel(const detail::Name& name,
                              Caller caller = Caller::here()) const&& = delete;
  template <typename Signature>
  [[nodiscard]] TypedKernel<Signature> kernel(const detail::Name& name,
                                              Caller caller = Caller::here()) const&& = delete;
  template <typename T>
  [[nodiscard]] DeviceSpan<T> global(const detail::Name& name,
                                     Caller caller = Caller::here()) const&& = delete;

 private:
  // The size is zero if it is not known.
  CUDALOAD_LOCAL static Module compile(const void* code, std::size_t bytes,
                                       const JitOptions& options, const char* path, Caller caller) {
    detail::Jit jit(options);
    CUmodule loaded = nullptr;
    const CUresult result =
        cuModuleLoadDataEx(&loaded, code, jit.count(), jit.keys(), jit.values());
    if (result == CUDA_SUCCESS) {
      Module made = adopt(loaded, nullptr, {}, caller);
      if (!made || !detail::note_kernels(loaded, code, bytes, nullptr, caller)) return {};
      return made;
    }
    CUDALOAD_REFUSE(result, "cuModuleLoadDataEx", path, *path != '\0' ? ": " : "", jit.log());
    return {};
  }
};

CUDALOAD_END_NAMESPACE
