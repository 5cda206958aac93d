/** @file
 *  Kernels and launches. All of it is thread-safe, and reports failures as error.hpp says.
 *
 *  A kernel's parameters are known from PTX that Module or Linker was given, which tells integers
 *  from floats; from a mangled name, which has the types; and from a cubin, or a driver for CUDA
 *  12.4 or later, which have the sizes. Whatever is known is checked.
 */
#pragma once

#include <cudaload/detail/queue.hpp>
#include <cudaload/stream.hpp>

// NOLINTBEGIN(modernize-use-nodiscard): an action's result matters only if nothing is thrown.
CUDALOAD_BEGIN_NAMESPACE

/** The result of KernelView::max_potential_block_size(). */
struct Occupancy {
  int min_grid_size = 0;  ///< The fewest blocks that fill the device.
  int block_size = 0;
};

/** What typed and untyped kernels share. It is valid while its module is loaded, and converts to
 *  `CUfunction`.
 */
class KernelView : public HandleView<CUfunction> {
 public:
  CUDALOAD_HANDLE_VIEW(KernelView, CUfunction);

  /** An attribute, such as `CU_FUNC_ATTRIBUTE_NUM_REGS`. */
  [[nodiscard]] CUDALOAD_LOCAL int attribute(CUfunction_attribute which,
                                             Caller caller = Caller::here()) const {
    int value = 0;
    CUDALOAD_CALL(cuFuncGetAttribute(&value, which, get()));
    return value;
  }
  /** Sets one, such as `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES`. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool set_attribute(CUfunction_attribute which, int value,
                                                      Caller caller = Caller::here()) const {
    return CUDALOAD_CALL(cuFuncSetAttribute(get(), which, value));
  }
  /** Sets its preferred split between L1 cache and shared memory. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool set_cache_config(CUfunc_cache config,
                                                         Caller caller = Caller::here()) const {
    return CUDALOAD_CALL(cuFuncSetCacheConfig(get(), config));
  }
  /** How many such blocks one multiprocessor runs at once. */
  [[nodiscard]] CUDALOAD_LOCAL int max_active_blocks(int block_size, std::size_t shared_bytes = 0,
                                                     Caller caller = Caller::here()) const {
    int blocks = 0;
    CUDALOAD_CALL(
        cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, get(), block_size, shared_bytes));
    return blocks;
  }
  /** The block size with the best occupancy, up to `limit` unless that is zero. */
  [[nodiscard]] CUDALOAD_LOCAL Occupancy max_potential_block_size(
      std::size_t shared_bytes = 0, int limit = 0, Caller caller = Caller::here()) const {
    Occupancy best{};
    CUDALOAD_CALL(cuOccupancyMaxPotentialBlockSize(&best.min_grid_size, &best.block_size, get(),
                                                   nullptr, shared_bytes, limit));
    return best;
  }
};

template <typename Signature>
class TypedKernel;

/** A kernel whose arguments are checked at each launch. Prefer TypedKernel. */
class Kernel : public KernelView {
 public:
  CUDALOAD_LOCAL Kernel() = default;
  /** Refers to a raw handle, and finds out its parameters. Keep it for many launches. */
  CUDALOAD_LOCAL explicit Kernel(CUfunction function, Caller caller = Caller::here())
      : Kernel(function, nullptr, nullptr, caller) {}

