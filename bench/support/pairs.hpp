// A call's cost can drift by far more than 3% within milliseconds, with the processor's speed and
// the driver's state. These ratios sample their two sides together, in alternation.
#pragma once

#include "support/ratios.hpp"

namespace bench {

struct Side {
  std::string name;
  std::function<double()> seconds;
};

constexpr std::size_t default_turns = 21;

/// As the functions that take names. Each repetition of a side is its median over the turns.
void at_most(double limit, const Side& subject, const Side& baseline,
             std::size_t turns = default_turns);
void at_least_faster(double factor, const Side& subject, const Side& baseline,
                     std::size_t turns = default_turns);
void compare(const Side& subject, const Side& baseline, std::size_t turns = default_turns);

}  // namespace bench
