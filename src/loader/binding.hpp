// The outcome of loading one library. It never changes and is never freed.
#pragma once

#include "loader/library.hpp"

namespace cudaload::loader {

struct Binding {
  const Library* owner = nullptr;  ///< Null if it is no more about one library than another.
  cudaload_reason reason = CUDALOAD_REASON_OK;
  const char* message = "";
  support::Span<cudaload_attempt> attempts{};

  // For a failure.
  bool declined = false;                          ///< The request was "none".
  bool transient = false;                         ///< Even a plain call should search again.
  support::Span<locate::FileIdentity> useless{};  ///< Files that loaded, and were something else.
  const Binding* followed = nullptr;  ///< The driver that was loaded then, if it follows one.

  // For a success.
  const char* request = "";  ///< The Request::value that led to it.
  const char* hide = "";     ///< CUDALOAD_HIDE, as it was then.
  layers::Loaded library{};
  dispatch::Table table{};  ///< Above all the layers.

  [[nodiscard]] bool loaded() const { return reason == CUDALOAD_REASON_OK; }
};

/// A library's binding if it is loaded, or else null.
inline const Binding* loaded_binding(const Library* library) {
  const Binding* binding = library != nullptr ? library->binding.load() : nullptr;
  return binding != nullptr && binding->loaded() ? binding : nullptr;
}

}  // namespace cudaload::loader
