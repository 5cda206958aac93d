// The checks that watch a kernel. Each is made for one run of one launch.
#pragma once

#include "sim/ptx/execute/grid.hpp"

namespace cudaload::sim::ptx::check {

using namespace execute;

/// Accesses to shared or global memory that conflict, and that nothing orders.
std::unique_ptr<Check> check_races(const Grid& grid);

/// Values that nothing has set, once they decide something.
std::unique_ptr<Check> check_unset_values();

/// Barriers that some of a block's threads miss.
std::unique_ptr<Check> check_barriers();

/// For a check whose observers share nothing.
template <typename Own>
class IndependentCheck final : public Check {
 public:
  std::unique_ptr<Observer> observe() override { return std::make_unique<Own>(); }
};

}  // namespace cudaload::sim::ptx::check
