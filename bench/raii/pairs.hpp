// A driver call's cost drifts by far more than 3% within milliseconds, with the processor's speed
// and the driver's state. So the two sides of a ratio are sampled together, in alternation.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <memory>

#include "support/ratios.hpp"

namespace bench {

struct Side {
  std::string name;
  std::function<double()> seconds;
};

/// Registers both. The nth repetition of each is its median from the nth series of turns.
inline void add_pair(const Side& first, const Side& second) {
  const std::array sides{first, second};
  const auto unused = std::make_shared<std::array<std::deque<double>, 2>>();
  const auto sample_both = [sides, unused] {
    constexpr std::size_t turns = 21;
    std::array<std::array<double, turns>, 2> times{};
    for (std::size_t turn = 0; turn < turns; ++turn) {
      for (const std::size_t side : {turn % 2, 1 - turn % 2})
        times[side][turn] = sides[side].seconds();
    }
    for (std::size_t side = 0; side < 2; ++side) {
      std::sort(times[side].begin(), times[side].end());
      (*unused)[side].push_back(times[side][turns / 2]);
    }
  };
  for (std::size_t side = 0; side < 2; ++side) {
    add_measured(sides[side].name, 1, [side, unused, sample_both] {
      std::deque<double>& samples = (*unused)[side];
      if (samples.empty()) sample_both();
      const double seconds = samples.front();
      samples.pop_front();
      return seconds;
    });
  }
}

}  // namespace bench
