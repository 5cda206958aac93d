#include "support/pairs.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <vector>

namespace bench {
namespace {

// Registers both sides, and returns their names. A number after '#' tells apart the pairs that
// share a side.
std::array<std::string, 2> add_pair(const std::array<Side, 2>& sides, std::size_t turns) {
  const auto unused = std::make_shared<std::array<std::deque<double>, 2>>();
  const auto sample_both = [sides, turns, unused] {
    static std::size_t first = 0;
    std::array<std::vector<double>, 2> times;
    for (std::size_t turn = 0; turn < turns; ++turn) {
      first = 1 - first;
      for (const std::size_t side : {first, 1 - first})
        times[side].push_back(sides[side].seconds());
    }
    for (std::size_t side = 0; side < 2; ++side) {
      std::sort(times[side].begin(), times[side].end());
      (*unused)[side].push_back(times[side][turns / 2]);
    }
  };
  static int pairs = 0;
  const std::string suffix = "#" + std::to_string(++pairs);
  std::array<std::string, 2> names;
  for (std::size_t side = 0; side < 2; ++side) {
    names[side] = add_measured(sides[side].name + suffix, 1, [side, unused, sample_both] {
      std::deque<double>& samples = (*unused)[side];
      if (samples.empty()) sample_both();
      const double seconds = samples.front();
      samples.pop_front();
      return seconds;
    });
  }
  return names;
}

}  // namespace

void at_most(double limit, const Side& subject, const Side& baseline, std::size_t turns) {
  const auto names = add_pair({subject, baseline}, turns);
  at_most(limit, names[0], names[1]);
}

void at_least_faster(double factor, const Side& subject, const Side& baseline, std::size_t turns) {
  const auto names = add_pair({subject, baseline}, turns);
  at_least_faster(factor, names[0], names[1]);
}

void compare(const Side& subject, const Side& baseline, std::size_t turns) {
  at_most(0, subject, baseline, turns);
}

}  // namespace bench
