// A launch's own copy of its arguments.
#pragma once

#include "sim/model/call.hpp"

namespace cudaload::sim::model {

using Parameters = std::vector<cudaload_sim_parameter>;

/// They are laid out as CU_LAUNCH_PARAM_BUFFER_POINTER has them.
class Arguments {
 public:
  Arguments(Call& call, Parameters parameters, void* const* list, void* const* extra);

  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  [[nodiscard]] void* const* addresses() const { return addresses_.data(); }

  [[nodiscard]] std::vector<char> bytes() const {
    const auto* first = size_ != 0 ? static_cast<const char*>(addresses_[0]) : nullptr;
    return {first, first + size_};
  }

 private:
  Parameters parameters_;
  std::size_t size_ = 0;
  std::vector<char> bytes_;
  std::vector<void*> addresses_;
};

}  // namespace cudaload::sim::model
