// One call into the simulated driver, from the checks that all share to its result.
#pragma once

#include <cstring>
#include <utility>

#include "sim/model/entry.hpp"
#include "sim/model/findings.hpp"
#include "sim/model/state.hpp"

namespace cudaload::sim::model {

/// Thrown to end a call with that result.
struct Failure {
  CUresult code;
};

/// What a call gives up, as its first argument names it.
enum class Releases { nothing, handle, address, virtual_range, primary_context, capture };

/// Holds the mutex. Only waiting and running a stream's work let go of it.
class Call {
 public:
  explicit Call(const Site& entered) : site(entered), state(model::state()), lock(state.mutex) {}

  const Site& site;
  State& state;
  Lock lock;
  CUresult result = CUDA_SUCCESS;  ///< For an answer that is no failure, such as "not ready".

  /// Records a finding and ends the call.
  [[noreturn]] void violation(CUresult code, Finding finding);
  [[noreturn]] void violation(CUresult code, cudaload_sim_kind kind, std::string_view message);
  [[noreturn]] void invalid(std::string_view message, CUresult code = CUDA_ERROR_INVALID_VALUE);
  [[noreturn]] void not_modelled(std::string_view what);

  void require(bool condition, const char* otherwise, CUresult code = CUDA_ERROR_INVALID_VALUE) {
    if (!condition) invalid(otherwise, code);
  }
  void require_flags(unsigned flags, unsigned known);
  void require_same_context(const Object& a, const Object& b);

  /// What a pointer that must not be null points at.
  template <typename T>
  T& at(T* pointer) {
    if (pointer == nullptr) invalid("a pointer that it needs is null.");
    return *pointer;
  }

  [[nodiscard]] const Ref<Device>& device(CUdevice ordinal) const;
  const Ref<Device>& device(const CUmemLocation& location);

  /// The context of that handle, or the current one for null. It may have a sticky error.
  Ref<Context> any_context(CUcontext handle = nullptr);

  /// The same, but a sticky error ends the call.
  Ref<Context> context(CUcontext handle = nullptr);

  /// The stream of that handle, which may be one of the current context's default streams.
  Ref<Stream> any_stream(CUstream handle);

  /// The same, but the call ends if that is the legacy stream and a capture forbids its use.
  Ref<Stream> stream(CUstream handle = nullptr);

  /// The live object of that handle. Its context's sticky error ends the call.
  template <typename T>
  Ref<T> get(const void* handle, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
    Ref<T> object = find<T>(state, number_of(handle));
    if (!object) bad_handle(T::own_type, number_of(handle), otherwise);
    if (object->context) check_sticky(*object->context);
    return object;
  }

  [[noreturn]] void bad_handle(Type type, Handle handle, CUresult code);

  /// Makes an object in a context, and gives it a handle.
  template <typename T>
  Ref<T> add(const Ref<Context>& owner) {
    Ref<T> object = make<T>(state, site.name, owner->device, owner);
    publish(state, object);
    return object;
  }

  /// The same for one that belongs to no context.
  template <typename T>
  Ref<T> add(const Ref<Device>& home) {
    Ref<T> object = make<T>(state, site.name, home, nullptr);
    publish(state, object);
    return object;
  }

  void check_sticky(const Context& context) {
    if (context.device->sticky != CUDA_SUCCESS) fail_excusing_leak(context.device->sticky);
  }

  /// Ends the call for a reason that is not the caller's: what it tried to release is no leak.
  [[noreturn]] void fail_excusing_leak(CUresult code);

  Releases releases = Releases::nothing;
  std::uint64_t first_argument = 0;
};

/// The value of an enumeration in a program's structure, which its type may not be able to hold.
template <typename Enumeration>
int value_of(const Enumeration& member) {
  static_assert(sizeof member == sizeof(int));
  int value = 0;
  std::memcpy(&value, &member, sizeof value);
  return value;
}

/// Writes an optional result.
template <typename T, typename Value>
void put(T* out, Value value) {
  if (out != nullptr) *out = static_cast<T>(value);
}

/// Writes a result whose type depends on the attribute that was asked for.
template <typename T>
void put_bytes(void* out, T value) {
  std::memcpy(out, &value, size_of<T>);
}

template <typename Pointer>
void put_handle(Pointer& out, const Object& object) {
  out = pointer_to<Pointer>(object.handle);
}

using Body = void (*)(Call&, const std::uint64_t* words);

/// Runs a model, after the checks and the faults that apply to every call.
int enter(const Site& site, Releases releases, Body body, const std::uint64_t* words) noexcept;

}  // namespace cudaload::sim::model
