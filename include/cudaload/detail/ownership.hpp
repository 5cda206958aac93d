// What the layer's own views and owners are made of.
#pragma once

#include <cudaload/error.hpp>

// In a view's class. Inherited and implicit members could not be CUDALOAD_LOCAL.
#define CUDALOAD_HANDLE_VIEW(View, Raw)                                \
  CUDALOAD_LOCAL View() = default;                                     \
  CUDALOAD_LOCAL constexpr View(Raw raw) noexcept : HandleView(raw) {} \
  CUDALOAD_NO_VIEW_OF_TEMPORARY(View)

// The same in an owner's class.
#define CUDALOAD_OWNER(Self)                                     \
  CUDALOAD_LOCAL explicit Self(::cudaload::NoHandle) noexcept {} \
  CUDALOAD_LOCAL Self(Self&&) noexcept = default;                \
  CUDALOAD_LOCAL Self& operator=(Self&&) noexcept = default;     \
  CUDALOAD_LOCAL ~Self() = default

// In an owner's class: a member of its view, whose result would outlast a temporary owner.
#define CUDALOAD_NOT_ON_TEMPORARY(Self, member, ...) \
  using Self::View::member;                          \
  template <typename... Types>                       \
  void member(__VA_ARGS__) const&& = delete

// The same for all parts of a span.
#define CUDALOAD_NO_PART_OF_TEMPORARY(Self)                                       \
  CUDALOAD_NOT_ON_TEMPORARY(Self, first, std::size_t, Caller = Caller::here());   \
  CUDALOAD_NOT_ON_TEMPORARY(Self, as, Caller = Caller::here());                   \
  CUDALOAD_NOT_ON_TEMPORARY(Self, subspan, std::size_t, Caller = Caller::here()); \
  void subspan(std::size_t, std::size_t, Caller = Caller::here()) const&& = delete

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// The base of traits whose resources the library destroys. They have describe() for destroy().
struct BuiltIn {};

// The base of views that mean something when empty. Where nothing is thrown, what failed comes back
// empty. It must not pass for memory of no elements, the default stream or an unused texture.
class Fallible {
 public:
  CUDALOAD_LOCAL Fallible() = default;

  CUDALOAD_LOCAL static bool has_failed(const Fallible& view) noexcept { return view.failed_; }
  CUDALOAD_LOCAL static void mark(Fallible& view, bool failed = true) noexcept {
    view.failed_ = failed;
  }

 private:
  bool failed_ = false;
};

template <typename Memory>
CUDALOAD_LOCAL Memory failed() noexcept {
  Memory memory{};
  Fallible::mark(memory);
  return memory;
}

template <typename Value>
CUDALOAD_LOCAL bool has_failed([[maybe_unused]] const Value& value) noexcept {
  if constexpr (std::is_base_of_v<Fallible, Value>) {
    return Fallible::has_failed(value);
  } else {
    return false;
  }
}

CUDALOAD_LOCAL CUDALOAD_COLD inline bool refuse_failed(const char* operation, Caller caller) {
  return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, operation,
                         "It was given the result of a call that had failed.");
}

CUDALOAD_LOCAL inline bool usable(const Fallible& view, const char* operation, Caller caller) {
  return !Fallible::has_failed(view) || refuse_failed(operation, caller);
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
