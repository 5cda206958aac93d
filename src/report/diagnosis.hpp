// A reason with its message.
#pragma once

#include <cudaload/reasons.h>

#include <string>

namespace cudaload::report {

struct Diagnosis {
  cudaload_reason reason = CUDALOAD_REASON_OK;
  std::string message;

  explicit operator bool() const { return reason != CUDALOAD_REASON_OK; }
};

}  // namespace cudaload::report
