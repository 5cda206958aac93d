// Which calls make an object that a program has to release, and which release one.
#pragma once

#include "trace/points.hpp"

namespace cudaload::trace {

struct ObjectRole {
  /// The call that releases it. Objects of one family have different handles.
  const char* family = nullptr;
  /// What it is called; null if the call releases it.
  const char* noun = nullptr;
  const Field* handle = nullptr;
  /// Whether the call only lends it to a capture, whose end gives it back as if it were new.
  bool lends = false;

  explicit operator bool() const { return family != nullptr; }
};

ObjectRole object_role_of(const Point& point);

}  // namespace cudaload::trace