  /** Queues it, without allocating. A buffer or span is passed as its pointer, a texture or surface
   *  as its handle, and anything else by value. Nothing is converted: an argument that does
   *  not suit its parameter is an error. An empty grid does nothing.
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename... Arguments>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool launch(const LaunchConfig&& config,
                                               const Arguments&... arguments) const {
    return queue<PerThread, false>(config, Caller(config.file, config.line), arguments...);
  }
  /** The same, for a LaunchConfig with a name. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename... Arguments>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool launch(detail::Placed<LaunchConfig> config,
                                               const Arguments&... arguments) const {
    return queue<PerThread, false>(config.value, config.caller, arguments...);
  }
  /** As launch(), for a kernel whose blocks wait for each other. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename... Arguments>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool launch_cooperative(const LaunchConfig&& config,
                                                           const Arguments&... arguments) const {
    return queue<PerThread, true>(config, Caller(config.file, config.line), arguments...);
  }
  /** The same, for a LaunchConfig with a name. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename... Arguments>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool launch_cooperative(detail::Placed<LaunchConfig> config,
                                                           const Arguments&... arguments) const {
    return queue<PerThread, true>(config.value, config.caller, arguments...);
  }

 private:
  friend class ModuleView;
  template <typename Signature>
  friend class TypedKernel;

  CUDALOAD_LOCAL Kernel(CUfunction function, CUmodule loaded, const char* name, Caller caller) {
    const int result = cudaload_kernel_signature(&signature_, function, loaded, name);
    if (detail::check({result, "reading a kernel's parameters"}, caller))
      static_cast<KernelView&>(*this) = function;
  }

  template <bool PerThread, bool Cooperative, typename... Arguments>
  [[nodiscard]] CUDALOAD_LOCAL bool queue(const LaunchConfig& config, Caller caller,
                                          const Arguments&... arguments) const {
    if ((detail::has_failed(arguments) || ...)) return detail::refuse_failed("launch", caller);
    return detail::check_types("launch", get(), nullptr, signature_,
                               {detail::describe_parameter<detail::Passed<Arguments>>()...},
                               caller) &&
           detail::queue<PerThread, Cooperative>(
               get(), config, caller, detail::parameter(arguments, detail::Rank<2>())...);
  }

  const cudaload_signature* signature_ = nullptr;
};

/** A kernel with its parameters' types, such as `TypedKernel<void(float*, float, std::size_t)>`.
 *  Those are checked against the code once, and the compiler checks each launch against them.
 */
template <typename... Parameters>
class TypedKernel<void(Parameters...)> : public KernelView {
  static_assert(((std::is_trivially_copyable_v<Parameters> && !std::is_reference_v<Parameters> &&
                  !std::is_base_of_v<detail::Fallible, Parameters>)&&...),
                "Write the parameters as the kernel does: pointers and trivially copyable values.");

 public:
  CUDALOAD_LOCAL TypedKernel() = default;
  /** It is an error if the kernel is known to have other parameters. */
  CUDALOAD_LOCAL explicit TypedKernel(const Kernel& kernel, Caller caller = Caller::here())
      : TypedKernel(kernel, nullptr, caller) {}

  /** Queues it, without allocating. A buffer or span is passed for a pointer to its elements, a
   *  texture or surface for its handle, and other arguments convert as in a call. A float does not
   *  compile for an integer, and a number that its parameter cannot hold is an error. An empty
   *  grid does nothing.
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL_TEMPLATE bool launch(
      const LaunchConfig& config, const detail::Argument<Parameters>&... arguments,
      Caller caller = Caller::here()) const {
    return queue<PerThread, false>(config, caller, arguments...);
  }
  /** As launch(), for a kernel whose blocks wait for each other. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL_TEMPLATE bool launch_cooperative(
      const LaunchConfig& config, const detail::Argument<Parameters>&... arguments,
      Caller caller = Caller::here()) const {
    return queue<PerThread, true>(config, caller, arguments...);
  }

 private:
  friend class ModuleView;

  CUDALOAD_LOCAL TypedKernel(const Kernel& kernel, const char* name, Caller caller) {
    if (detail::check_types("kernel", kernel, name, kernel.signature_,
                            {detail::describe_parameter<Parameters>()...}, caller))
      static_cast<KernelView&>(*this) = kernel.get();
  }

  template <bool PerThread, bool Cooperative>
  [[nodiscard]] CUDALOAD_LOCAL_TEMPLATE bool queue(
      const LaunchConfig& config, Caller caller,
      const detail::Argument<Parameters>&... arguments) const {
    if (((arguments.flaw != detail::Flaw::none) || ...))
      return detail::refuse_flaws(get(), caller, arguments.flaw...);
    return detail::queue<PerThread, Cooperative>(get(), config, caller, arguments.value...);
  }
};

CUDALOAD_END_NAMESPACE
// NOLINTEND(modernize-use-nodiscard)
