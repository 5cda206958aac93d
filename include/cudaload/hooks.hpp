/** @file
 *  Hooks in C++. <cudaload/hooks.h> says which calls a hook gets.
 *
 *  @code
 *  const cudaload::Hook budget =
 *      CUDALOAD_HOOK(cuMemAlloc, [&](auto next, CUdeviceptr* pointer, std::size_t bytes) {
 *        return bytes > limit ? CUDA_ERROR_OUT_OF_MEMORY : next(pointer, bytes);
 *      });
 *  @endcode
 */
#pragma once

#include <cudaload/hooks.h>

#include <cudaload/detail/namespace.hpp>
#include <new>
#include <type_traits>
#include <utility>

CUDALOAD_BEGIN_NAMESPACE

/** Owns a hook, and removes it as cudaload_remove_hook() does. */
class [[nodiscard]] Hook {
 public:
  /** No hook. */
  Hook() noexcept = default;

  /** Hooks an exact symbol, whose type is `Signature`. `wrapper` gets the next function and then
   *  the call's arguments, on any number of threads at once. The result is false if there is no
   *  such symbol or no memory.
   */
  template <typename Signature, typename Wrapper>
  CUDALOAD_LOCAL static Hook add(const char* symbol, Wrapper wrapper) {
    return add_as(symbol, static_cast<Signature*>(nullptr), std::move(wrapper));
  }

  Hook(Hook&& other) noexcept { swap(other); }
  Hook& operator=(Hook&& other) noexcept {
    Hook(std::move(other)).swap(*this);
    return *this;
  }
  ~Hook() { remove(); }

  /** Whether it holds a hook. */
  explicit operator bool() const noexcept { return hook_ != nullptr; }

  /** Removes the hook now. A wrapper may remove its own. */
  void remove() noexcept {
    if (hook_ != nullptr) remove_(std::exchange(hook_, nullptr));
  }

 private:
  template <typename Wrapper, typename Result, typename... Parameters>
  CUDALOAD_LOCAL static Result enter(Parameters... arguments) {
    const auto next = reinterpret_cast<Result (*)(Parameters...)>(cudaload_hook_next());
    return (*static_cast<Wrapper*>(cudaload_hook_user()))(next, arguments...);
  }

  template <typename Wrapper, typename Result, typename... Parameters>
  CUDALOAD_LOCAL static Hook add_as(const char* symbol, Result (*type)(Parameters...),
                                    Wrapper wrapper) {
    static_assert(std::is_invocable_r_v<Result, Wrapper&, decltype(type), Parameters...>,
                  "A hook takes the next function and then the entry point's own parameters, and "
                  "returns what the entry point does");
    Hook made;
    auto* kept = new (std::nothrow) Wrapper(std::move(wrapper));
    if (kept == nullptr) return made;
    made.remove_ = cudaload_remove_hook;
    made.hook_ = cudaload_add_hook(
        symbol, reinterpret_cast<cudaload_function>(&enter<Wrapper, Result, Parameters...>), kept,
        [](void* user) { delete static_cast<Wrapper*>(user); });
    if (!made) delete kept;
    return made;
  }

  void swap(Hook& other) noexcept {
    std::swap(hook_, other.hook_);
    std::swap(remove_, other.remove_);
  }

  cudaload_hook* hook_ = nullptr;
  // Each module may have its own static copy of cudaload, and this is of the one that has the hook.
  void (*remove_)(cudaload_hook*) = nullptr;
};

CUDALOAD_END_NAMESPACE

/** A cudaload::Hook on the symbol that `name` calls in this source file. */
#define CUDALOAD_HOOK(name, ...) \
  ::cudaload::Hook::add<decltype(name)>(CUDALOAD_SYMBOL_TEXT(name), __VA_ARGS__)
