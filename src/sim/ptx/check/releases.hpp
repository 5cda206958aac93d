// What strong writes have released at each place.
#pragma once

#include <unordered_map>

#include "sim/ptx/check/ordering.hpp"

namespace cudaload::sim::ptx::check {

/// Places less than 8 bytes apart may be one. Past a limit, the other places count as releasing
/// everything, which takes no memory and can only hide a race.
class Releases {
 public:
  void clear() {
    places_.clear();
    rest_ = {};
  }

  [[nodiscard]] const Release& at(std::uint64_t address) const {
    const auto found = places_.find(address / 8);
    return found != places_.end() ? found->second : rest_;
  }

  /// Adds to one part of a place's release. False if the place is past the limit.
  bool add(std::uint64_t address, Clock Release::*part, const Clock& released) {
    if (released.is_empty()) return true;
    const bool has_room = places_.size() < max_places || places_.count(address / 8) != 0;
    if (has_room) {
      (places_[address / 8].*part).join(released);
    } else if ((rest_.*part).is_empty()) {
      rest_.*part = Clock(0, 0, UINT64_MAX);
    }
    return has_room;
  }

 private:
  static constexpr std::size_t max_places = 32768;

  std::unordered_map<std::uint64_t, Release> places_;
  Release rest_;
};

}  // namespace cudaload::sim::ptx::check
